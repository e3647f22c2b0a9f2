"""What the action must know of the sentence encoder: whether to install its libraries, and when to cache its files."""

import hashlib
import tomllib
from pathlib import Path

from triage.errors import TriageError
from triage.files import read_text


def is_configured(config_dir: Path) -> bool:
    """`setup.sh` asks this before every run, so it reads one key and leaves any mistake for the run to report."""
    try:
        related = tomllib.loads(read_text(config_dir / "playbook.toml")).get("related")
    except (TriageError, tomllib.TOMLDecodeError):
        return False
    return isinstance(related, dict) and bool(related.get("encoder"))


def cache_key(folder: Path) -> str:
    """A key for actions/cache that changes with the files in a Hugging Face cache. It is empty when there are none."""
    names = sorted(path.relative_to(folder).as_posix() for path in folder.glob("*/snapshots/**/*") if path.is_file())
    return f"triage-encoder-{hashlib.sha256(repr(names).encode()).hexdigest()[:16]}" if names else ""
