"""The fake's world: its time, repositories and labels."""

from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import count

from tests.fakes.github.clock import SimulatedClock
from tests.fakes.github.issue import Issue


def is_bot(login):
    return login.endswith("[bot]") or login == "Copilot"


class World:
    def __init__(self, clock):
        self.clock = clock
        self.repositories = {}
        self.nodes = {}
        self.ids = count(1000)
        self.search_lag = timedelta()  # how long a new issue stays out of search results
        self.unknown_fields = []  # that an older Enterprise Server lacks
        self._serving = False

    def now(self):
        return self.clock.now().replace(microsecond=0)

    def pass_time(self, seconds):
        if isinstance(self.clock, SimulatedClock):
            self.clock.advance(seconds=seconds)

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
    is_public: bool = True  # no token may read the issues of another
    disabled_types: set = field(default_factory=set)
    takes_suggestions: bool = False
    issue_types: list = field(default_factory=lambda: ["Task", "Bug", "Feature"])  # None when a person owns it
    files: dict = field(default_factory=dict, repr=False)  # text or bytes, by path
    commits: dict = field(default_factory=dict, repr=False)  # the files of pull requests' heads, by commit

    @property
    def node_id(self):
        return f"R_{self.id}"

    def add_label(self, name, description=None):
        return self.labels.setdefault(name.casefold(), Label(next(self.world.ids), name, description))

    def rename_label(self, old, new):
        """Past events show the new name too."""
        self.labels[new.casefold()] = self.labels.pop(old.casefold())
        self.labels[new.casefold()].name = new
        for issue in self.issues.values():
            issue.labels[:] = [new if name == old else name for name in issue.labels]
            for item in issue.timeline:
                item.label = new if item.label == old else item.label

    def can_be_assigned(self, login):
        return self.roles.get(login, "read") != "read"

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
