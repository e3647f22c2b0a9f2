"""One training on a history, and how its model compares with the present one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from triage.config import Config
from triage.issue import Issue
from triage.model.encoder import Encoder
from triage.model.features import Excerpt
from triage.model.language import own_words
from triage.model.model import Model
from triage.model.storage import Array
from triage.model.training.encoding import Progress, encode_all
from triage.model.training.examples import Examples
from triage.model.training.fitting import Fit, fit
from triage.model.training.indexing import build_index
from triage.model.training.measuring import FIGURES, Measure, is_worse, squared_errors
from triage.read.facts import Facts
from triage.read.history import as_arrived, oldest_first
from triage.support.errors import Warn
from triage.support.parallel import on_every_core


class NewLabels(NamedTuple):
    areas: list[str]  # these fit `labels.areas`, so the model takes them up
    others: list[str]  # nothing says what these are for, so a person has to list them; the most used first


def new_labels(issues: Sequence[Issue], config: Config) -> NewLabels:
    """A label that was in use before is left alone, since somebody has taken it out of `labels.json`."""
    first_use: dict[str, tuple[int, str]] = {}
    for issue in oldest_first(issues):
        for name in issue.labels:
            first_use.setdefault(name.casefold(), (issue.number, name))
    uses = Counter(name.casefold() for issue in issues for name in issue.labels)
    # A file that does not say when it was written is no older than the newest label in it.
    listed = [number for number, name in first_use.values() if config.label(name)]
    written_at = max(listed, default=0) if config.newest_issue is None else config.newest_issue
    names = [name for number, name in first_use.values() if number > written_at and config.is_unknown(name)]
    names.sort(key=lambda name: -uses[name.casefold()])
    return NewLabels(sorted(filter(config.is_area, names)), [name for name in names if not config.is_area(name)])


_LANGUAGE_SAMPLE = 1000  # the newest issues, which show what languages the repository is written in
_LEAST_UNSEEN = 30  # issues new to the current model, below which a comparison on them says too little
_SAME_TASK = 0.8  # the share of labels that two models must have in common for their figures to be comparable
_MUCH_SHORTER = 0.5  # a history below this share of the last one, with little that is new, replaces nothing


@dataclass(frozen=True)
class Training:
    model: Model
    examples: Examples
    fitted: Fit | None

    @classmethod
    def of(
        cls, issues: Sequence[Issue], config: Config, index: bool, encoder: Encoder | None, progress: Progress
    ) -> Self:
        issues, areas = oldest_first(issues), new_labels(issues, config).areas
        config = config.with_areas(areas)
        arrivals = (Facts(as_arrived(each), config.playbook) for each in issues if index or encoder)
        excerpts = list(on_every_core(lambda facts: Excerpt.of(facts.parts), arrivals))
        if encoder and issues:
            encoder = encoder.reusing(encode_all(excerpts, encoder, progress))
        examples = Examples.of(issues, config, encoder)
        fitted = fit(examples, encoder)
        related = build_index(issues, excerpts, encoder) if index else None
        learned = fitted.learned if fitted else None
        words = own_words([Facts(as_arrived(each), config.playbook).parts for each in issues[-_LANGUAGE_SAMPLE:]])
        new_areas, own = np.array(areas) if areas else None, np.array(words, dtype=np.uint32) if words else None
        model = Model(learned, related, new_areas, config, encoder, own, np.array(len(examples)))
        return cls(model, examples, fitted)

    @property
    def figures(self) -> dict[str, tuple[float, int]]:
        """For each sort of label, how often the best guess was right on later issues, and on how many."""
        if self.fitted is None:
            return {}
        measure = Measure.of(self.fitted.later_scores, self.examples, self.fitted.later_rows)
        return {FIGURES[group]: measure.share(group) for group in measure.hits}

    def is_worse_than(self, current: Model, note: Warn) -> bool:
        """Whether the current model is better, judged where possible on issues that neither learned from."""
        fitted, examples = self.fitted, self.examples
        if fitted is None or current.learned is None:
            note("This history teaches nothing that could replace the current model.")
            return True
        unseen = np.flatnonzero([not current.has_seen(examples.titles[row]) for row in fitted.later_rows])
        if len(unseen) >= _LEAST_UNSEEN:
            rows = fitted.later_rows[unseen]
            new = squared_errors(fitted.later_scores[unseen], examples, rows)
            old = squared_errors(self._scores_by(current, rows), examples, rows)
            note(
                f"On the {len(unseen):,} newest issues that neither has seen, the squared error of the new model's "
                f"scores is {new.mean():.3f}, and that of the current one's is {old.mean():.3f}."
            )
            return is_worse(new, old)
        share, count = current.learned.measured.tolist()
        if not self._has_same_task(current):
            return False
        if len(examples) < _MUCH_SHORTER * len(current.learned.seen):
            note(
                f"The current model learned from {len(current.learned.seen):,} issues, and this history is far shorter."
            )
            return True
        if not count:
            return False
        measure = Measure.of(fitted.later_scores, examples, fitted.later_rows)
        note(
            "Too few of the newest issues are new to the current model, so each is judged by its own history: "
            f"the new model scores {measure.overall:.1%} and the current one {share:.1%}."
        )
        return measure.is_worse_than_recorded(share, count)

    def _scores_by(self, other: Model, rows: Array) -> Array:
        scorer = replace(other, config=self.model.config).scorer
        scores = (scorer.score(self.examples.features[row]) for row in rows)
        return np.array([[each.get(name, 0) for name in self.examples.targets.names] for each in scores])

    def _has_same_task(self, current: Model) -> bool:
        """Whether the current model has much the same labels in the same roles, so that its figure is comparable."""
        old, new = (
            set(zip(each.linear.targets.tolist(), each.calibration.groups.tolist(), strict=True)) if each else set()
            for each in (current.learned, self.model.learned)
        )
        return len(old & new) >= _SAME_TASK * max(len(old), len(new))
