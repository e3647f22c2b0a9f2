"""What is still owed to an issue. This is the one place that says so, and it asks no classifier."""

from datetime import datetime
from enum import Enum, auto

from triage.config import Config
from triage.config.playbook import Playbook
from triage.decide.case import WHOLE_PASSES, Duty
from triage.decide.edits import is_unfollowed
from triage.decide.waiting import is_silent
from triage.issue import Issue, State
from triage.plan import Reason
from triage.read.standing import RECENT, is_in_a_queue, lacks_release_flag, left_to_people, untouchable
from triage.read.versions import Release


class Cause(Enum):
    """What an issue shows to have happened. It counts the same whichever trigger has started the run."""

    ARRIVAL = auto()  # it has had no first pass
    ANSWER = auto()
    SILENCE = auto()  # a warning or the end of the wait is due, or our request is gone
    APPEAL = auto()
    INTERRUPTION = auto()  # the plan in our marker is not carried out yet
    EDIT = auto()  # the reporter has changed a form's answer, or added a link
    PRIORITY = auto()  # from a person
    ORDER = auto()  # a maintainer's label or command, or an answer that only ends the wait


_IN_ANY_OPEN_STATE = {Cause.PRIORITY: Duty.RELEASE_CHECK, Cause.ORDER: Duty.ORDERED}
# In each state, a whole pass does all that the causes after it call for. The smaller duties are done together.
TABLE: dict[State, dict[Cause, Duty]] = {
    State.NEW: {Cause.ARRIVAL: Duty.FIRST_PASS, **_IN_ANY_OPEN_STATE},
    State.WAITING: {
        Cause.ANSWER: Duty.ANSWERED,
        Cause.SILENCE: Duty.UNANSWERED,
        Cause.ARRIVAL: Duty.FIRST_PASS,
        Cause.INTERRUPTION: Duty.RESUME,
        **_IN_ANY_OPEN_STATE,
    },
    State.CLOSED_BY_US: {Cause.APPEAL: Duty.APPEALED},
    State.DONE: {
        Cause.ANSWER: Duty.ANSWERED,
        Cause.INTERRUPTION: Duty.RESUME,
        Cause.EDIT: Duty.EDITED,
        **_IN_ANY_OPEN_STATE,
    },
}


def owed(issue: Issue, config: Config, release: Release | None, now: datetime) -> Duty | Reason:
    """The work to do, or the reason to leave the issue alone."""
    if issue.history.has_tick_label and not issue.locked:  # it comes off even where the tick has closed the issue
        return Duty.TICKED
    if why := untouchable(issue):
        return Reason(rule="0", text=why)
    if issue.history.is_being_undone:
        return Reason(rule="0", text="An undo is under way. If it was cut off, run it again.")
    if issue.history.ticked:
        return Duty.TICKED
    happened, duties = _causes(issue, config, release, now), Duty(0)
    for duty in (duty for cause, duty in TABLE[issue.history.state].items() if happened[cause]):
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
        return Reason(rule="0", text="The issue is too old for a first pass.")
    return Reason(rule="0", text="An earlier run finished with the issue.")


def needs_classifier(duty: Duty, issue: Issue, playbook: Playbook) -> bool:
    if duty & ~(Duty.RESUME | Duty.ORDERED | Duty.TICKED):
        return True
    orders = (rule for rule in playbook.rules if rule.is_order and issue.history.orders)
    return any(condition.kind for rule in orders for condition in rule.conditions)


def _causes(issue: Issue, config: Config, release: Release | None, now: datetime) -> dict[Cause, object]:
    """Whether each has happened, as far as step 0 lets it count."""
    playbook, history, names = config.playbook, issue.history, config.playbook.labels
    wait, rest = history.wait, history.unfinished
    is_ours = not left_to_people(issue, playbook)
    # A `triaged` of our own ends the steps, but the issue is no person's yet.
    is_still_ours = is_ours or (
        not is_in_a_queue(issue, playbook) and (names.triaged or "").casefold() in history.our_labels
    )
    is_flagged = issue.has_label(names.signature) and issue.has_label(names.review)
    is_edited = history.edited_at and now - history.edited_at <= RECENT and not (rest and rest.for_maintainer)
    return {
        Cause.ARRIVAL: is_ours and not (history.finished or history.is_too_old or is_flagged),
        Cause.ANSWER: is_ours and wait and wait.answered and not (rest and rest.transfer_to),
        Cause.SILENCE: wait and (is_ours or wait.by_maintainer) and is_silent(issue, playbook, now),
        Cause.APPEAL: history.appealed,
        Cause.INTERRUPTION: rest and (is_still_ours or rest.for_maintainer),
        Cause.EDIT: is_still_ours and is_edited and is_unfollowed(issue, config),
        Cause.PRIORITY: release and not history.was_undone and lacks_release_flag(issue, playbook),
        Cause.ORDER: any(now - order.at <= RECENT for order in history.orders) or (wait and wait.answered),
    }
