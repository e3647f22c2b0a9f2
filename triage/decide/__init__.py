"""The decide stage: the playbook's steps as pure functions, then one guard that every plan passes."""

from triage.decide.case import Case
from triage.decide.duty import Duty, owed
from triage.decide.seal import refuse_transfer
from triage.decide.steps import decide

__all__ = ["Case", "Duty", "decide", "owed", "refuse_transfer"]
