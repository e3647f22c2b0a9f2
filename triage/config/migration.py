"""What configurations from earlier releases may hold, and its meaning today. No other module knows those names."""

import json
from pathlib import Path
from typing import Any

from triage.config.cues import Pattern

_RENAMED_KEYS = {  # by file and table
    ("playbook.toml", "labels"): {"routed": "leave_alone", "marker": "signature"},
    ("templates.json", "templates"): {"needs_reproduction": "request_self_contained_reproduction"},
}


def migrated(file_name: str, content: dict[str, Any]) -> dict[str, Any]:
    for (file, table), names in _RENAMED_KEYS.items():
        if file == file_name and isinstance(entries := content.get(table), dict):
            renamed = {new: entries[old] for old, new in names.items() if old in entries}
            # A template keeps its old key too, since a rule may name it.
            kept = {key: value for key, value in entries.items() if key not in names or table == "templates"}
            content = content | {table: renamed | kept}
    return content


def retired_term(name: str) -> Pattern:
    """A term that only the cues of release 1.0.0 used. An unknown one raises `KeyError`."""
    term: Pattern = json.loads(Path(__file__).with_name("retired_terms.json").read_bytes())["terms"][name]
    return term
