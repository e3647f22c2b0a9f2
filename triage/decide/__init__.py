"""The decide stage: the playbook's steps as pure functions, then one guard that every plan passes."""

from triage.decide.case import Case
from triage.decide.duty import Duty
from triage.decide.states import needs_classifier, owed
from triage.decide.steps import decide

__all__ = ["Case", "Duty", "decide", "needs_classifier", "owed"]
