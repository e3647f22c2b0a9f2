"""Every kind of write, in the order in which a plan is carried out.

The order lets a later run finish a plan that was cut off at any point. The comment, or the marker in an earlier one,
goes first because it records the plan. The labels make later runs skip the issue, so only a close or a transfer follows
them.
"""

from triage.apply.kinds import comment, fields
from triage.apply.write import Write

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
