"""The decide stage: the playbook's steps as pure functions, then one guard that every plan passes."""

from triage.decide.case import Case, Duty
from triage.decide.owed import needs_classifier, owed
from triage.decide.steps import decide

__all__ = ["Case", "Duty", "decide", "needs_classifier", "owed"]
