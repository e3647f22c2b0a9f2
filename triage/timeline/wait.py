"""Reads a wait for the reporter from a timeline: when it began, who began it, and whether it has been answered.

A wait begins when a comment of ours asks for more, or when anyone puts the waiting label on. It lasts until a later
pass records its end in our marker, which happens after an answer or a long silence. `triage.decide.owed` says when that
pass is due, and `triage.decide.waiting` what it does.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from triage.config.labels import matches
from triage.github.snapshot import ONE_PASS, ONE_REQUEST, Did, Entry
from triage.issue import Order, State, Wait, is_bot
from triage.read.standing import left_to_people
from triage.support.patterns import regex
from triage.timeline.ledger import WORKFLOW_ACCOUNT, Ledger, Recorded

_FEW = 7  # a bystander's comment of at most this many words, such as "+1", is no answer
_NOT_ITS_WORDS = regex(r"^ {0,3}>.*|(?<!\w)@[\w/-]+|(?<!\w):[\w+-]+:", re.M)  # quotations, mentions and emoji
_EVIDENCE = regex(r"`|~~~|^(?: {4}|\t)\S|https?://|\d\.\d", re.M)  # code, a link or attachment, or a version
# Chinese and Japanese have no spaces, and about two characters to a word.
_WORD = regex(r"[\u3040-\u9fff]{1,2}|(?:[^\W\u3040-\u9fff]|['\u2019])+")


Start = Recorded | Entry  # our request, or the putting on of the waiting label
_TIME_TO_ASK = timedelta(hours=1)  # a maintainer usually puts the label on first, and then writes the question


def read_wait(ledger: Ledger, orders: Sequence[Order], *, request_was_deleted: bool) -> Wait | None:
    """The wait that the issue is in, if any.

    The timeline does not show what a deleted comment said, so `request_was_deleted` comes from the event.
    """
    standing, labelling = ledger.standing, _labelling(ledger)
    if standing and standing.plan.state is State.WAITING and not _is_withdrawn(ledger, standing):
        askers = {order.by: order.at for order in orders if order.key in standing.plan.orders}
        wait = _wait_from(ledger, standing, askers, by_maintainer=bool(standing.plan.orders))
    elif lost := _lost_request(ledger, request_was_deleted):
        return Wait(lost.at, deleted=True)
    elif labelling:
        wait = _wait_by_label(ledger, labelling, orders)
    else:
        return None
    return replace(wait, deleted=request_was_deleted)


def answer_to(ledger: Ledger, start: Start, by_maintainer: bool = False) -> Entry | None:
    """The entry that answers a wait: the reporter's comment, a bystander's report, or a person's edit.

    A maintainer who starts a wait often tidies the issue too, so in their wait only the reporter's edit counts.
    """
    reporter = ledger.snapshot.issue.author
    for entry in filter(ledger.is_by_a_person, ledger.after(start)):
        if entry.did is Did.COMMENT and (entry.actor == reporter or _is_a_bystanders_report(ledger, entry)):
            return entry
        if entry.did in (Did.EDIT, Did.RETITLE) and (entry.actor == reporter or not by_maintainer):
            return entry
    return None


def lost_comments(ledger: Ledger) -> list[Entry]:
    """Each sign that a comment of ours is gone: a deletion, or an edit that has left no marker.

    GitHub does not tell what a deleted comment said. Other workflows share our account, so a deletion can be ours
    only once we have acted, or if the account is our App's alone.
    """
    signed = (each for each in ledger.snapshot.timeline if each.is_about(ledger.signature))
    acts = [*ledger.markers, *ledger.edits, *signed]

    def may_be_ours(deletion: Entry) -> bool:
        if any(act.actor == deletion.account and act.at <= deletion.at for act in acts):
            return True
        return is_bot(deletion.account) and WORKFLOW_ACCOUNT != deletion.account == ledger.people.our_account

    erased = (
        comment
        for comment in ledger.did(Did.COMMENT)
        for signing in ledger.signing_here[:1]
        if comment.actor == signing.actor and timedelta() <= signing.at - comment.at <= ONE_PASS
        if comment not in ledger.markers and comment.edited_at and not is_bot(comment.editor)
    )
    return [*erased, *filter(may_be_ours, ledger.did(Did.DELETE_COMMENT))]


def reworded_comments(ledger: Ledger, since: datetime) -> list[Entry]:
    """The comments that we have posted since then and a person has edited, whether or not their markers survived."""
    edited = (each for each in ledger.reworded(since) if each.at >= since and each.actor in ledger.accounts)
    return [each for each in edited if each in ledger.markers or is_bot(each.actor) or each in lost_comments(ledger)]


def left_after_undo(ledger: Ledger, wait: Wait) -> Wait | None:
    """What is left of a wait after `triage undo`.

    A wait that began after the undo is untouched. An earlier request of ours is dropped if it had been answered, or if
    the undo took back all of our work. Any other wait goes on. But if its time had already run out, the undone run may
    be the one that acted on that, so it counts as over and we do not act on it again.
    """
    undone_at = ledger.undos.last_at
    if undone_at is None or wait.since > undone_at:
        return wait
    is_peoples = wait.by_maintainer and not wait.template
    was_answered = wait.answered_at and wait.answered_at <= undone_at
    if was_answered and is_peoples:  # the undo has put their label back, and a new answer takes it off
        answer = answer_to(ledger, ledger.undos.each[-1][-1], by_maintainer=True)
        return replace(wait, is_over=True, answered_at=answer.at if answer else None)
    if was_answered or not (ledger.traces or is_peoples):
        return None
    was_due = undone_at >= wait.since + ledger.config.playbook.waiting.first_follow_up
    return replace(wait, is_over=wait.is_over or was_due)


def _is_a_bystanders_report(ledger: Ledger, comment: Entry) -> bool:
    return not (_is_a_few_words(comment.body) or ledger.is_maintainers(comment))


def _is_a_few_words(comment: str) -> bool:
    own = _NOT_ITS_WORDS.sub("", comment)
    return not _EVIDENCE.search(own) and len(_WORD.findall(own)) <= _FEW


def _labelling(ledger: Ledger) -> Entry | None:
    """The entry that put the waiting label on, if it is on now."""
    label = ledger.waiting_label
    return ledger.latest.get(label) if label and ledger.snapshot.issue.has_label(label) else None


def _is_withdrawn(ledger: Ledger, request: Recorded) -> bool:
    """Whether our request was called off, by a person or their order taking the waiting label off before any answer.

    That counts only for an ordered request, an issue that people have taken over, or one on which they have begun a
    new wait. Any other issue still needs its triage, which comes with the end of the wait.
    """
    label = request.plan.waiting_label
    removals = (each for each in ledger.after(request) if each.did is Did.UNLABEL and each.is_about(label))
    removal, is_theirs = next(removals, None), left_to_people(ledger.snapshot.issue, ledger.config.playbook)
    labelling = _labelling(ledger)
    is_begun_anew = removal and labelling and labelling.at - removal.at > ONE_PASS  # sooner, it only mends a slip
    if not (removal and (request.plan.orders or is_theirs or is_begun_anew)):
        return False
    answer = answer_to(ledger, request, bool(request.plan.orders))
    return answer is None or answer in ledger.after(removal)


def _lost_request(ledger: Ledger, request_was_deleted: bool) -> Entry | None:
    """The entry that shows our only comment to be gone, if that comment seems to have been a request (W2).

    Its marker went with it, so we go by what came with it: the waiting label, a removed link, or no `triaged`.
    """
    names, signing = ledger.config.playbook.labels, ledger.signing_here
    if not signing or ledger.passes or names.review in ledger.latest:
        return None
    if not (losses := lost_comments(ledger)):
        return None
    lacks_triaged = names.triaged is not None and names.triaged not in ledger.latest
    # An issue that a maintainer had in hand gets no `triaged` either (0), so there its absence proves nothing.
    earlier = (entry for entry in ledger.did(Did.ASSIGN, Did.COMMENT) if entry.at < signing[0].at)
    was_with_people = any(entry.did is Did.ASSIGN or ledger.is_maintainers(entry) for entry in earlier)
    said_waiting = _labelling(ledger) in signing or ledger.edits or (lacks_triaged and not was_with_people)
    return losses[-1] if request_was_deleted or said_waiting else None


def _wait_by_label(ledger: Ledger, labelling: Entry, orders: Sequence[Order]) -> Wait:
    """The wait that the waiting label stands for, when no request of ours is open.

    It is over already if the label came with an earlier request of ours, or if a person has been called since.
    """
    playbook = ledger.config.playbook
    requests = (each for each in ledger.passes if each.plan.asks or each.plan.close)
    ours = [each for each in requests if labelling in ledger.ours or labelling.at <= each.at]
    # An order may add the label without a comment, and then no marker says so.
    adding = [rule for rule in playbook.rules if rule.is_order and matches(labelling.label, rule.add)]
    may_be_ordered = not ours and bool(adding)
    is_theirs = not ledger.snapshot.came_with_issue(labelling) and (ledger.is_by_a_person(labelling) or may_be_ordered)
    was_flagged = any(
        each.did is Did.LABEL and each.is_about(playbook.labels.review) for each in ledger.after(labelling)
    )
    asking = [order for order in orders if any(rule.obeys(order.label, order.command) for rule in adding)]
    commands = {order.comment_id for order in asking if order.command}
    askers = {order.by: order.at for order in asking if order.at <= labelling.at}
    if is_theirs and ledger.is_by_a_person(labelling):
        askers[labelling.actor] = labelling.at
    by_maintainer = is_theirs or any(each.plan.orders for each in ours[-1:])
    # After an answer that no run has seen, the label is still on. A command to add it then begins a new wait.
    answer = answer_to(ledger, labelling, by_maintainer)
    if answer and (again := [each for each in ledger.after(answer) if each.comment_id in commands]):
        return _wait_from(ledger, again[-1], {again[-1].actor: again[-1].at}, by_maintainer=True)
    wait = _wait_from(ledger, labelling, askers, by_maintainer)
    return replace(wait, is_over=bool(ours) or was_flagged)


def _wait_from(ledger: Ledger, start: Start, askers: dict[str, datetime], by_maintainer: bool) -> Wait:
    """`askers` are the maintainers whose label or command began the wait, each with the time of that."""
    answer = answer_to(ledger, start, by_maintainer)
    deadlines = [each.plan.deadline for each in ledger.passes if each.plan.deadline and each.at >= start.at]
    return Wait(
        since=start.at,
        template=next(iter(start.plan.asks), "") if isinstance(start, Recorded) else "",
        answered_at=answer.at if answer else None,
        by_maintainer=by_maintainer,
        has_interest=answer is None and _has_interest(ledger, start, askers),
        deadline=deadlines[-1] if deadlines else None,
        labels=_labels_to_take_off(ledger, start, answer),
    )


def _has_interest(ledger: Ledger, start: Start, askers: dict[str, datetime]) -> bool:
    """Whether a maintainer has done anything to the issue since the wait began, that is not part of the request.

    It also counts if the reporter has edited a comment, which may be an answer, or if a person has edited ours.
    """
    reporter = ledger.snapshot.issue.author
    if reworded_comments(ledger, start.at) or any(each.actor == reporter for each in ledger.reworded(start.at)):
        return True

    def is_part_of_request(entry: Entry) -> bool:
        if entry.actor in askers and entry.at - askers[entry.actor] <= _TIME_TO_ASK:
            return True
        # GitHub logs the labels of one request one by one.
        return bool(entry.label) and isinstance(start, Entry) and entry.at - start.at <= ONE_REQUEST

    theirs = filter(ledger.is_by_a_person, ledger.after(start))
    acts = [each for each in theirs if each.actor != reporter and not is_part_of_request(each)]
    # Only maintainers can do more than comment. Finding a commenter's role costs a request, so that is done only
    # where the issue might be closed for silence.
    if any(each.did is not Did.COMMENT or ledger.is_known_maintainers(each) for each in acts):
        return True
    return ledger.config.playbook.waiting.close_after_days is not None and any(map(ledger.is_maintainers, acts))


def _labels_to_take_off(ledger: Ledger, start: Start, answer: Entry | None) -> tuple[str, ...]:
    """The waiting label, as it is called now and as it was called when we asked.

    It stays on if someone put it on again after the answer or after our close, since that begins a new wait.
    """
    labelling = _labelling(ledger)
    end = answer or next(reversed(ledger.did(Did.CLOSE)), None)
    is_later = end and labelling not in ledger.ours and labelling in ledger.after(end)
    if labelling and is_later and not answer_to(ledger, labelling, by_maintainer=True):
        return ()
    names = (ledger.config.playbook.waiting.label, start.plan.waiting_label if isinstance(start, Recorded) else None)
    return tuple(dict.fromkeys(name for name in names if name and ledger.snapshot.issue.has_label(name)))
