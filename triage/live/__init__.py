"""Runs against a live repository: an event's issue, chosen numbers or a sweep."""

from triage.github.repository import Repository
from triage.live.connection import connect
from triage.live.doctor import Check, Diagnosis, classifier_checks, diagnose
from triage.live.events import skip_event
from triage.live.export import ExportReport, export_issues, repository_labels
from triage.live.release import latest_release, resolve_release
from triage.live.results import Failure, Left, Result, RunReport
from triage.live.runner import run
from triage.live.selection import Event, Numbers, Selection, Sweep

__all__ = [
    "Check",
    "Diagnosis",
    "Event",
    "ExportReport",
    "Failure",
    "Left",
    "Numbers",
    "Repository",
    "Result",
    "RunReport",
    "Selection",
    "Sweep",
    "classifier_checks",
    "connect",
    "diagnose",
    "export_issues",
    "latest_release",
    "repository_labels",
    "resolve_release",
    "run",
    "skip_event",
]
