"""Reads the wait that an issue is in, and the appeal against our close, from our markers and the waiting label."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from triage.config.labels import matches
from triage.decide.duty import left_to_people
from triage.github.ledger import WORKFLOW_ACCOUNT, Ledger, Recorded
from triage.github.snapshot import ANSWERS, ONE_PASS, ONE_REQUEST, Did, Entry
from triage.issue import State, Wait, is_bot


@dataclass(frozen=True)
class Waits:
    ledger: Ledger
    is_maintainers: Callable[[Entry], bool]
    our_account: Callable[[], str]
    request_was_deleted: bool = False  # the event says so, and shows the comment

    @cached_property
    def wait(self) -> Wait | None:
        standing, labelling = self.ledger.standing, self._labelling
        if standing and standing.plan.state is State.WAITING and not self._is_withdrawn(standing):
            return self._wait_from(standing, by_maintainer=bool(standing.plan.orders))
        if lost := self._lost_request():
            return Wait(lost.at, deleted=True)
        if labelling is None:
            return None
        begun = (each for each in self.ledger.passes if each.plan.asks or each.plan.close)
        covering = [each for each in begun if labelling in self.ledger.ours or labelling.at <= each.at]
        playbook, is_later = self.ledger.config.playbook, labelling not in self.ledger.snapshot.opening_labellings
        may_be_ordered = not covering and any(
            matches(labelling.label, each.add) for each in playbook.rules if each.is_order
        )
        is_theirs = is_later and (self.ledger.is_by_a_person(labelling) or may_be_ordered)
        was_flagged = any(
            each.label == playbook.labels.review.casefold() and each.did is Did.LABEL
            for each in self.ledger.after(labelling)
        )
        by_maintainer = is_theirs or any(each.plan.orders for each in covering[-1:])
        return self._wait_from(labelling, by_maintainer, is_over=bool(covering) or was_flagged)

    def answer_to(self, start: Recorded | Entry, by_maintainer: bool = False) -> Entry | None:
        """The first comment by someone who is no maintainer, or edit by a person.

        A maintainer who starts a wait often tidies the issue too, so there only the reporter's edit counts.
        """
        reporter = self.ledger.snapshot.issue.author
        for entry in filter(self.ledger.is_by_a_person, self.ledger.after(start)):
            if entry.did is Did.COMMENT and (entry.actor == reporter or not self.is_maintainers(entry)):
                return entry
            if entry.did in (Did.EDIT, Did.RETITLE) and (entry.actor == reporter or not by_maintainer):
                return entry
        return None

    @cached_property
    def our_close(self) -> Entry | None:
        """The close that can still be appealed, or whose appeal is not yet with a person (W3)."""
        ledger, standing, issue = self.ledger, self.ledger.standing, self.ledger.snapshot.issue
        if not standing or standing.plan.state is not State.CLOSED_BY_US:
            return None
        names, since = ledger.config.playbook.labels, ledger.after(standing.comment)
        review = names.review.casefold()
        turns = [entry for entry in since if entry.did in (Did.CLOSE, Did.REOPEN)]
        # We never close a flagged issue, so such a close is someone else's.
        if not turns or any(entry.label == review for entry in since[: since.index(turns[0])]):
            return None
        if not (is_bot(turns[0].actor) or turns[0].actor in ledger.accounts or turns[0].actor == self.our_account()):
            return None
        theirs = list(filter(ledger.is_by_a_person, since))
        if any(
            each.did is Did.LABEL and matches(each.label, [*names.leave_alone, names.triaged or "-"]) for each in theirs
        ):
            return None
        if not issue.closed:
            was_flagged = issue.has_label(review) or any(entry.label == review for entry in since)
            return None if was_flagged or review in ledger.removed_labels else turns[0]
        others = (entry for entry in theirs if entry.did is Did.COMMENT and entry.actor != issue.author)
        return None if len(turns) > 1 or (self._has_reply and any(map(self.is_maintainers, others))) else turns[0]

    @property
    def appealed(self) -> bool:
        return self.our_close is not None and (self._has_reply or not self.ledger.snapshot.issue.closed)

    @cached_property
    def losses(self) -> list[Entry]:
        """Each sign that a comment of ours is gone: a deletion, or an edit that has left no marker.

        GitHub does not tell what a deleted comment said. Other workflows share our account, so a deletion can be ours
        only once we have acted, or if the account is our App's alone.
        """
        ledger = self.ledger
        marker = ledger.config.playbook.labels.marker.casefold()
        acts = [*ledger.markers, *ledger.edits, *(each for each in ledger.snapshot.timeline if each.label == marker)]

        def may_be_ours(deletion: Entry) -> bool:
            if any(act.actor == deletion.account and act.at <= deletion.at for act in acts):
                return True
            return is_bot(deletion.account) and WORKFLOW_ACCOUNT != deletion.account == self.our_account()

        erased = (
            comment
            for comment in ledger.did(Did.COMMENT)
            for mark in ledger.marking_here[:1]
            if comment.actor == mark.actor and timedelta() <= mark.at - comment.at <= ONE_PASS
            if comment not in ledger.markers and comment.edited_at and not is_bot(comment.editor)
        )
        return [*erased, *filter(may_be_ours, ledger.did(Did.DELETE_COMMENT))]

    def _wait_from(self, start: Recorded | Entry, by_maintainer: bool, is_over: bool = False) -> Wait:
        ledger, issue = self.ledger, self.ledger.snapshot.issue
        answer, labelling = self.answer_to(start, by_maintainer), self._labelling
        plan = start.plan if isinstance(start, Recorded) else None
        names = (ledger.config.playbook.waiting.label, plan and plan.waiting_label)
        again = labelling if answer and labelling not in ledger.ours and labelling in ledger.after(answer) else None
        was_put_on_again = again and not self.answer_to(again, by_maintainer=True)
        deadlines = [each.plan.deadline for each in ledger.passes if each.plan.deadline and each.at >= start.at]
        by_people = (entry for entry in ledger.after(start) if ledger.is_by_a_person(entry))
        # GitHub names the reporter for what a form assigns, and logs the labels of one request one by one.
        interest = (
            entry
            for entry in by_people
            if entry.actor != issue.author and not (entry.label and not plan and entry.at - start.at <= ONE_REQUEST)
        )
        return Wait(
            since=start.at,
            template=next(iter(plan.asks), "") if plan else "",
            answered_at=answer.at if answer else None,
            deleted=self.request_was_deleted,
            is_over=is_over,
            by_maintainer=by_maintainer,
            has_interest=any(interest),
            deadline=deadlines[-1] if deadlines else None,
            labels=() if was_put_on_again else tuple({name: None for name in names if name and issue.has_label(name)}),
        )

    def _is_withdrawn(self, request: Recorded) -> bool:
        """Whether a person took the label off before any answer. An issue that awaits its triage still waits."""
        ledger, label = self.ledger, (request.plan.waiting_label or "").casefold()
        removals = (each for each in ledger.after(request) if each.did is Did.UNLABEL and each.label == label)
        removal = next(filter(ledger.is_by_a_person, removals), None)
        if not (removal and (request.plan.orders or left_to_people(ledger.snapshot.issue, ledger.config.playbook))):
            return False
        answer = self.answer_to(request, bool(request.plan.orders))
        return answer is None or answer in ledger.after(removal)

    @cached_property
    def _labelling(self) -> Entry | None:
        ledger, label = self.ledger, self.ledger.waiting_label
        return ledger.latest.get(label) if label and ledger.snapshot.issue.has_label(label) else None

    def _lost_request(self) -> Entry | None:
        """The loss of our first comment, if the labels that came with it say that it was a request (W2)."""
        ledger, names, marking = self.ledger, self.ledger.config.playbook.labels, self.ledger.marking_here
        if not (marking and self.losses) or ledger.passes or names.review.casefold() in ledger.latest:
            return None
        lacks_triaged = names.triaged is not None and names.triaged.casefold() not in ledger.latest
        # A first pass adds neither label to an issue that a maintainer has in hand (0).
        earlier = (entry for entry in ledger.did(Did.ASSIGN, Did.COMMENT) if entry.at < marking[0].at)
        was_with_people = any(entry.did is Did.ASSIGN or self.is_maintainers(entry) for entry in earlier)
        said_waiting = self._labelling in marking or ledger.edits or (lacks_triaged and not was_with_people)
        return self.losses[-1] if self.request_was_deleted or said_waiting else None

    @cached_property
    def _has_reply(self) -> bool:
        standing, reporter = self.ledger.standing, self.ledger.snapshot.issue.author
        since = self.ledger.after(standing) if standing and reporter else []
        return any(each.actor == reporter and each.did in ANSWERS for each in since)
