"""What each event does in each of an issue's states. No classifier is asked here."""

from datetime import datetime
from enum import Enum, auto

from triage.config import Config
from triage.config.playbook import Playbook
from triage.decide.case import UNASSESSED, Case
from triage.decide.duty import RECENT, Duty, is_in_a_queue, lacks_release_flag, left_to_people, untouchable
from triage.decide.silence import is_silent
from triage.decide.steps import decide
from triage.issue import Issue, State
from triage.plan import Reason
from triage.read.facts import Facts
from triage.read.versions import Release


class Event(Enum):
    """What an issue shows to have happened. It counts the same whichever trigger has started the run."""

    ARRIVAL = auto()  # it has had no first pass
    ANSWER = auto()
    SILENCE = auto()  # a warning or the end of the wait is due, or our request is gone
    APPEAL = auto()
    INTERRUPTION = auto()  # the plan in our marker is not carried out yet
    EDIT = auto()  # by the reporter
    PRIORITY = auto()  # from a person
    ORDER = auto()  # a maintainer's label or command, or an answer that only ends the wait


_IN_ANY_OPEN_STATE = {Event.PRIORITY: Duty.RELEASE_CHECK, Event.ORDER: Duty.ORDERED}
# In each state the first event that leaves something to do wins. Orders are carried out along with any other duty.
TABLE: dict[State, dict[Event, Duty]] = {
    State.NEW: {Event.ARRIVAL: Duty.FIRST_PASS, **_IN_ANY_OPEN_STATE},
    State.WAITING: {
        Event.ANSWER: Duty.ANSWERED,
        Event.SILENCE: Duty.UNANSWERED,
        Event.INTERRUPTION: Duty.RESUME,
        Event.ARRIVAL: Duty.FIRST_PASS,
        **_IN_ANY_OPEN_STATE,
    },
    State.CLOSED_BY_US: {Event.APPEAL: Duty.APPEALED},
    State.DONE: {
        Event.ANSWER: Duty.ANSWERED,
        Event.INTERRUPTION: Duty.RESUME,
        Event.EDIT: Duty.EDITED,
        **_IN_ANY_OPEN_STATE,
    },
}
# Nothing marks these as done but their own effects, so each is owed only while its plan would change something.
_DONE_BY_THEIR_EFFECTS = frozenset({Duty.RESUME, Duty.EDITED, Duty.ORDERED})
_AT_REST = {
    State.WAITING: Reason(rule="W1", text="The issue is waiting for its reporter."),
    State.CLOSED_BY_US: Reason(rule="0", text="The issue is closed."),
}


def owed(issue: Issue, config: Config, release: Release | None, now: datetime) -> Duty | Reason:
    """The pass to make, or the reason to leave the issue alone."""
    if why := untouchable(issue):
        return Reason(rule="0", text=why)
    state, happened = issue.history.state, _events(issue, config.playbook, release, now)
    for duty in (duty for event, duty in TABLE[state].items() if happened[event]):
        rehearsal = Case(Facts(issue, config.playbook), UNASSESSED, config, release, duty, now=now)
        if duty not in _DONE_BY_THEIR_EFFECTS or (plan := decide(rehearsal)).changes_issue or plan.ends_wait:
            return duty
    if why := left_to_people(issue, config.playbook):
        return Reason(rule="0", text=why)
    return _AT_REST.get(state, Reason(rule="0", text="An earlier run finished with the issue."))


def needs_classifier(duty: Duty, issue: Issue, playbook: Playbook) -> bool:
    if duty not in (Duty.RESUME, Duty.ORDERED):
        return True
    orders = (rule for rule in playbook.rules if rule.is_order and issue.history.orders)
    return any(condition.kind for rule in orders for condition in rule.conditions)


def _events(issue: Issue, playbook: Playbook, release: Release | None, now: datetime) -> dict[Event, object]:
    """Whether each event has happened, as far as step 0 lets it count."""
    history, names = issue.history, playbook.labels
    wait, rest = history.wait, history.unfinished
    is_ours = not left_to_people(issue, playbook)
    # A `triaged` of our own ends the steps, but the issue is no person's yet.
    is_still_ours = is_ours or (
        not is_in_a_queue(issue, playbook) and (names.triaged or "").casefold() in history.our_labels
    )
    is_flagged = issue.has_label(names.marker) and issue.has_label(names.review)
    return {
        Event.ARRIVAL: is_ours and not (history.finished or is_flagged),
        Event.ANSWER: is_ours and wait and wait.answered and not (rest and rest.transfer_to),
        Event.SILENCE: wait and (is_ours or wait.by_maintainer) and is_silent(issue, playbook, now),
        Event.APPEAL: history.appealed,
        Event.INTERRUPTION: rest and (is_still_ours or rest.for_maintainer),
        Event.EDIT: is_still_ours and history.edited_at and now - history.edited_at <= RECENT,
        Event.PRIORITY: release and lacks_release_flag(issue, playbook),
        Event.ORDER: history.orders or (wait and wait.answered),
    }
