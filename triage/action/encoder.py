"""What the action must know of the sentence encoder: whether to install its libraries, and when to cache its files."""

import hashlib
from pathlib import Path

from triage.config.folder import PLAYBOOK_FILE, read_file
from triage.support.errors import TriageError


def is_configured(config_dir: Path) -> bool:
    """`setup.sh` asks this before every run, so it reads one key and leaves any mistake for the run to report."""
    try:
        related = read_file(config_dir / PLAYBOOK_FILE).get("related")
    except TriageError:
        return False
    return isinstance(related, dict) and bool(related.get("encoder"))


def cache_key(folder: Path) -> str:
    """A key for actions/cache that changes with the files in a Hugging Face cache. It is empty when there are none."""
    names = sorted(path.relative_to(folder).as_posix() for path in folder.glob("*/snapshots/**/*") if path.is_file())
    return f"triage-encoder-{hashlib.sha256(repr(names).encode()).hexdigest()[:16]}" if names else ""
