"""Repositories and issues. A test calls these methods to act as a person; the API calls them for a token."""

from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count

from tests.fakes.github.clock import SimulatedClock

LONGEST_TEXT = 65_536


class Rejected(Exception):
    def __init__(self, status, message, headers=None):
        super().__init__(message)
        self.status, self.message, self.headers = status, message, headers or {}


class World:
    def __init__(self, clock):
        self.clock = clock
        self.repositories = {}
        self.nodes = {}
        self.ids = count(1000)
        self._serving = False

    def now(self):
        return self.clock.now().replace(microsecond=0)

    def pass_time(self, seconds):
        if isinstance(self.clock, SimulatedClock):
            self.clock.sleep(seconds)

    @contextmanager
    def act(self):
        """The time of one act. What a person does stands some seconds apart from everything else."""
        pause = 0 if self._serving else 5
        self.pass_time(pause)
        yield self.now()
        self.pass_time(pause)

    @contextmanager
    def serving(self):
        self._serving = True
        try:
            yield
        finally:
            self._serving = False


@dataclass
class Label:
    id: int
    name: str
    description: str | None = None
    archived: bool = False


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


@dataclass
class Revision:
    editor: str | None
    at: datetime
    body: str | None


@dataclass(eq=False)
class Repository:
    world: World = field(repr=False)
    name: str
    id: int
    labels: dict = field(default_factory=dict, repr=False)  # by case-folded name
    issues: dict = field(default_factory=dict, repr=False)
    roles: dict = field(default_factory=lambda: {"maintainer": "write", "insider": "triage", "operator": "admin"})
    public_members: set = field(default_factory=lambda: {"maintainer"})  # the others look like outsiders
    releases: list = field(default_factory=list)  # tags, newest first; one with "rc" is a pre-release
    archived: bool = False

    @property
    def node_id(self):
        return f"R_{self.id}"

    def add_label(self, name, description=None):
        return self.labels.setdefault(name.casefold(), Label(next(self.world.ids), name, description))

    def association(self, login):
        return "MEMBER" if login in self.public_members else "NONE"

    def open_issue(self, title="A title", body="A body", *, author="reporter", labels=(), age=None, pull=False):
        """`age` backdates it, and spares the clock."""
        if age is None:
            self.world.pass_time(5)
        at = self.world.now() - (age or timedelta())
        issue = Issue(self, next(self.world.ids), len(self.issues) + 1, title, body, author, at, at, pull)
        self.issues[issue.number] = self.world.nodes[issue.node_id] = issue
        issue.attach(labels, "maintainer", at)
        if age is None:
            self.world.pass_time(5)
        return issue


@dataclass(eq=False)
class Issue:
    repository: Repository = field(repr=False)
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
    timeline: list = field(default_factory=list, repr=False)
    revisions: list = field(default_factory=list, repr=False)

    @property
    def node_id(self):
        return f"I_{self.id}"

    @property
    def comments(self):
        return [item for item in self.timeline if item.event == "commented"]

    @property
    def is_here(self):
        return not (self.deleted or self.moved_to)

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

    def edit_comment(self, comment, body):
        with self._act() as at:
            comment.body, comment.edited_at = body, at

    def delete_comment(self, comment):
        with self._act() as at:
            self.timeline.remove(comment)
            self.updated_at = at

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
                self._log("closed", by, at)

    def reopen(self, by="maintainer"):
        with self._act() as at:
            if self.state == "closed":
                self.state, self.state_reason, self.closed_at = "open", "reopened", None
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
