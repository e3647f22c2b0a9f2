"""What one run has found out about its repository: labels, other issues, roles, suggestions and refusals."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from triage.github import queries
from triage.github.client import PAGE_SIZE
from triage.github.errors import Refused
from triage.github.repository import Repository, RepositoryLabel
from triage.github.snapshot import Snapshot, login_of
from triage.issue import Issue, RepositoryState
from triage.read.issues import parse_issue
from triage.support.names import NO_NAMES, ByName, Names, same_name

_FRESH_FOR = timedelta(seconds=1)  # deciding takes far less; a longer pause was a wait for a rate limit
_REFUSALS_IF_OFF = 3  # after this many refused listings and no answered one, suggestions are taken to be off


class _Look(NamedTuple):
    snapshot: Snapshot
    requests: int  # how many the run had sent when the issue was read
    at: datetime


@dataclass
class Lookups:
    """Each answer is asked for once and then kept, until the run ends or `forget_what_runs_change` drops it."""

    repository: Repository
    warn_of_hidden_roles: Callable[[str], None] | None = None  # without it, a role that cannot be read is an error
    with_text: bool = False  # other issues are read with their bodies and labels
    roles: dict[str, bool] = field(default_factory=dict)  # by login: whether that person is a maintainer
    spellings: ByName[str | None] = field(default_factory=ByName)  # of labels; None for one that cannot be added
    other_issues: dict[int, Issue | None] = field(default_factory=dict)  # as they are now; None if it is not here
    ids: dict[int, int] = field(default_factory=dict)  # GitHub's own id for each of those, by its number
    originals: dict[int, tuple[int, ...]] = field(default_factory=dict)  # a duplicate's chain of originals
    planned: dict[int, bool] = field(default_factory=dict)  # by number: whether the issue has a parent or a status
    last_assigned: ByName[datetime] = field(default_factory=ByName)
    refusals: dict[tuple[str, str], str] = field(default_factory=dict)  # what GitHub would not do, and why
    # For each issue that takes GitHub's suggestions: the labels that have been put forward, and those dismissed.
    suggested: dict[int, Names] = field(default_factory=dict)
    _dismissed: dict[int, Names] = field(default_factory=dict)
    sends_suggestions: bool = True  # until GitHub has refused ours
    _refused_listings: int = 0
    _look: _Look | None = None

    @property
    def state(self) -> RepositoryState:
        """What has been found so far, as an input to `decide`."""
        missing = frozenset(number for number, other in self.other_issues.items() if other is None)
        opened = {number: other.created_at for number, other in self.other_issues.items() if other}
        name = self.repository.name
        return RepositoryState(name, self.spellings, self.refusals, missing, self.last_assigned, opened, self.originals)

    @property
    def our_account(self) -> str:
        return self.repository.viewer

    @cached_property
    def labels(self) -> ByName[RepositoryLabel]:
        return self.repository.list_labels()

    def usable_label(self, name: str) -> str | None:
        """The repository's spelling of a label that can be added."""
        if name in self.spellings:
            return self.spellings[name]
        label = self.labels.get(name)
        return label.name if label and not label.archived else None

    def forget_what_runs_change(self) -> None:
        """Drop whose turn it is and which issues are duplicates, since triaging one issue can change both."""
        self.last_assigned, self.originals = ByName(), {}

    def look_up(
        self,
        labels: Iterable[str] = (),
        issues: Iterable[int] = (),
        *,
        originals: Collection[int] = (),
        with_issue: int | None = None,
    ) -> None:
        """Fill in `spellings` and `other_issues`, in one request for up to a hundred issues.

        Labels are asked for by name the first time. A run that needs others too is better off with the whole list.
        If a request is needed, it also reads `with_issue` again, which spares `look_at` one of its own.
        For each of `originals` that is itself closed as a duplicate, the chain of originals is followed to its end.
        """
        names = [name for name in dict.fromkeys(labels) if name not in self.spellings]
        originals = [number for number in originals if number not in self.originals]
        numbers = sorted({*originals, *(number for number in issues if number not in self.other_issues)})
        if self.spellings or "labels" in vars(self):  # not the first time, or the whole list is here already
            self.spellings.update({name: self.usable_label(name) for name in names})
            names = []
        while names or numbers:
            self._ask(names, numbers[:PAGE_SIZE], with_issue)
            names, numbers = [], numbers[PAGE_SIZE:]
        for number in originals:
            other = self.other_issues[number]
            is_duplicate = other and other.close_reason == "duplicate"
            self.originals[number] = self.repository.originals_of(number) if is_duplicate else ()

    def look_at(self, number: int) -> Snapshot:
        """The issue as it is now. If the very last request read it, and nothing has waited since, that is used."""
        repository, look = self.repository, self._look
        is_latest = look and (look.snapshot.issue.number, look.requests) == (number, repository.requests)
        if look and is_latest and repository.clock.now() - look.at < _FRESH_FOR:
            return look.snapshot
        return repository.snapshot(number)

    def look_up_turns(self, logins: Collection[str]) -> None:
        """Find when each of these people was last assigned an issue."""
        logins = [login for login in logins if login not in self.last_assigned]
        variables = {f"p{index}": login for index, login in enumerate(sorted(logins))}
        found = self.repository.query(queries.assignments(len(logins)), **variables) if logins else {}
        for key, login in variables.items():
            events = (event for issue in found[key]["nodes"] if issue for event in issue["timelineItems"]["nodes"])
            theirs = (each for each in events if each and same_name(login_of(each["assignee"]), login))
            self.last_assigned[login] = max(
                (datetime.fromisoformat(event["createdAt"]) for event in theirs), default=datetime.fromtimestamp(0, UTC)
            )

    def has_parent_or_status(self, number: int) -> bool:
        if number not in self.planned:
            self.planned[number] = self.repository.has_parent_or_status(number)
        return self.planned[number]

    def is_maintainer(self, login: str) -> bool:
        if login not in self.roles:
            try:
                self.roles[login] = self.repository.may_triage(login)
            except Refused:
                if self.warn_of_hidden_roles is None:
                    raise
                self.warn_of_hidden_roles("This token cannot read roles, so some maintainers may pass for outsiders.")
                self.roles[login] = False
        return self.roles[login]

    def look_up_suggestions(self, number: int) -> None:
        """Find which labels have been suggested on the issue, and which of those a person dismissed.

        GitHub refuses the listing in a repository that lacks the feature. Once it has answered one, though, a refusal
        is an error, because we could otherwise add a label that was dismissed.
        """
        if number in self.suggested or (self._refused_listings >= _REFUSALS_IF_OFF and not self.suggested):
            return
        path = f"{self.repository.path}/issues/{number}/suggestions"
        try:
            found = list(self.repository.client.pages(path, state="all", action="add_label"))
        except Refused:
            if self.suggested:
                raise
            self._refused_listings += 1
            return
        names = {label.id: key for key, label in self.labels.items()} if found else {}
        states = [(names.get(each["target_id"]) or str(each["target_value"]), each["state"]) for each in found]
        self.suggested[number] = Names(name for name, _ in states)
        self._dismissed[number] = Names(name for name, state in states if state == "dismissed")

    def may_suggest(self, number: int, label: str) -> bool:
        """Suggest a label once, and only where the feature is on. Elsewhere GitHub might simply add it."""
        return self.sends_suggestions and number in self.suggested and label not in self.suggested[number]

    def dismissed(self, number: int) -> Names:
        return self._dismissed.get(number, NO_NAMES)

    def _ask(self, names: list[str], numbers: list[int], with_issue: int | None) -> None:
        repository = self.repository
        variables: dict[str, Any] = {f"l{place}": name for place, name in enumerate(names)}
        variables |= {f"n{place}": number for place, number in enumerate(numbers)}
        document = queries.look_up(
            len(names), len(numbers), with_issue=with_issue is not None, with_text=self.with_text
        )
        if with_issue is not None:
            document, variables["number"] = queries.with_snapshot(document, repository.more_events), with_issue
        found = repository.query(document, **variables)
        self.spellings.update({name: (found[f"l{place}"] or {}).get("name") for place, name in enumerate(names)})
        for place, number in enumerate(numbers):
            self.other_issues[number] = None
            if repository.holds(node := found[f"n{place}"]):
                self.other_issues[number] = parse_issue(node, "GitHub's answer")
                self.ids[number] = int(node["fullDatabaseId"])
        if snapshot := repository.whole_snapshot(found.get("issue")):
            self._look = _Look(snapshot, repository.requests, repository.clock.now())
