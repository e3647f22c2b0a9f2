"""One training on a history, how well its model does, and how that compares with the current model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np

from triage.config import Config
from triage.issue import Issue
from triage.model.encoder import Encoder, encode_all
from triage.model.features import Excerpt
from triage.model.language import own_words
from triage.model.model import Model
from triage.model.scorer import Learned
from triage.model.storage import Array
from triage.model.targets import Group
from triage.model.training.examples import Examples
from triage.model.training.fitting import Fit, fit
from triage.model.training.indexing import build_index
from triage.read.facts import Facts
from triage.read.history import as_arrived, oldest_first
from triage.read.parts import Parts
from triage.support.errors import Warn
from triage.support.parallel import in_batches, on_every_core

_FIGURES = {
    Group.AREA: "area",
    Group.QUEUE: "queue",
    Group.TYPE: "type label",
    Group.ISSUE_TYPE: "issue type",
    Group.OTHER: "label",
}
_LANGUAGE_SAMPLE = 1000  # the newest issues, which show what languages the repository is written in
_LEAST_UNSEEN = 30  # issues new to the current model, below which a comparison on them says too little
_SAME_TASK = 0.8  # the share of labels that two models must have in common for their figures to be comparable
_MUCH_SHORTER = 0.5  # a history with few new issues must be this share of the last one to replace its model
_DOUBT = 2.0  # standard errors by which a figure must fall before the fall is believed
_NEGLIGIBLE = 0.01  # a fall of this size or less is ignored


@dataclass(frozen=True)
class Training:
    model: Model
    examples: Examples
    fitted: Fit | None
    figures: dict[str, tuple[float, int]]  # by the sort of label: the share of right best guesses, and their number

    @classmethod
    def of(cls, issues: Sequence[Issue], config: Config, index: bool, encoder: Encoder | None, progress: Warn) -> Self:
        issues = oldest_first(issues)

        def parts(batch: Sequence[Issue]) -> list[Parts]:
            return [Facts(as_arrived(issue), config.playbook).parts for issue in batch]

        excerpts = list(on_every_core(lambda batch: map(Excerpt.of, parts(batch)), issues)) if index or encoder else []
        if encoder and issues:
            encoder = encoder.reusing(encode_all(excerpts, encoder, progress))
        examples = Examples.of(issues, config, encoder)
        fitted = fit(examples, encoder)
        hits = _hits(fitted, examples) if fitted else {}
        words = own_words(parts(issues[-_LANGUAGE_SAMPLE:]))
        model = Model(
            learned=replace(fitted.learned, measured=_overall(hits)) if fitted else None,
            index=build_index(issues, excerpts, encoder) if index else None,
            config=config,
            encoder=encoder,
            own_words=np.array(words, dtype=np.uint32) if words else None,
            handled=np.array(len(examples)),
        )
        figures = {sort: (float(np.nanmean(each)), int(np.isfinite(each).sum())) for sort, each in hits.items()}
        return cls(model, examples, fitted, figures)

    def is_worse_than(self, current: Model, note: Warn) -> bool:
        """Whether the current model is better, judged where possible on issues that neither learned from."""
        fitted, examples, learned = self.fitted, self.examples, self.model.learned
        if not (fitted and learned and current.learned):
            note("This history teaches nothing that could replace the current model.")
            return True
        unseen = np.flatnonzero([not current.has_seen(examples.titles[row]) for row in fitted.later_rows])
        if len(unseen) >= _LEAST_UNSEEN:
            rows = fitted.later_rows[unseen]
            answers = examples.answers[rows]
            new, old = (
                ((scores - answers.given) ** 2 * answers.is_known).sum(axis=1)
                for scores in (fitted.later_scores[unseen], self._scores_by(current, rows))
            )
            note(
                f"On the {len(unseen):,} newest issues that neither has seen, the squared error of the new model's "
                f"scores is {new.mean():.3f}, and that of the current one's is {old.mean():.3f}."
            )
            return _is_real_fall((new - old).mean(), (new - old).var() / len(rows))
        if not _have_same_task(current.learned, learned):
            return False
        if len(examples) < _MUCH_SHORTER * (seen := len(current.learned.seen)):
            note(f"The current model learned from {seen:,} issues, and this history is far shorter.")
            return True
        (new_share, new_count), (old_share, old_count) = learned.measured, current.learned.measured
        if not (new_count and old_count):
            return False
        note(
            "Too few of the newest issues are new to the current model, so each is judged by its own history: "
            f"the new model scores {new_share:.1%} and the current one {old_share:.1%}."
        )
        pooled = (old_share * old_count + new_share * new_count) / (old_count + new_count)
        return _is_real_fall(old_share - new_share, pooled * (1 - pooled) * (1 / old_count + 1 / new_count))

    def _scores_by(self, other: Model, rows: Array) -> Array:
        scorer = replace(other, config=self.model.config).scorer
        scores = chain.from_iterable(map(scorer.score, in_batches(self.examples.features[row] for row in rows)))
        return np.array([[each.get(name, 0) for name in self.examples.targets.names] for each in scores])


def _hits(fitted: Fit, examples: Examples) -> dict[str, Array]:
    """For each sort of label and each later issue: 1 if the best guess was right, 0 if not, NaN if it got none."""
    answers, hits = examples.answers[fitted.later_rows], dict[str, Array]()
    for group, sort in _FIGURES.items():
        own = examples.targets.groups == group
        given = answers.given[:, own]
        if own.sum() > 1 and given.any() and not (group == Group.OTHER and hits):
            best = np.where(answers.is_known[:, own], fitted.later_scores[:, own], -1).argmax(axis=1)
            hits[sort] = np.where(given.any(axis=1), given[np.arange(len(best)), best], np.nan)
    return hits


def _overall(hits: dict[str, Array]) -> Array:
    """The average issue's share of right guesses, and the number of issues that have any guess to judge."""
    if not hits:
        return np.zeros(2)
    table = np.array(list(hits.values()))
    shares = np.nanmean(table[:, np.isfinite(table).any(axis=0)], axis=0)
    return np.array([shares.mean(), len(shares)])


def _have_same_task(one: Learned, other: Learned) -> bool:
    """Whether two models have much the same labels in the same roles, so that their figures are comparable."""
    first, second = (set(zip(each.linear.targets, each.calibration.groups, strict=True)) for each in (one, other))
    return len(first & second) >= _SAME_TASK * max(len(first), len(second))


def _is_real_fall(fall: float, variance: float) -> bool:
    """Whether a figure has fallen by more than chance explains."""
    return bool(fall > max(_NEGLIGIBLE, _DOUBT * np.sqrt(variance)))
