"""Runs against a live repository: an event's issue, chosen numbers or a sweep."""

from triage.live.connection import connect
from triage.live.doctor import diagnose
from triage.live.export import export_issues
from triage.live.runner import run
from triage.live.selection import Event, Numbers, Sweep

__all__ = ["Event", "Numbers", "Sweep", "connect", "diagnose", "export_issues", "run"]
