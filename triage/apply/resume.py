"""What an interrupted run still owes, from its marker alone and with respect for what people have done since."""

from triage.apply.fit import flagged, redacted, without_labels
from triage.config import templates
from triage.github.history import Story
from triage.github.marker import Marker
from triage.github.thread import Did, Entry
from triage.issue import is_bot
from triage.plan import Outcome, Plan, Reason


def unfinished_plan(story: Story) -> Plan | None:
    """The rest of the plan in our latest comment. Step 0 is the caller's to check."""
    if story.current is None:
        return None
    comment, marker = story.current
    issue, config, since = story.issue(), story.config, story.since(comment)
    if issue.history.request and issue.history.request.answered and not marker.transfer_to:
        return None  # W1 owes it a whole new pass
    names, labels = config.playbook.labels, _owed_labels(story, marker, since)
    is_review_settled = issue.has_or_lost_label(names.review)
    was_closed = any(entry.did in (Did.CLOSE, Did.REOPEN) for entry in since)
    plan = Plan(
        number=issue.number,
        outcome=marker.outcome,
        add_labels=labels,
        new_body=_owed_body(story, comment, marker),
        close=marker.close and not (was_closed or is_review_settled),
        transfer_to=None if is_review_settled else marker.transfer_to,
        reasons=(Reason(rule="6", text="An interrupted run is finished from the plan in its comment.", labels=labels),),
    )
    if (plan.close or plan.transfer_to) and not _may_send_away(story, comment, marker):
        return flagged(plan, issue, config, "A8", "It has changed since our comment, so a person decides.")
    if is_review_settled and names.triaged and names.triaged.casefold() in map(str.casefold, labels):
        plan = without_labels(plan, [names.triaged], "7", "It has been flagged for review since.")
    if is_review_settled and plan.outcome in (Outcome.CLOSED, Outcome.TRANSFERRED, Outcome.TRIAGED):
        plan = plan.model_copy(update={"outcome": Outcome.REVIEW})
    return plan if plan.changes_issue else None


def body_before_our_edit(story: Story) -> str | None:
    """A follow-up that removes links posts no second request, so has no marker: its plan is made again from this."""
    request = story.issue().history.request
    if story.current is None or request is None or not request.answered or not story.edits:
        return None
    latest, answered_at = story.edits[-1], story.answered_at(story.current[0])
    if latest.editor not in story.labelling.accounts or answered_at is None or latest.at < answered_at:
        return None
    earlier = [edit.body for edit in story.repository.edits(story.thread, with_text=True)[-2:-1]]
    settings, now = story.config.playbook.downloads, story.thread.issue.body
    return next((body for body in earlier if body and body != now and redacted(body, settings) == now), None)


def _owed_labels(story: Story, marker: Marker, since: list[Entry]) -> tuple[str, ...]:
    issue, config = story.issue(), story.config
    settled = {*map(str.casefold, issue.labels), *issue.history.removed_labels, *(entry.label for entry in since)}
    return tuple(
        name
        for name in marker.labels
        if name.casefold() not in settled
        and config.label(name)
        and not config.is_forbidden(name)
        and story.repository.usable_label(name)
    )


def _owed_body(story: Story, comment: Entry, marker: Marker) -> str | None:
    if not marker.redact:
        return None
    body = story.thread.issue.body
    new_body = redacted(body, story.config.playbook.downloads)
    if new_body == body or any(edit.editor == comment.actor and edit.at >= comment.at for edit in story.edits):
        return None
    return None if story.has_maintainer() else new_body


def _may_send_away(story: Story, comment: Entry, marker: Marker) -> bool:
    """Whether the configuration still allows it, and nobody has said or done anything since."""
    playbook, ours = story.config.playbook, {entry for batch in story.labelling.passes for entry in batch}
    if marker.transfer_to:
        allowed = marker.transfer_to in playbook.transfer.targets
    else:
        closing = {templates.FORUM: playbook.questions, templates.NUMERICS: playbook.numerics}
        allowed = any(step and step.close for key, step in closing.items() if key in marker.templates)
    people_acted = any(not is_bot(entry.actor) and entry not in ours for entry in story.since(comment))
    return allowed and not people_acted and not story.edited_by_people(comment.at)
