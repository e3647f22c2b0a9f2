"""The version check that markers, run records and exports share."""

from typing import Any

from triage.errors import InputError


def refuse_newer_format(content: Any, place: str, readable: int = 1) -> None:
    version = content.get("format_version") if isinstance(content, dict) else None
    if isinstance(version, int) and version > readable:
        raise InputError(
            f"{place} has format version {version}, and this release reads {readable}. Upgrade the action."
        )
