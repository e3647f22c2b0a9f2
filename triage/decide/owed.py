"""What is still owed to an issue. This is the one place that says so, and it asks no classifier."""

from datetime import datetime

from triage.config import Config
from triage.config.playbook import Playbook
from triage.decide.case import WHOLE_PASSES, Duty
from triage.decide.rules import has_edit_to_follow
from triage.decide.waiting import is_silent
from triage.issue import Issue, State
from triage.plan import Reason
from triage.read.standing import RECENT, is_in_a_queue, lacks_release_flag, left_to_people, untouchable
from triage.read.versions import Release

_SMALLER = (Duty.RESUME, Duty.EDITED, Duty.RELEASE_CHECK, Duty.ORDERED)
# The duties that each state can have. The first whole pass that is due does the work of all that follow it here, while
# the smaller duties are done together.
_DUTIES = {
    State.NEW: (Duty.FIRST_PASS, Duty.RELEASE_CHECK, Duty.ORDERED),
    State.WAITING: (Duty.ANSWERED, Duty.UNANSWERED, Duty.FIRST_PASS, *_SMALLER),
    State.CLOSED_BY_US: (Duty.APPEALED,),
    State.DONE: (Duty.ANSWERED, *_SMALLER),
}


def owed(issue: Issue, config: Config, release: Release | None, now: datetime) -> Duty | Reason:
    """The work to do, or the reason to leave the issue alone."""
    if issue.history.has_tick_label and not issue.locked:  # the label must come off, even if the tick closed the issue
        return Duty.TICKED
    if why := untouchable(issue):
        return Reason(rule="0", text=why)
    if issue.history.is_being_undone:
        return Reason(rule="0", text="An undo is under way. If it was cut off, run it again.")
    if issue.history.ticked:
        return Duty.TICKED
    is_due, duties = _due(issue, config, release, now), Duty(0)
    for duty in (duty for duty in _DUTIES[issue.history.state] if is_due[duty]):
        if duty in WHOLE_PASSES:
            return duty
        duties |= duty
    return duties or why_at_rest(issue, config.playbook)


def why_at_rest(issue: Issue, playbook: Playbook) -> Reason:
    """The reason to give for an issue that needs nothing."""
    history = issue.history
    if history.was_undone:
        return Reason(rule="0", text="Its triage was undone; only a manual run takes it up again.")
    if why := left_to_people(issue, playbook):
        return Reason(rule="0", text=why)
    if history.state is State.WAITING:
        return Reason(rule="W1", text="The issue is waiting for its reporter.")
    if history.state is State.CLOSED_BY_US:
        return Reason(rule="0", text="The issue is closed.")
    if history.is_too_old and not history.finished:
        return Reason(rule="0", text="The issue is too old: `max-age-days` leaves it out.")
    return Reason(rule="0", text="An earlier run finished with the issue.")


def needs_classifier(duty: Duty, issue: Issue, playbook: Playbook) -> bool:
    """Carrying out what is already decided needs none, unless an order's rule asks about the issue's kind."""
    if duty & ~(Duty.RESUME | Duty.ORDERED | Duty.TICKED):
        return True
    orders = (rule for rule in playbook.rules if rule.is_order and issue.history.orders)
    return any(condition.kind for rule in orders for condition in rule.conditions)


def _due(issue: Issue, config: Config, release: Release | None, now: datetime) -> dict[Duty, object]:
    """Whether the issue calls for each duty. That is the same whichever event or sweep has started the run."""
    playbook, history, names = config.playbook, issue.history, config.playbook.labels
    wait, rest = history.wait, history.unfinished
    is_ours = not left_to_people(issue, playbook)
    # A `triaged` that we added ends the steps, but we still finish that plan and follow the reporter's edits.
    is_still_ours = is_ours or (names.triaged in history.our_labels and not is_in_a_queue(issue, playbook))
    is_flagged = issue.has_label(names.signature) and issue.has_label(names.review)
    is_edited = history.edited_at and now - history.edited_at <= RECENT and not (rest and rest.for_maintainer)
    stays_undone = history.was_undone and wait and wait.by_maintainer  # only our own request leads to a new triage
    return {
        Duty.FIRST_PASS: is_ours and not (history.finished or history.is_too_old or is_flagged),
        Duty.ANSWERED: is_ours and wait and wait.answered and not (stays_undone or (rest and rest.transfer_to)),
        Duty.UNANSWERED: wait and (is_ours or wait.by_maintainer) and is_silent(issue, playbook, now),
        Duty.APPEALED: history.appealed,
        Duty.RESUME: rest and (is_still_ours or rest.for_maintainer),
        Duty.EDITED: is_still_ours and is_edited and has_edit_to_follow(issue, config),
        Duty.RELEASE_CHECK: release and not history.was_undone and lacks_release_flag(issue, playbook),
        # On an issue that people have taken over, an answer only takes the waiting label off.
        Duty.ORDERED: any(now - order.at <= RECENT for order in history.orders) or (wait and wait.answered),
    }
