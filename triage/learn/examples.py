"""The labelled issues of a history, read once for every model that is trained on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from triage.classify.evidence import EvidenceReader
from triage.classify.failing_tests import weigh_tests, with_operators
from triage.classify.hints import Hint, label_hints
from triage.config import Config
from triage.issue import Issue
from triage.learn.answers import Answers
from triage.learn.history import oldest_first
from triage.model.features import BLOCKS, Excerpt, Terms
from triage.model.keywords import Keywords, Mentions
from triage.model.storage import Array
from triage.model.targets import Targets
from triage.read.facts import Facts
from triage.read.parts import Parts, read_parts


@dataclass(frozen=True)
class Examples:
    """The issues that a person has labelled, oldest first, with what the model reads of each."""

    targets: Targets
    issues: list[Issue]
    terms: list[Terms]
    mentions: Array  # issues x (claimed, title, body) x targets
    hints: list[list[Hint]]  # what the cues say about each issue's labels
    signals: list[dict[str, float]]  # and about its signals
    answers: Answers

    @classmethod
    def of(cls, history: Sequence[Issue], config: Config) -> Self:
        targets, history = Targets.of(config), oldest_first(history)
        answers = Answers.of(history, config, targets)
        rows = np.flatnonzero(answers.known.any(axis=1))
        keywords = Keywords.of(config, targets.names)
        terms, mentions = [], np.zeros((len(rows), 3, len(targets.names)), dtype=np.float16)
        reader, hints, signals = EvidenceReader(config), [], []
        for place, row in enumerate(rows):
            facts = Facts(Issue(history[row].number, history[row].title, history[row].body), config.playbook)
            reading = reader.read(with_operators(facts))
            weigh_tests(facts, config, reading)
            hints.append(label_hints(reading.labels, reading.signals, config))
            signals.append({str(name): weight.value for name, weight in reading.signals.items() if weight.value})
            excerpt = Excerpt.of(facts.parts)
            found = keywords.mentions(keywords.find(excerpt))
            terms.append(Terms.of(excerpt, BLOCKS))
            mentions[place] = found.claimed, found.title, found.body
        return cls(targets, [history[row] for row in rows], terms, mentions, hints, signals, answers[rows])

    def __len__(self) -> int:
        return len(self.issues)

    def having(self, *parts: str) -> Array:
        """Whether each issue has text in any of those parts."""
        wanted = np.array([block.part in parts for block in BLOCKS])
        return np.array([wanted[terms.blocks].any() for terms in self.terms], dtype=bool)

    def only(self, rows: Array) -> Self:
        issues, terms = [self.issues[row] for row in rows], [self.terms[row] for row in rows]
        hints, signals = [self.hints[row] for row in rows], [self.signals[row] for row in rows]
        return type(self)(self.targets, issues, terms, self.mentions[rows], hints, signals, self.answers[rows])

    def named(self, rows: Array | slice, columns: Array) -> Mentions:
        """How strongly those issues name those targets."""
        return Mentions(*(self.mentions[rows, place][:, columns].astype(np.float32) for place in range(3)))


def issue_parts(issue: Issue, config: Config) -> Parts:
    return read_parts(issue.title, issue.body, config.playbook.project.environment_markers)


def read_excerpt(issue: Issue, config: Config) -> Excerpt:
    return Excerpt.of(issue_parts(issue, config))
