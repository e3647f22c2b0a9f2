"""Adds a plan's labels in one request, and takes off a label that the bot itself put on."""

from collections.abc import Iterator
from typing import Self
from urllib.parse import quote

from triage.apply.write import Planned, Write
from triage.github.errors import Refused
from triage.github.repository import Repository
from triage.github.snapshot import Did, Entry, Snapshot


class AddLabels(Write):
    plan_fields = ("add_labels",)

    kind: str = "labels"
    labels: tuple[str, ...]

    @classmethod
    def carrying_out(cls, planned: Planned) -> Iterator[Self]:
        if lacking := tuple(name for name in planned.plan.add_labels if not planned.snapshot.issue.has_label(name)):
            yield cls(labels=lacking)

    def send(self, repository: Repository, snapshot: Snapshot) -> None:
        self.request(repository, "POST", "/labels", labels=self.labels)

    def learn_from(self, refusal: Refused, repository: Repository) -> bool:
        """A look-up by name cannot tell that a label is archived. The whole list can."""
        if type(refusal) is not Refused:
            return False
        repository.spellings |= {key: None for key, label in repository.labels.items() if label.archived}
        archived = [name for name in self.labels if not repository.usable_label(name)]
        repository.refusals |= {
            (self.kind, name): f"The label {name!r} is archived, so it was left out." for name in archived
        }
        return bool(archived)

    def is_done(self, snapshot: Snapshot) -> bool:
        return all(map(snapshot.issue.has_label, self.labels))

    def explains(self, entry: Entry) -> bool:
        return entry.did is Did.LABEL and entry.label in map(str.casefold, self.labels)

    def reversal(self, entry: Entry) -> tuple[str, Write]:
        name = next(name for name in self.labels if name.casefold() == entry.label)
        return f"label {name}", RemoveLabel(label=name)


class RemoveLabel(Write):
    plan_fields = ("remove_labels",)
    reverses_our_work = True

    kind: str = "unlabel"
    label: str

    @classmethod
    def carrying_out(cls, planned: Planned) -> Iterator[Self]:
        return (cls(label=name) for name in planned.plan.remove_labels)

    def send(self, repository: Repository, snapshot: Snapshot) -> None:
        self.request(repository, "DELETE", f"/labels/{quote(self.label, safe='')}")

    def is_done(self, snapshot: Snapshot) -> bool:
        return not snapshot.issue.has_label(self.label)

    def explains(self, entry: Entry) -> bool:
        return entry.did is Did.UNLABEL and entry.label == self.label.casefold()

    def reversal(self, entry: Entry) -> tuple[str, Write]:
        return f"the removal of label {self.label}", AddLabels(labels=(self.label,))
