"""What has been done to an issue, read from its timeline and our marked comments. Nothing else is stored."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from triage.config import Config, templates
from triage.github.labelling import Labelling
from triage.github.marker import OPENING, Marker, read_marker
from triage.github.repository import Repository
from triage.github.thread import Did, Edit, Entry, Thread
from triage.issue import Comment, History, Issue, Request, is_bot

WORKFLOW_ACCOUNT = "github-actions[bot]"


@dataclass(frozen=True)
class Story:
    """One reading of a thread. It asks GitHub for more (our account, edits, roles) only when the answer matters."""

    thread: Thread
    repository: Repository
    config: Config

    @cached_property
    def markers(self) -> dict[Entry, Marker]:
        """Our comments, oldest first: ours by author and marker together."""
        marked = [entry for entry in self.thread.timeline if entry.body.startswith(OPENING)]
        known = Labelling(self.thread.timeline, self.config).accounts | {WORKFLOW_ACCOUNT}
        ours = (entry for entry in marked if entry.actor in known or entry.actor == self.repository.viewer)
        return {entry: marker for entry in ours if (marker := read_marker(entry.body))}

    @cached_property
    def labelling(self) -> Labelling:
        return Labelling(self.thread.timeline, self.config, tuple(self.markers))

    @cached_property
    def current(self) -> tuple[Entry, Marker] | None:
        """Our latest comment on the issue in this repository, unless a later pass has followed it up."""
        if not self._markers_here:
            return None
        comment, marker = self._markers_here[-1]
        return None if self._is_followed_up(comment, marker) else (comment, marker)

    @cached_property
    def edits(self) -> tuple[Edit, ...]:
        return self.repository.edits(self.thread) if self.thread.edits is None else self.thread.edits

    def issue(self) -> Issue:
        """The pipeline's input, with the roles that are known so far."""
        history, issue = self._history, self.thread.issue
        comments = tuple(
            Comment(entry.actor, entry.body, entry.at, self._known_maintainer(entry), is_bot(entry.actor))
            for entry in self._others_comments
        )
        by_maintainer = issue.by_maintainer or self.repository.roles.get(issue.author, False)
        return replace(issue, by_maintainer=by_maintainer, comments=comments, history=history)

    def has_maintainer(self) -> bool:
        """A11. It may cost a request for each person, so ask only before doing more than labelling."""
        issue = self.issue()
        if issue.by_maintainer or any(comment.by_maintainer for comment in issue.comments):
            return True
        people = dict.fromkeys([issue.author, *(comment.author for comment in issue.comments)])
        return any(self.repository.is_maintainer(login) for login in people if login and not is_bot(login))

    def since(self, start: Entry) -> list[Entry]:
        return [entry for entry in self.labelling.timeline if self.labelling.precedes(start, entry)]

    def edited_by_people(self, after: datetime) -> list[Edit]:
        """A bot's edit, such as a list of subscribers, is nobody's answer."""
        ours = self.labelling.accounts
        return [edit for edit in self.edits if edit.at > after and edit.editor not in ours and not is_bot(edit.editor)]

    def answered_at(self, request: Entry) -> datetime | None:
        """When the reporter, or anyone but a maintainer, first responded."""
        moments = [edit.at for edit in self.edited_by_people(request.at)[:1]]
        replies = (entry for entry in self._others_comments if self.labelling.precedes(request, entry))
        for reply in replies:
            if not (is_bot(reply.actor) or reply.by_member or (reply.actor and self._holds_role(reply.actor))):
                return min([reply.at, *moments])
        return min(moments, default=None)

    @cached_property
    def _history(self) -> History:
        labelling, marker_label = self.labelling, self.config.playbook.labels.marker.casefold()
        transfers = [entry for entry in labelling.timeline if entry.did is Did.TRANSFER]
        passes = [batch for batch in labelling.passes if not transfers or labelling.precedes(transfers[-1], batch[0])]
        finished = bool(self._markers_here) or any(entry.label != marker_label for batch in passes for entry in batch)
        sent = {template for marker in self.markers.values() for template in marker.templates}
        finished |= bool(passes) and marker_label in labelling.removed  # by a person, or by an undo under way
        if passes and not finished:  # either a transfer is still owed, or a person has deleted our comment
            sent |= self.config.templates.keys()
        return History(
            removed_labels=labelling.removed,
            our_labels=frozenset(labelling.added_by_us),
            automated_labels=labelling.automated,
            templates_sent=frozenset(sent),
            request=self._request(),
            reopened=any(entry.did is Did.REOPEN for entry in labelling.timeline),
            transferred_in=bool(transfers),
            finished=finished,
        )

    @cached_property
    def _markers_here(self) -> list[tuple[Entry, Marker]]:
        place = (self.repository.name, self.thread.issue.number, self.thread.node_id)
        return [(comment, marker) for comment, marker in self.markers.items() if marker.belongs_to(*place)]

    @cached_property
    def _others_comments(self) -> list[Entry]:
        return [entry for entry in self.thread.timeline if entry.did is Did.COMMENT and entry not in self.markers]

    def _request(self) -> Request | None:
        if self.current is None:
            return None
        comment, marker = self.current
        asked = [template for template in marker.templates if template in templates.REQUESTS]
        return Request(asked[0], comment.at, self.answered_at(comment) is not None) if asked else None

    def _is_followed_up(self, comment: Entry, marker: Marker) -> bool:
        """Whether we have since added labels that its plan does not hold. 5b by itself follows nothing up."""
        playbook = self.config.playbook
        beside = (*marker.labels, playbook.labels.marker, *([playbook.release.label] if playbook.release else []))
        expected = set(map(str.casefold, beside))
        # With review already on, a follow-up has no label of ours to add, and under a personal token no other sign.
        is_flagged = self.thread.issue.has_label(playbook.labels.review)
        later = [
            entry
            for batch in (self.labelling.batches() if is_flagged else self.labelling.passes)
            for entry in batch
            if self.labelling.precedes(comment, entry) and entry.label not in expected
        ]
        if not later or {entry.label for entry in later}.intersection(map(str.casefold, playbook.own_labels)):
            return bool(later)
        # Another workflow shares our account, so any other label counts only once a pass was due.
        due = comment.at + timedelta(days=playbook.waiting.days)
        return later[-1].at >= min(due, self.answered_at(comment) or due)

    def _known_maintainer(self, comment: Entry) -> bool:
        return comment.by_member or self.repository.roles.get(comment.actor, False)

    def _holds_role(self, login: str) -> bool:
        """The author has none: we would not have asked a maintainer (A11)."""
        return login != self.thread.issue.author and self.repository.is_maintainer(login)


def at_its_most_owed(issue: Issue, our_labels: frozenset[str] | None = None) -> Issue:
    """With the history under which the most is owed. If step 0 skips even this, there is no need to read more."""
    answered = Request("", datetime.min, answered=True)  # noqa: DTZ901
    ours = frozenset(map(str.casefold, issue.labels)) if our_labels is None else our_labels
    return replace(issue, history=History(our_labels=ours, request=answered))
