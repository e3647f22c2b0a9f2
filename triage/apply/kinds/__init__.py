"""Every kind of write, in the order in which a plan is carried out.

Any prefix of this order can be finished from GitHub alone. The comment, or the marker of an earlier one, goes first
because it carries the plan. The labels make later runs skip the issue, so only a close or a transfer follows them.
"""

from triage.apply.kinds import comment, fields, labels, state
from triage.apply.write import Write

KINDS: list[type[Write]] = [
    comment.PostComment,
    comment.RewriteMarker,
    fields.EditBody,
    state.Reopen,
    fields.Assign,
    fields.SetType,
    labels.RemoveLabel,
    labels.AddLabels,
    state.Close,
    state.TransferIssue,
]
