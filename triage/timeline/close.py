"""Our close of an issue, and the appeal against it (W3)."""

from dataclasses import dataclass

from triage.config.labels import matches
from triage.github.snapshot import ANSWERS, Did, Entry
from triage.issue import State, is_bot
from triage.timeline.ledger import Ledger, Recorded


@dataclass(frozen=True)
class OurClose:
    announcement: Recorded  # the pass whose comment says that it closes
    entry: Entry
    reopening: Entry | None  # the first one since, whether a person did it or we did for the reporter
    has_reply: bool  # the reporter has written or edited since the announcement


def read_close(ledger: Ledger) -> OurClose | None:
    """Our latest close of the sort that can be appealed, whatever has become of it."""
    announcement = next((each for each in reversed(ledger.passes) if each.plan.state is State.CLOSED_BY_US), None)
    since = ledger.after(announcement.comment) if announcement else []
    turns = [entry for entry in since if entry.did in (Did.CLOSE, Did.REOPEN)]
    if announcement is None or not turns:
        return None
    close, review = turns[0], ledger.config.playbook.labels.review.casefold()
    # We never close a flagged issue, so such a close is someone else's.
    if any(entry.label == review for entry in since[: since.index(close)]):
        return None
    if not (is_bot(close.actor) or close.actor in ledger.accounts or close.actor == ledger.people.our_account):
        return None
    reporter = ledger.snapshot.issue.author
    has_reply = any(reporter and each.actor == reporter and each.did in ANSWERS for each in ledger.after(announcement))
    return OurClose(announcement, close, next(iter(turns[1:]), None), has_reply)


def is_still_ours(ledger: Ledger, close: OurClose) -> bool:
    """Whether the close can still be appealed, or its appeal has yet to reach a person."""
    names, issue, since = ledger.config.playbook.labels, ledger.snapshot.issue, ledger.after(close.announcement.comment)
    theirs = list(filter(ledger.is_by_a_person, since))
    ends_triage = [*names.leave_alone, *filter(None, [names.triaged])]
    is_taken_over = any(each.did is Did.LABEL and matches(each.label, ends_triage) for each in theirs)
    if close.announcement is not ledger.standing or is_taken_over:
        return False
    if not issue.closed:
        review = names.review.casefold()
        was_flagged = issue.has_label(review) or any(entry.label == review for entry in since)
        return not (was_flagged or review in ledger.removed_labels)
    comments = (entry for entry in theirs if entry.did is Did.COMMENT and entry.actor != issue.author)
    return close.reopening is None and not (close.has_reply and any(map(ledger.is_maintainers, comments)))
