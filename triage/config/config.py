"""A loaded configuration, and what it says of each label."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from triage.config.forms import FieldDefinition
from triage.config.labels import Label, kind_named, matches
from triage.config.playbook import Playbook
from triage.config.rules import RuleIndex
from triage.config.templates import Template
from triage.support.names import Names

MODEL_FILE = "model.npz"
BUNDLED = Path(__file__).parent.parent / "bundled"


@dataclass(frozen=True)
class Config:
    directory: Path
    labels: dict[str, Label]  # by case-folded name; the labels that steps add are always in it
    templates: dict[str, Template]
    playbook: Playbook
    warnings: tuple[str, ...] = ()  # mistakes that do not stop it from loading, to be shown once a run
    labels_switched_off: frozenset[str] = frozenset()  # labels of the steps that are off; nothing may propose them
    newest_issue: int | None = None  # the number of the newest issue when `labels.json` was made
    form_fields: tuple[FieldDefinition, ...] = ()  # of the issue forms, if a rule asks whether one is empty
    derived_rules: int = 0  # how many of the rules auto mode has put before the repository's own
    creates_own_labels: bool = False  # a run creates the labels of the bot's own that the repository lacks

    def label(self, name: str) -> Label | None:
        return self.labels.get(name.strip().casefold())

    def is_forbidden(self, name: str) -> bool:
        return matches(name, self.playbook.labels.forbidden)

    def is_area(self, name: str) -> bool:
        return matches(name, self.playbook.labels.areas)

    def is_unknown(self, name: str) -> bool:
        """Whether no file of the configuration says anything of this label."""
        names = self.playbook.labels
        kinds = (label for labels in names.kinds.values() for label in labels)
        only_read = (
            *names.forbidden,
            *names.grave,
            *names.needs_reproduction,
            *names.mislabeled,
            *names.leave_alone,
            *names.verdicts,
            *kinds,
            *self.playbook.passing_labels,
        )
        return not (self.label(self.canonical(name)) or matches(name, only_read))

    def with_areas(self, names: Iterable[str]) -> Self:
        """The configuration with further labels: those of the names that fit `labels.areas` and are not forbidden."""
        new = {name.casefold(): Label(name=name) for name in names if self.is_area(name) and self.is_unknown(name)}
        return replace(self, labels=self.labels | new) if new else self

    def canonical(self, name: str) -> str:
        """A label in the catalogue's spelling, with an alias resolved. An unknown one comes back as it is."""
        return self._spellings.get(name.strip().casefold(), name)

    def queue_of(self, name: str) -> str | None:
        """The team's queue that a label puts an issue in. For a sub-queue, it is the queue above it."""
        return self._queues.get(self.canonical(name))

    @cached_property
    def proposable(self) -> dict[str, Label]:
        """The labels that a classifier may propose or score, by name: queues, areas, types and the rest."""
        playbook = self.playbook
        own = Names([*playbook.own_labels, *playbook.passing_labels, *self._aliases, *self.labels_switched_off])
        for_people = (*playbook.labels.forbidden, *playbook.labels.only_by_rule)
        return {each.name: each for key, each in self.labels.items() if key not in own and not matches(key, for_people)}

    @cached_property
    def areas(self) -> tuple[str, ...]:
        return tuple(filter(self.is_area, self.proposable))

    @cached_property
    def types(self) -> tuple[str, ...]:
        """In the catalogue's spelling, the most specific first."""
        return tuple(map(self.canonical, self.playbook.labels.types))

    def kind_of(self, label: str) -> str | None:
        """The kind of issue that a label means, by `labels.kinds`."""
        return self._kinds.get(self.canonical(label))

    def kind_of_type(self, issue_type: str) -> str | None:
        """The kind of issue that one of GitHub's issue types means."""
        return self.kind_of(issue_type) or kind_named(issue_type)

    def contradicts(self, label: str, issue_type: str | None) -> bool:
        """Whether the label means another kind of issue than the issue type does. A docs label fits every type."""
        kind = self.kind_of(label)
        return issue_type is not None and kind not in (None, "docs") and kind != self.kind_of_type(issue_type)

    @property
    def model_path(self) -> Path | None:
        own = self.directory / MODEL_FILE
        if own.exists():
            return own
        return BUNDLED / MODEL_FILE if self.playbook.model.bundled else None

    @cached_property
    def rule_index(self) -> RuleIndex:
        return RuleIndex(self.playbook.rules, self.form_fields)

    @cached_property
    def _aliases(self) -> dict[str, str]:
        return {old.casefold(): new for old, new in self.playbook.labels.aliases.items()}

    @cached_property
    def _spellings(self) -> dict[str, str]:
        own = {key: label.name for key, label in self.labels.items()}
        return own | {old: own.get(new.strip().casefold(), new) for old, new in self._aliases.items()}

    @cached_property
    def _kinds(self) -> dict[str, str]:
        """A label that is listed under several kinds means the first."""
        kinds = reversed(self.playbook.labels.kinds.items())
        return {self.canonical(name): kind for kind, names in kinds for name in names}

    @cached_property
    def _queues(self) -> dict[str, str]:
        distributed = self.playbook.distributed
        sub_queues = dict.fromkeys(distributed.sub_queues, distributed.queue) if distributed else {}
        return {name: name for name in self.playbook.queue_labels} | sub_queues
