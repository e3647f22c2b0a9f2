"""Builds kinds.npz and english.npy in triage/bundled: python -m benchmarks.general_model CORPUS

CORPUS is a folder with pytorch-train.jsonl.gz and nlbse24/NAME-train.jsonl.gz.
"""

import argparse
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import classification_report

from triage.assessment import Kind
from triage.config import load_config
from triage.issue import Issue
from triage.model import Model
from triage.model.cues import CueReader
from triage.model.features import BLOCKS, Excerpt, Terms, key_of
from triage.model.featuriser import KIND_TARGETS, KINDS, KINDS_FILE, kind_features
from triage.model.language import LEXICON_FILE
from triage.model.scorer import Learned
from triage.model.storage import Array
from triage.model.training.examples import Answers, Examples
from triage.model.training.fitting import fit
from triage.read.facts import Facts
from triage.read.history import oldest_first, read_history
from triage.read.parts import Parts

# The labels of the corpus that show each kind. An issue takes the first kind that fits.
_KIND_LABELS = {
    Kind.DOCS: {"module: docs"},
    Kind.FEATURE: {"feature", "enhancement", "function request"},
    Kind.QUESTION: {"question"},
    Kind.BUG: {"bug", "needs reproduction", "module: crash", "module: regression", "module: correctness (silent)"},
    Kind.TASK: {"better-engineering", "tracker"},
}
_BUG_FORM = re.compile(r"\bbug\b", re.I)
_TITLE_ONLY_SHARE = 0.2  # of the weight that an issue with a body has, since nearly every new issue has one
_LEAST_ISSUES = 3  # that must use a word or term for it to be kept


def kind_of(issue: Issue, parts: Parts) -> Kind | None:
    """PyTorch has hardly any label for a bug, so there the bug form counts when no label says otherwise."""
    named = (kind for kind, labels in _KIND_LABELS.items() if labels.intersection(issue.labels))
    return next(named, Kind.BUG if _BUG_FORM.search(parts.form) else None)


def fit_kinds(issues: Sequence[tuple[Parts, Kind]], reader: CueReader) -> Learned:
    """Train the scorer on issues that come oldest first, and print how it did on the later ones."""
    # An issue with a form also counts without it: many repositories have none, and the form gave some of the answers.
    views = [(view, kind) for parts, kind in issues for view in dict.fromkeys([parts, replace(parts, form="")])]
    excerpts = [Excerpt.of(parts) for parts, _ in views]
    features = [
        kind_features(Terms.of(excerpt, BLOCKS), excerpt, reader.read(parts))
        for excerpt, (parts, _) in zip(excerpts, views, strict=True)
    ]
    given = np.array([[kind is each for each in KINDS] for _, kind in views])
    answers = Answers(given, np.ones_like(given), np.zeros_like(given), np.zeros_like(given))
    importance = np.array([1 if each.has_body else _TITLE_ONLY_SHARE for each in features], dtype=np.float32)
    fitted = fit(Examples(KIND_TARGETS, [], features, answers, importance / importance.mean()))
    assert fitted
    theirs, ours = (table.argmax(axis=1) for table in (given[fitted.later_rows], fitted.later_scores))
    print(classification_report(theirs, ours, target_names=KINDS, zero_division=0))
    return fitted.learned


def english_words(texts: Sequence[str]) -> Array:
    """The hashes of the words that several issues use."""
    words = (word for text in texts for word in set(re.findall(r"\w+", text.lower())))
    issues = Counter(word for word in words if word.isascii() and word.isalpha())
    return np.array(sorted(key_of(word) for word, count in issues.items() if count >= _LEAST_ISSUES), dtype=np.uint32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus, config = parser.parse_args().corpus, load_config()
    paths = [corpus / "pytorch-train.jsonl.gz", *sorted(corpus.glob("nlbse24/*-train.jsonl.gz"))]
    histories = [oldest_first(read_history([path])) for path in paths]
    # The histories are merged so that each one's newest issues come last.
    timed = [(place / len(history), issue) for history in histories for place, issue in enumerate(history)]
    issues = [(issue, Facts(issue, config.playbook).parts) for _, issue in sorted(timed, key=lambda pair: pair[0])]
    examples = [(parts, kind) for issue, parts in issues if (kind := kind_of(issue, parts))]
    Model(fit_kinds(examples, CueReader(config))).save(KINDS_FILE)
    np.save(LEXICON_FILE, english_words([f"{parts.title}. {parts.prose}" for _, parts in issues]))


if __name__ == "__main__":
    main()
