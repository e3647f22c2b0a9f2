"""Every kind of write, in the order in which a plan is carried out.

The order lets a later run finish a plan that was cut off at any point. The comment, or the marker in an earlier one,
goes first because it records the plan. The labels make later runs skip the issue, so only a close or a transfer follows
them.
"""

from triage.apply.kinds import comment, fields
from triage.apply.write import Planned, Write
from triage.support.names import same_name

KINDS: list[type[Write]] = [
    comment.PostComment,
    comment.RewriteMarker,
    fields.EditBody,
    fields.Reopen,
    fields.Assign,
    fields.SetType,
    fields.RemoveLabel,
    fields.AddLabels,
    fields.Close,
    fields.TransferIssue,
]


def writes_for(planned: Planned) -> list[Write]:
    """The plan's writes. Where no marker records a wait, only its label shows that work is owed, so that goes last."""
    writes = [write for kind in KINDS for write in kind.carrying_out(planned)]
    if planned.ledger.passes or planned.plan.close or planned.plan.transfer_to:
        return writes
    waiting = planned.ledger.waiting_label
    return sorted(writes, key=lambda write: isinstance(write, fields.RemoveLabel) and same_name(write.label, waiting))
