"""The labelled issues of a history, read once for every model that is trained on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from triage.config import Config
from triage.issue import Issue
from triage.learn.answers import Answers
from triage.learn.history import oldest_first
from triage.model.features import BLOCKS, Excerpt, Terms
from triage.model.keywords import Keywords, Mentions
from triage.model.storage import Array
from triage.model.targets import Targets
from triage.read.parts import Parts, read_parts


@dataclass(frozen=True)
class Examples:
    """Oldest first."""

    targets: Targets
    issues: list[Issue]
    terms: list[Terms]
    mentions: Array  # issues x (tag, title, body) x targets
    answers: Answers

    @classmethod
    def of(cls, history: Sequence[Issue], config: Config) -> Self:
        targets, history = Targets.of(config), oldest_first(history)
        answers = Answers.of(history, config, targets)
        rows = np.flatnonzero(answers.known.any(axis=1))
        keywords = Keywords([config.proposable.get(name) for name in targets.names])
        terms, mentions = [], np.zeros((len(rows), 3, len(targets.names)), dtype=np.float16)
        for place, row in enumerate(rows):
            excerpt = read_excerpt(history[row], config)
            found = keywords.mentions(keywords.find(excerpt))
            terms.append(Terms.of(excerpt, BLOCKS))
            mentions[place] = found.tag, found.title, found.body
        return cls(targets, [history[row] for row in rows], terms, mentions, answers[rows])

    def __len__(self) -> int:
        return len(self.issues)

    def having(self, *parts: str) -> Array:
        """Whether each issue has text in any of those parts."""
        wanted = np.array([block.part in parts for block in BLOCKS])
        return np.array([wanted[terms.blocks].any() for terms in self.terms], dtype=bool)

    def only(self, rows: Array) -> Self:
        issues, terms = [self.issues[row] for row in rows], [self.terms[row] for row in rows]
        return type(self)(self.targets, issues, terms, self.mentions[rows], self.answers[rows])

    def named(self, rows: Array | slice, columns: Array) -> Mentions:
        return Mentions(*(self.mentions[rows, place][:, columns].astype(np.float32) for place in range(3)))


def issue_parts(issue: Issue, config: Config) -> Parts:
    return read_parts(issue.title, issue.body, config.playbook.project.environment_markers)


def read_excerpt(issue: Issue, config: Config) -> Excerpt:
    return Excerpt.of(issue_parts(issue, config))
