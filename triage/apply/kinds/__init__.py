"""Every kind of write, in the order in which a plan is carried out.

The order lets a later run finish a plan that was cut off at any point. The comment, or the marker in an earlier one,
goes first because it records the plan. The labels make later runs skip the issue, so only a close or a transfer follows
them.
"""

from triage.apply.kinds import comment, fields
from triage.apply.write import Planned, Write
from triage.issue import is_bot
from triage.support.names import Names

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
    """The plan's writes, in the order in which they are sent.

    When no comment records the plan, a label may be all that tells a later run to finish it, so that label comes off
    last. This holds for the label that ordered a close, and for the waiting label. Under a personal token the waiting
    label still comes off first, since its removal is what shows that the labels added next are ours.
    """
    plan, ledger = planned.plan, planned.ledger
    writes = [write for kind in KINDS for write in kind.carrying_out(planned)]
    last = Names(plan.remove_labels if plan.close and not plan.templates else ())
    if not (ledger.passes or plan.close or plan.transfer_to) and all(map(is_bot, ledger.accounts)):
        last = Names([ledger.waiting_label])
    return sorted(writes, key=lambda write: isinstance(write, fields.RemoveLabel) and write.label in last)
