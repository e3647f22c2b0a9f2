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
from triage.issue import RepositoryState

_FRESH_FOR = timedelta(seconds=1)  # deciding takes far less; a longer pause was a wait for a rate limit
_REFUSALS_IF_OFF = 3  # listings of suggestions that are refused, with none answered, where the feature is off


@dataclass(frozen=True)
class OtherIssue:
    """Another issue, as it is now."""

    id: int
    title: str
    closed: bool
    close_reason: str  # in lower case, and empty while it is open
    is_pinned: bool
    body: str = ""  # this and the labels are read only for a language model
    labels: tuple[str, ...] | None = None

    @property
    def is_duplicate(self) -> bool:
        return self.close_reason == "duplicate"


class Suggested(NamedTuple):
    """The labels that have been put forward on one issue through GitHub's own suggestions, case-folded."""

    ever: set[str]
    dismissed: frozenset[str]


class _Look(NamedTuple):
    snapshot: Snapshot
    requests: int  # that had been sent by then
    at: datetime


@dataclass
class Lookups:
    """Each answer is asked for once a run, apart from turns and originals, which the run itself changes."""

    repository: Repository
    warn_of_hidden_roles: Callable[[str], None] | None = None  # without it, a role that cannot be read is an error
    with_text: bool = False  # other issues are read with their bodies and labels
    roles: dict[str, bool] = field(default_factory=dict)  # by login: whether that person is a maintainer
    spellings: dict[str, str | None] = field(default_factory=dict)  # by case-folded name; None if it cannot be added
    other_issues: dict[int, OtherIssue | None] = field(default_factory=dict)  # None if it is not here
    originals: dict[int, tuple[int, ...]] = field(default_factory=dict)  # of a closed duplicate: its own, and so on
    last_assigned: dict[str, datetime] = field(default_factory=dict)
    refusals: dict[tuple[str, str], str] = field(default_factory=dict)  # what GitHub would not do, and why
    suggested: dict[int, Suggested] = field(default_factory=dict)  # only for the issues that take suggestions
    sends_suggestions: bool = True  # until GitHub has refused ours
    _refused_listings: int = 0
    _look: _Look | None = None

    @property
    def state(self) -> RepositoryState:
        """What has been found so far, as an input to `decide`."""
        missing = frozenset(number for number, other in self.other_issues.items() if other is None)
        known = dict(self.spellings), dict(self.refusals), missing, dict(self.last_assigned), dict(self.originals)
        return RepositoryState(self.repository.name, *known)

    @property
    def our_account(self) -> str:
        return self.repository.viewer

    @cached_property
    def labels(self) -> dict[str, RepositoryLabel]:
        """Every label, by case-folded name."""
        return self.repository.list_labels()

    def usable_label(self, name: str) -> str | None:
        """The repository's spelling of a label that can be added."""
        if name.casefold() in self.spellings:
            return self.spellings[name.casefold()]
        label = self.labels.get(name.casefold())
        return label.name if label and not label.archived else None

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
        `originals` are read anew, and one that is itself closed as a duplicate is followed to the end.
        """
        names = list({name.casefold(): name for name in labels if name.casefold() not in self.spellings}.values())
        numbers = sorted({*originals, *(number for number in issues if number not in self.other_issues)})
        if self.spellings or "labels" in vars(self):
            self.spellings |= {name.casefold(): self.usable_label(name) for name in names}
            names = []
        while names or numbers:
            self._ask(names, numbers[:PAGE_SIZE], with_issue)
            names, numbers = [], numbers[PAGE_SIZE:]
        for number in originals:
            other = self.other_issues[number]
            self.originals[number] = self.repository.originals_of(number) if other and other.is_duplicate else ()

    def look_at(self, number: int) -> Snapshot:
        """The issue as it is now. The latest request's reading serves, if no request and no wait has followed it."""
        repository, look = self.repository, self._look
        is_latest = look and (look.snapshot.issue.number, look.requests) == (number, repository.requests)
        if look and is_latest and repository.clock.now() - look.at < _FRESH_FOR:
            return look.snapshot
        return repository.snapshot(number)

    def look_up_turns(self, logins: Collection[str]) -> None:
        """Find when each of these people was last assigned an issue. It is asked anew each time, as turns move on."""
        variables = {f"p{index}": login for index, login in enumerate(sorted(logins))}
        found = self.repository.query(queries.assignments(len(logins)), **variables) if logins else {}
        for key, login in variables.items():
            events = (event for issue in found[key]["nodes"] if issue for event in issue["timelineItems"]["nodes"])
            theirs = (each for each in events if each and login_of(each["assignee"]).casefold() == login.casefold())
            self.last_assigned[login.casefold()] = max(
                (datetime.fromisoformat(event["createdAt"]) for event in theirs), default=datetime.fromtimestamp(0, UTC)
            )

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
        """Only some repositories have GitHub's suggestions, and their listing is refused elsewhere.

        Once one listing has been answered, a refusal is an error: a label that was dismissed must not be added.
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
        states = [
            (names.get(each["target_id"]) or str(each["target_value"]).casefold(), each["state"]) for each in found
        ]
        dismissed = frozenset(name for name, state in states if state == "dismissed")
        self.suggested[number] = Suggested({name for name, _ in states}, dismissed)

    def may_suggest(self, number: int, label: str) -> bool:
        """Where the feature may be off, a suggestion might be taken for a plain label, so none is sent."""
        known = self.suggested.get(number)
        return self.sends_suggestions and known is not None and label.casefold() not in known.ever

    def dismissed(self, number: int) -> frozenset[str]:
        return self.suggested[number].dismissed if number in self.suggested else frozenset()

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
        self.spellings |= {name.casefold(): (found[f"l{place}"] or {}).get("name") for place, name in enumerate(names)}
        self.other_issues |= {number: self._other_issue(found[f"n{place}"]) for place, number in enumerate(numbers)}
        if snapshot := repository.whole_snapshot(found.get("issue")):
            self._look = _Look(snapshot, repository.requests, repository.clock.now())

    def _other_issue(self, node: dict[str, Any] | None) -> OtherIssue | None:
        if not (node and self.repository.is_named(node["repository"]["nameWithOwner"])):
            return None
        state = node["closed"], (node["stateReason"] or "").lower() if node["closed"] else "", node["isPinned"]
        labels = tuple(each["name"] for each in node["labels"]["nodes"] if each) if node.get("labels") else None
        text = node.get("body") or "", labels
        return OtherIssue(int(node["fullDatabaseId"]), node["title"], *state, *text)
