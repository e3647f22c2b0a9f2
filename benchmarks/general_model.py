"""Builds triage/bundled/general.npz: python -m benchmarks.general_model CORPUS

CORPUS is a folder with pytorch-train.jsonl.gz and nlbse24/NAME-train.jsonl.gz. The words' weights are fitted first.
Their verdicts on held-out folds then show how far to trust them beside the cues, and give the figures that are printed.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report
from sklearn.model_selection import GroupKFold, cross_val_predict

from triage.assessment import Kind
from triage.classify.evidence import EvidenceReader
from triage.classify.general_model import (
    GENERAL_MODEL_FILE,
    KINDS,
    GeneralModel,
    cue_strengths,
    kind_inputs,
    term_vector,
)
from triage.config import load_config
from triage.issue import Issue
from triage.learn.history import read_history
from triage.model.storage import Array
from triage.model.words import key_of
from triage.read.facts import Facts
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
_TITLE_ONLY_SHARE = 0.2  # of the weight that an issue with a body has when the cues' weights are fitted
_LEAST_ISSUES = 3  # that must use a word or term for it to be kept
_FREQUENT = 10  # issues; a word that so many use, and never after "it" or "to", is no verb
_BEFORE_VERBS = frozenset({"i", "we", "it", "they", "which", "to", "can", "will", "should"})
_BEFORE_NOUNS = frozenset({"the", "a", "an", "my", "of", "for", "with", "some", "two", "these", "in", "on"})


def kind_of(issue: Issue, parts: Parts) -> Kind | None:
    """PyTorch has hardly any label for a bug, so there the bug form counts when no label says otherwise."""
    named = (kind for kind, labels in _KIND_LABELS.items() if labels.intersection(issue.labels))
    return next(named, Kind.BUG if _BUG_FORM.search(parts.form) else None)


def fit_kinds(examples: Sequence[tuple[Parts, Kind]], reader: EvidenceReader) -> tuple[Array, Array, Array]:
    """The terms, their weights, and the weights of `kind_inputs`."""
    # An issue with a form also counts without it: many repositories have none, and the form gave some of the answers.
    views = [(number, parts) for number, (parts, _) in enumerate(examples)]
    views += [(number, replace(parts, form="")) for number, parts in views if parts.form]
    numbers, issues = zip(*views, strict=True)
    answers = np.array([KINDS.index(examples[number][1]) for number in numbers])
    terms, matrix = _term_matrix(issues)
    words = LogisticRegression(C=10, fit_intercept=False, max_iter=300)
    folds = GroupKFold(5, shuffle=True, random_state=0)
    margins = cross_val_predict(words, matrix, answers, groups=numbers, cv=folds, method="decision_function")
    inputs = kind_inputs(margins, np.array([cue_strengths(reader.read(parts).signals) for parts in issues]))
    # Most issues of the corpus have a title only, whereas nearly every new issue has a body.
    input_weights = _fit_inputs(inputs, answers, np.array([1 if each.prose else _TITLE_ONLY_SHARE for each in issues]))
    guesses = (inputs * input_weights).sum(axis=1).argmax(axis=1)
    print(classification_report(answers[: len(examples)], guesses[: len(examples)], target_names=KINDS))
    return terms, words.fit(matrix, answers).coef_.T.astype(np.float16), input_weights


def word_lists(texts: Sequence[str]) -> Iterator[Array]:
    """The hashes of English words, of nouns and of verbs."""
    issues, as_noun, as_verb = Counter[str](), Counter[str](), Counter[str]()
    for text in texts:
        words = re.findall(r"\w+|\S", text.lower())
        issues.update(set(filter(str.isascii, filter(str.isalpha, words))))
        as_noun.update(word for before, word in pairwise(words) if before in _BEFORE_NOUNS)
        as_verb.update(word for before, word in pairwise(words) if before in _BEFORE_VERBS)
    english = [word for word, count in issues.items() if count >= _LEAST_ISSUES]
    nouns = [word for word in english if as_noun[word] + (issues[word] >= _FREQUENT) > 3 * as_verb[word]]
    verbs = [word for word in english if as_verb[word] >= max(_LEAST_ISSUES, 3 * as_noun[word])]
    for chosen in (english, nouns, verbs):
        yield np.array(sorted(map(key_of, chosen)), dtype=np.uint32)


def _term_matrix(issues: Sequence[Parts]) -> tuple[Array, csr_matrix]:
    keys, values = zip(*map(term_vector, issues), strict=True)
    rows = np.repeat(np.arange(len(issues)), list(map(len, keys)))
    terms, columns = np.unique(np.concatenate(keys), return_inverse=True)
    matrix = csr_matrix((np.concatenate(values), (rows, columns)))
    common = matrix.getnnz(axis=0) >= _LEAST_ISSUES
    return terms[common], matrix[:, common]


def _fit_inputs(inputs: Array, answers: Array, shares: Array) -> Array:
    """Logistic regression in which each kind sees only its own inputs, so a cue for a kind can only raise it."""
    shape = inputs.shape[1:]

    def loss(weights: Array) -> float:
        chances = log_softmax((inputs * weights.reshape(shape)).sum(axis=1), axis=1)
        return -float(np.average(chances[np.arange(len(answers)), answers], weights=shares))

    weights: Array = minimize(loss, np.ones(inputs[0].size)).x.reshape(shape)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus, config = parser.parse_args().corpus, load_config()
    paths = [corpus / "pytorch-train.jsonl.gz", *sorted(corpus.glob("nlbse24/*-train.jsonl.gz"))]
    issues = [(issue, Facts(issue, config.playbook).parts) for path in paths for issue in read_history([path])]
    examples = [(parts, kind) for issue, parts in issues if (kind := kind_of(issue, parts))]
    texts = [f"{parts.title}. {parts.prose}" for _, parts in issues]
    model = GeneralModel(*fit_kinds(examples, EvidenceReader(config)), *word_lists(texts))
    np.savez(GENERAL_MODEL_FILE, allow_pickle=False, **asdict(model))


if __name__ == "__main__":
    main()
