"""Removes download links from a body without making it longer than GitHub allows."""

from triage.config.playbook import Downloads
from triage.read.links import redact

LONGEST_BODY = 65_536  # characters
_SHORTER_NOTICES = ("[Link removed]", "…")


def redacted(body: str, settings: Downloads) -> str:
    """The notice is longer than some links, so a body near the limit gets a shorter notice."""
    for notice in (settings.notice, *_SHORTER_NOTICES):
        result = redact(body, settings.model_copy(update={"notice": notice}))
        if len(result) <= LONGEST_BODY:
            break
    return result
