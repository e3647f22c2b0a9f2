"""Runs against a live repository: an event's issue, chosen numbers or a sweep."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from triage.live.connection import connect
from triage.live.runner import run
from triage.live.selection import Event, Numbers, Sweep

if TYPE_CHECKING:
    from triage.doctor import diagnose
    from triage.export import export_issues

__all__ = ["Event", "Numbers", "Sweep", "connect", "diagnose", "export_issues", "run"]

_HOMES = {"diagnose": "triage.doctor", "export_issues": "triage.export"}


def __getattr__(name: str) -> Any:
    """The manual shows these two here. They are imported on first use, since no run needs them."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(_HOMES[name]), name)
