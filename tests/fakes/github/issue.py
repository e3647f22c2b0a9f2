"""An issue. A test calls its methods to act as a person; the API calls them for a token."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from tests.fakes.github.faults import Rejected

LONGEST_TEXT = 65_536
MOST_ASSIGNEES = 10


@dataclass
class Item:
    """One entry of a timeline."""

    id: int
    event: str
    actor: str | None
    at: datetime
    label: str | None = None
    body: str | None = None
    edited_at: datetime | None = None
    editor: str | None = None
    before: str | None = None  # the title or type that it replaced
    after: str | None = None  # the new title or type
    person: str | None = None  # who was assigned or unassigned, or whose comment was deleted
    reason: str | None = None  # of a close
    reactions: list = field(default_factory=list)  # to a comment, each a login and a content; they leave no event
    duplicate: "Issue | None" = field(default=None, repr=False)
    original: "Issue | None" = field(default=None, repr=False)


@dataclass
class Revision:
    editor: str | None
    at: datetime
    body: str | None


@dataclass
class Suggestion:
    id: int
    label: str
    rationale: str
    confidence: str
    state: str = "pending"


@dataclass(eq=False)
class Issue:
    repository: Any = field(repr=False)
    id: int
    number: int
    title: str
    body: str | None
    author: str | None
    created_at: datetime
    updated_at: datetime
    is_pull_request: bool = False
    labels: list = field(default_factory=list)
    state: str = "open"
    state_reason: str | None = None
    closed_at: datetime | None = None
    locked: bool = False
    deleted: bool = False
    moved_to: "Issue | None" = None
    assignees: list = field(default_factory=list)
    issue_type: str | None = None
    duplicate_of: "Issue | None" = field(default=None, repr=False)  # set by closing it as a duplicate
    milestone: int | None = None
    pinned: bool = False
    is_fixed_by_a_merge: bool = False
    parent: int | None = None
    status: str | None = None
    linked_pull_requests: int | None = 0  # that are open; None if the token may not read them
    weight: int = 1  # how much of a GraphQL query's time it takes; see graph.HEAVIEST_QUERY
    timeline: list = field(default_factory=list, repr=False)
    revisions: list = field(default_factory=list, repr=False)
    suggestions: list = field(default_factory=list, repr=False)

    @property
    def node_id(self):
        return f"I_{self.id}"

    @property
    def comments(self):
        return [item for item in self.timeline if item.event == "commented"]

    @property
    def is_here(self):
        return not (self.deleted or self.moved_to)

    def backdate(self, time):
        """Move all that has happened to it into the past, for a client that runs on the real clock."""

        def earlier(found):
            return (datetime.fromisoformat(found[0]) - time).isoformat()

        for part in (self, *self.timeline, *self.revisions):
            vars(part).update({name: at - time for name, at in vars(part).items() if isinstance(at, datetime)})
        for comment in self.comments:
            comment.body = re.sub(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", earlier, comment.body)

    def attach(self, names, by, at):
        """Like GitHub, this creates a label that does not exist."""
        labels = [self.repository.add_label(name) for name in names]
        if any(label.archived for label in labels):
            raise Rejected(422, "Validation Failed")
        for label in labels:
            if label.name not in self.labels:
                self.labels.append(label.name)
                self._log("labeled", by, at, label=label.name)

    def label(self, *names, by="maintainer"):
        with self._act() as at:
            self.attach(names, by, at)

    def suggest(self, label, rationale="", confidence="low"):
        """This leaves no event, and neither does dismissing it."""
        self.suggestions.append(Suggestion(next(self.repository.world.ids), label, rationale, confidence))
        return self.suggestions[-1]

    def unlabel(self, *names, by="maintainer"):
        with self._act() as at:
            for name in names:
                present = next((label for label in self.labels if label.casefold() == name.casefold()), None)
                if present is None:
                    raise Rejected(404, "Label does not exist")
                self.labels.remove(present)
                self._log("unlabeled", by, at, label=present)

    def comment(self, body, by="reporter"):
        _check_length(body)
        with self._act() as at:
            return self._log("commented", by, at, body=body)

    def edit_comment(self, comment, body, by="maintainer"):
        _check_length(body)
        with self._act() as at:
            comment.body, comment.edited_at, comment.editor = body, at, by

    def delete_comment(self, comment, by="maintainer"):
        """GitHub leaves an event only when somebody deletes another's comment."""
        with self._act() as at:
            self.timeline.remove(comment)
            self.updated_at = at
            if by != comment.actor:
                self._log("comment_deleted", by, at, person=comment.actor, body=comment.body)

    def retitle(self, title, by="reporter"):
        with self._act() as at:
            if title != self.title:
                self._log("renamed", by, at, before=self.title, after=title)
                self.title = title

    def assign(self, *logins, by="maintainer"):
        """Whoever cannot be assigned is dropped without an error."""
        known = {login.casefold(): login for login in self.repository.roles if self.repository.can_be_assigned(login)}
        with self._act() as at:
            for login in (known.get(login.casefold()) for login in logins):
                if login and login not in self.assignees and len(self.assignees) < MOST_ASSIGNEES:
                    self.assignees.append(login)
                    self._log("assigned", by, at, person=login)

    def unassign(self, *logins, by="maintainer"):
        with self._act() as at:
            for login in [login for login in self.assignees if login.casefold() in map(str.casefold, logins)]:
                self.assignees.remove(login)
                self._log("unassigned", by, at, person=login)

    def set_type(self, name, by="maintainer"):
        """None takes the type off. A name that the organisation lacks is dropped without an error."""
        known = {known.casefold(): known for known in self.repository.issue_types or ()}
        old, new = self.issue_type, name and known.get(name.casefold(), self.issue_type)
        with self._act() as at:
            if new != old:
                change = "changed" if old and new else "added" if new else "removed"
                self.issue_type = new
                self._log(f"issue_type_{change}", by, at, before=old, after=new)

    def mark_duplicate(self, original, by="maintainer", marked=True):
        """The event stands on both issues. `marked=False` takes the mark back."""
        event = "marked_as_duplicate" if marked else "unmarked_as_duplicate"
        with self._act() as at:
            for issue in (self, original):
                issue._log(event, by, at, duplicate=self, original=original)

    def close_as_duplicate(self, original, by="maintainer"):
        self.duplicate_of = original
        self.close(by, "duplicate")
        self.mark_duplicate(original, by)

    def edit(self, body, by="reporter"):
        _check_length(body)
        with self._act() as at:
            self.revisions = self.revisions or [Revision(self.author, self.created_at, self.body)]
            self.revisions.append(Revision(by, at, body))
            self.body, self.updated_at = body, at

    def close(self, by="maintainer", reason="completed"):
        with self._act() as at:
            if self.state == "open":
                self.state, self.state_reason, self.closed_at = "closed", reason, at
                self._log("closed", by, at, reason=reason, original=self.duplicate_of)

    def reopen(self, by="maintainer"):
        with self._act() as at:
            if self.state == "closed":
                self.state, self.state_reason, self.closed_at, self.duplicate_of = "open", "reopened", None, None
                self._log("reopened", by, at)

    def lock(self, by="maintainer"):
        with self._act() as at:
            self.locked = True
            self._log("locked", by, at)

    def delete(self):
        self.deleted = True

    def transfer(self, target, by="maintainer"):
        """Comments and events travel; of the labels, those that the target has."""
        with self._act() as at:
            moved = target.open_issue(self.title, self.body, author=self.author, age=at - self.created_at)
            moved.timeline, moved.revisions = list(self.timeline), list(self.revisions)
            moved.labels = [name for name in self.labels if name.casefold() in target.labels]
            moved._log("transferred", by, at)
            self.moved_to = moved
        return moved

    def _act(self):
        return self.repository.world.act()

    def _log(self, event, by, at, **details):
        self.timeline.append(Item(next(self.repository.world.ids), event, by, at, **details))
        self.updated_at = at
        return self.timeline[-1]


def _check_length(text):
    if text and len(text) > LONGEST_TEXT:
        raise Rejected(422, "Validation Failed")
