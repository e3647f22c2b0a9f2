"""GitHub's own label suggestions, which a maintainer approves with one click. Only some repositories have them."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from triage.github.errors import Refused

if TYPE_CHECKING:
    from triage.github.repository import Repository


class Suggested(NamedTuple):
    """The labels that have been suggested on one issue, case-folded."""

    ever: set[str]
    dismissed: frozenset[str]


@dataclass
class Suggestions:
    """What a run has looked up. An issue is in `issues` only if GitHub has shown that it takes suggestions there."""

    issues: dict[int, Suggested] = field(default_factory=dict)
    are_off: bool = False
    are_refused: bool = False  # they can be read, but GitHub has not taken ours

    def look_up(self, repository: "Repository", number: int) -> None:
        """The listing answers only where the feature is on. Elsewhere a suggestion might be taken for a plain label."""
        if self.are_off or number in self.issues:
            return
        try:
            path = f"{repository.path}/issues/{number}/suggestions"
            found = list(repository.client.pages(path, state="all", action="add_label"))
        except Refused:
            self.are_off = True
            return
        names = {label.id: key for key, label in repository.labels.items()} if found else {}
        states = [
            (names.get(each["target_id"]) or str(each["target_value"]).casefold(), each["state"]) for each in found
        ]
        dismissed = frozenset(name for name, state in states if state == "dismissed")
        self.issues[number] = Suggested({name for name, _ in states}, dismissed)

    def still_to_send(self, number: int, label: str) -> bool:
        return not self.are_refused and number in self.issues and label.casefold() not in self.issues[number].ever

    def dismissed(self, number: int) -> frozenset[str]:
        return self.issues[number].dismissed if number in self.issues else frozenset()
