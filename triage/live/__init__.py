"""Runs against a live repository: an event's issue, chosen numbers or a sweep."""

from triage.github.repository import Repository, connect
from triage.live.release import latest_release
from triage.live.results import Failure, Left, Result, RunReport
from triage.live.runner import run
from triage.live.selection import Event, Numbers, Selection, Sweep

__all__ = [
    "Event",
    "Failure",
    "Left",
    "Numbers",
    "Repository",
    "Result",
    "RunReport",
    "Selection",
    "Sweep",
    "connect",
    "latest_release",
    "run",
]
