"""Works out an issue's `History` from its timeline and our marked comments. Nothing else is stored."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from triage.config import Config
from triage.decide.redaction import redacted
from triage.decide.resume import Unfinished
from triage.decide.rules import field_digests
from triage.github.authorship import Authorship
from triage.github.marker import OPENING, Marker, read_marker
from triage.github.repository import Repository
from triage.github.snapshot import Did, Entry, Snapshot
from triage.issue import Comment, History, Issue, Request, is_bot
from triage.read.facts import Facts
from triage.read.links import find_downloads

WORKFLOW_ACCOUNT = "github-actions[bot]"


@dataclass(frozen=True)
class HistoryReader:
    """Reads one snapshot. It asks GitHub for our account or someone's role only when the answer matters."""

    snapshot: Snapshot
    repository: Repository
    config: Config

    @cached_property
    def markers(self) -> dict[Entry, Marker]:
        """Our comments, oldest first. A comment is ours when both its author and its marker say so."""
        timeline = self.snapshot.timeline
        marked = [entry for entry in timeline if entry.did is Did.COMMENT and entry.body.startswith(OPENING)]
        known = Authorship(timeline, self.config).accounts | {WORKFLOW_ACCOUNT}
        ours = (entry for entry in marked if entry.actor in known or entry.actor == self.repository.viewer)
        return {entry: marker for entry in ours if (marker := read_marker(entry.body))}

    @cached_property
    def authorship(self) -> Authorship:
        return Authorship(self.snapshot.timeline, self.config, tuple(self.markers))

    def issue(self) -> Issue:
        """The input to `decide`, with the roles and labels that have been looked up so far."""
        history, issue, roles = self._history, self.snapshot.issue, self.repository.roles
        comments = tuple(
            Comment(each.actor, each.body, each.at, each.by_member or roles.get(each.actor, False), is_bot(each.actor))
            for each in self._did(Did.COMMENT)
            if each not in self.markers
        )
        return replace(
            issue,
            by_maintainer=issue.by_maintainer or roles.get(issue.author, False),
            comments=comments,
            history=history,
            repository=self.repository.state,
        )

    def unfinished(self) -> Unfinished | None:
        """The plan in our latest comment, less what has been done, by us or anyone else, since."""
        if self._current is None:
            return None
        comment, marker = self._current
        since = self.authorship.since(comment)
        touched, acts = {entry.label for entry in since}, {entry.did for entry in since}
        unseen = set(self._unseen_by(comment))
        unseen.update(entry for entry in self._did(Did.COMMENT) if entry.edited_at and entry.edited_at >= comment.at)
        our_labelling = {entry for batch in self.authorship.passes for entry in batch}
        is_labelled = not our_labelling.isdisjoint(since)  # the labels go after all but a close or transfer
        return Unfinished(
            outcome=marker.outcome,
            templates=marker.templates,
            labels=tuple(name for name in marker.labels if name.casefold() not in touched),
            remove_labels=tuple(name for name in marker.remove_labels if name.casefold() not in touched),
            assignees=() if is_labelled else marker.assignees,
            issue_type=None if is_labelled else marker.issue_type,
            other_writes={} if is_labelled else marker.other_writes,
            redact=marker.redact and not any(edit.at >= comment.at for edit in self._our_edits),
            close=marker.close and not acts & {Did.CLOSE, Did.REOPEN},
            transfer_to=marker.transfer_to,
            people_acted=any(not is_bot(each.actor) for each in unseen - {comment, *our_labelling, *self._our_edits}),
        )

    def body_before_our_edit(self) -> str | None:
        """A follow-up that only removes links leaves no comment, so an interrupted one is planned again from this."""
        answered_at = self._current and self.request and self.answered_at(self._current[0])
        last = self._did(Did.EDIT)[-1:]
        is_ours = answered_at and last and last[0] in self._our_edits and last[0].at >= answered_at
        return last[0].earlier_body if is_ours else None

    @cached_property
    def _history(self) -> History:
        authorship, marker_label = self.authorship, self.config.playbook.labels.marker.casefold()
        transfers = self._did(Did.TRANSFER)
        passes = [batch for batch in authorship.passes if not transfers or authorship.precedes(transfers[-1], batch[0])]
        has_other_labels = any(entry.label != marker_label for batch in passes for entry in batch)
        has_other_work = any(entry.actor in authorship.accounts for entry in self._did(Did.ASSIGN, Did.ADD_TYPE))
        finished = self._markers_here or (
            passes and (has_other_labels or has_other_work or marker_label in authorship.removed)
        )
        # The marker label alone means that a transfer is still owed, or that our comment has gone without a trace.
        may_have_said_anything = self._deletions or (passes and not finished)
        sent = {template for marker in self.markers.values() for template in marker.templates}
        # GitHub names the reporter for the assignees that an issue form sets.
        assigners = {entry.actor for entry in self._did(Did.ASSIGN)} - {self.snapshot.issue.author}
        return History(
            removed_labels=authorship.removed | self.repository.suggestions.dismissed(self.snapshot.issue.number),
            our_labels=frozenset(authorship.added_by_us),
            automated_labels=authorship.automated,
            maintainers_labels=self._maintainers_labels(),
            templates_sent=frozenset(sent.union(self.config.templates if may_have_said_anything else ())),
            request=self.request,
            reopened=bool(self._did(Did.REOPEN)),
            transferred_in=bool(transfers),
            finished=bool(finished),
            appealed=self.appealed,
            comment_deleted=bool(self._deletions),
            link_restored=self._is_link_restored(),
            assignees_changed=bool(self._did(Did.ASSIGN, Did.UNASSIGN)),
            assigned_by_a_person=any(not is_bot(actor) for actor in assigners),
            type_changed=bool(self._did(Did.ADD_TYPE, Did.CHANGE_TYPE, Did.REMOVE_TYPE)),
            mentioned=frozenset(name.casefold() for marker in self.markers.values() for name in marker.mentions),
            changed_fields=self._changed_fields(),
        )

    def _maintainers_labels(self) -> frozenset[str]:
        later = set(self._did(Did.LABEL)).difference(self.snapshot.opening_labellings)
        return frozenset(entry.label for entry in later) - self.authorship.automated

    @cached_property
    def _markers_here(self) -> list[tuple[Entry, Marker]]:
        place = (self.repository.name, self.snapshot.issue.number, self.snapshot.node_id)
        return [(comment, marker) for comment, marker in self.markers.items() if marker.belongs_to(*place)]

    @cached_property
    def _current(self) -> tuple[Entry, Marker] | None:
        """Our latest comment on the issue in this repository, unless a later pass has followed it up."""
        return next((latest for latest in self._markers_here[-1:] if not self._is_followed_up(*latest)), None)

    def _is_followed_up(self, comment: Entry, marker: Marker) -> bool:
        """Whether we have since added labels that its plan does not hold. The release flag (5b) does not count."""
        playbook, authorship = self.config.playbook, self.authorship
        beside = (*marker.labels, playbook.labels.marker, *([playbook.release.label] if playbook.release else []))
        expected = set(map(str.casefold, beside))
        # With review already on, a follow-up has no label of ours to add, and under a personal token no other sign.
        batches = authorship.batches() if self.snapshot.issue.has_label(playbook.labels.review) else authorship.passes
        added = (entry for batch in batches for entry in batch if authorship.precedes(comment, entry))
        later = [entry for entry in added if entry.label not in expected]
        if not later or {entry.label for entry in later}.intersection(map(str.casefold, playbook.own_labels)):
            return bool(later)
        # Another workflow shares our account, so any other label counts only once a pass was due.
        due = comment.at + timedelta(days=playbook.waiting.close_after_days or playbook.waiting.days)
        return later[-1].at >= min(due, self.answered_at(comment) or due)

    @cached_property
    def request(self) -> Request | None:
        """Our request that no later pass has followed up, or whose late answer is to take the waiting label off."""
        if self._current and self._current[1].requests:
            comment, marker = self._current
            return Request(marker.requests[0], comment.at, answered=self.answered_at(comment) is not None)
        return self._deleted_request() or self._request_answered_late()

    def _request_answered_late(self) -> Request | None:
        label = self.config.playbook.waiting.label
        asking = [(comment, marker) for comment, marker in self._markers_here if marker.requests]
        if not (label and label.casefold() in self.authorship.added_by_us and asking):
            return None
        comment, marker = asking[-1]
        return Request(marker.requests[0], comment.at, answered=True) if self.answered_at(comment) else None

    def answered_at(self, request: Entry) -> datetime | None:
        """When a person first edited the body, or someone other than a maintainer first commented."""
        for entry in self._unseen_by(request):
            if is_bot(entry.actor) or entry in self.markers or entry in self._our_edits:
                continue
            if entry.did is Did.EDIT or (entry.did is Did.COMMENT and not self._is_maintainers(entry)):
                return entry.at
        return None

    def _unseen_by(self, comment: Entry) -> list[Entry]:
        """What the plan in our comment could not know: all that came after it, or between our last look and it."""
        whole, seen = self.snapshot.timeline, self.markers[comment].seen
        unseen = {*self.authorship.since(comment), *(whole[seen:] if seen is not None else ())}
        # An edit is sorted before all else of the same second.
        unseen.update(edit for edit in self._did(Did.EDIT) if edit.at >= comment.at)
        return [entry for entry in self.authorship.timeline if entry in unseen]

    @cached_property
    def _deletions(self) -> list[Entry]:
        """Each time that a person deleted a comment written by our account."""
        deletions = self._did(Did.DELETE_COMMENT)
        return [entry for entry in deletions if entry.account in (self.authorship.accounts or {self.repository.viewer})]

    def _deleted_request(self) -> Request | None:
        """GitHub does not tell what a deleted comment said, so any counts as a request until a pass follows it."""
        acts = [*(batch[0] for batch in self.authorship.passes), *self.markers]
        if not self._deletions or any(self.authorship.precedes(self._deletions[-1], act) for act in acts):
            return None
        return Request("", self._deletions[-1].at, answered=False, deleted=True)

    @cached_property
    def appealed(self) -> bool:
        """Whether our close has been reopened and not yet flagged, or has a reply that is to reopen it (W3)."""
        closing = [comment for comment, marker in self._markers_here if marker.close]
        since, issue = self.authorship.since(closing[-1]) if closing else [], self.snapshot.issue
        turns = [entry for entry in since if entry.did in (Did.CLOSE, Did.REOPEN)]
        review = self.config.playbook.labels.review.casefold()
        if not turns or not (is_bot(turns[0].actor) or turns[0].actor in self.authorship.accounts):
            return False
        if any(entry.label == review for entry in since[: since.index(turns[0])]):
            return False  # we never close a flagged issue, so that close is someone else's
        if not issue.closed:
            return not (issue.has_label(review) or review in self.authorship.removed)
        replies = [entry for entry in since if entry.did is Did.COMMENT and not is_bot(entry.actor)]
        has_reply = any(issue.author and reply.actor == issue.author for reply in replies)
        return len(turns) == 1 and has_reply and not any(map(self._is_maintainers, replies))

    @cached_property
    def _our_edits(self) -> list[Entry]:
        """Under a personal token, the text alone tells our edit from one by the token's owner."""
        settings, accounts = self.config.playbook.downloads, self.authorship.accounts
        edits = (edit for edit in self._did(Did.EDIT) if edit.actor in accounts)
        return [edit for edit in edits if is_bot(edit.actor) or redacted(edit.earlier_body, settings) == edit.body]

    def _is_link_restored(self) -> bool:
        """Whether a maintainer's edit added a link. Nobody else can edit an issue, apart from its reporter."""
        settings, author = self.config.playbook.downloads, self.snapshot.issue.author
        return any(
            len(find_downloads(edit.body, settings)) > len(find_downloads(edit.earlier_body, settings))
            for edit in self._did(Did.EDIT)
            if edit.actor != author and not is_bot(edit.actor)
        )

    def _changed_fields(self) -> frozenset[str]:
        """The fields that rules read and the reporter has changed, if their last edit came after our last labels."""
        issue, passes, playbook = self.snapshot.issue, self.authorship.passes, self.config.playbook
        edits = [edit for edit in self._did(Did.EDIT) if passes and edit.actor == issue.author]
        if not (playbook.rules and edits and edits[-1].at >= passes[-1][0].at):
            return frozenset()
        bodies = [issue.body, *(edit.earlier_body for edit in edits if edit.at >= passes[0][0].at)]
        now, *earlier = (field_digests(Facts(replace(issue, body=body), playbook)) for body in bodies)
        return frozenset(name for digests in earlier for name in now if digests[name] != now[name])

    def _is_maintainers(self, comment: Entry) -> bool:
        """The reporter needs no look-up: a maintainer's issue would have got no comment from us (A11)."""
        is_other = comment.actor not in ("", self.snapshot.issue.author)
        return comment.by_member or (is_other and self.repository.is_maintainer(comment.actor))

    def _did(self, *acts: Did) -> list[Entry]:
        return [entry for entry in self.authorship.timeline if entry.did in acts]
