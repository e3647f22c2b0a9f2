"""What needs a person now, how the bot did and what to change. It reads GitHub alone, and changes nothing."""

from triage.digest.building import DEFAULT_DAYS, build_digest
from triage.digest.contents import Digest

__all__ = ["DEFAULT_DAYS", "Digest", "build_digest"]
