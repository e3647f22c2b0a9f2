"""The model on other projects, beside plain TF-IDF: python -m benchmarks.other_repositories CORPUS

CORPUS is a folder with rust.jsonl.gz (whose rows may have `duplicate_of`) and nlbse24/NAME-{train,test}.jsonl.gz.
Every configuration is the one that `triage init` writes. Tune with --cross-validate, which reads no -test file.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from benchmarks.figure import Figure
from triage.classify.local import LocalClassifier
from triage.config import Config, load_config
from triage.issue import Issue
from triage.learn import read_history, train
from triage.learn.examples import issue_parts
from triage.learn.history import oldest_first, read_export
from triage.learn.indexing import build_index
from triage.model import Model
from triage.read.facts import Facts
from triage.read.issues import read_records
from triage.scaffold.folder import write_configuration


def initialised(path: Path) -> tuple[list[Issue], Config]:
    export = read_export([path])
    with TemporaryDirectory() as folder:
        write_configuration(Path(folder), None, export.labels, export.issues)
        return oldest_first(export.issues), load_config(Path(folder))


def texts(issues: Sequence[Issue]) -> list[str]:
    return [f"{issue.title}\n{issue.body}" for issue in issues]


def plain_vectoriser() -> TfidfVectorizer:
    return TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2), min_df=2)


def best(model: Model, issues: Sequence[Issue], config: Config, names: Sequence[str]) -> list[str]:
    """For each issue, the best of those labels by the scores that `triage plan` prints."""
    classifier = LocalClassifier(config, model)
    scores = (classifier.assess(Facts(issue, config.playbook)).scores for issue in issues)
    return [max(names, key=lambda name: each.get(name, 0)) for each in scores]


def newest_areas(issues: list[Issue], config: Config) -> Figure:
    past, after = issues[: -len(issues) // 5], issues[-len(issues) // 5 :]
    model = train(past, config, index=False)
    past, after = ([issue for issue in part if any(map(config.is_area, issue.labels))] for part in (past, after))
    ours = mean(
        guess in issue.labels for guess, issue in zip(best(model, after, config, config.areas), after, strict=True)
    )
    areas = MultiLabelBinarizer()
    plain = make_pipeline(plain_vectoriser(), OneVsRestClassifier(LinearSVC(C=0.5, random_state=0)))
    plain.fit(texts(past), areas.fit_transform([list(filter(config.is_area, issue.labels)) for issue in past]))
    guesses = areas.classes_[plain.decision_function(texts(after)).argmax(axis=1)]
    theirs = mean(guess in issue.labels for guess, issue in zip(guesses, after, strict=True))
    name = f"Rust, best area on the {len(after):,} issues of the newest fifth that have one"
    return Figure(name, f"{ours:.3f}; TF-IDF {theirs:.3f}", "above TF-IDF", ours > theirs)


def duplicates(path: Path, issues: list[Issue], config: Config) -> Iterator[Figure]:
    originals = {row["number"]: row.get("duplicate_of") or 0 for _, row in read_records(path)}
    places = [place for place, issue in enumerate(issues) if 0 < originals[issue.number] < issue.number]
    model = Model(index=build_index(issues, config))
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(texts(issues))
    ours, theirs, flagged = [], [], []
    for place, cosines in zip(places, (vectors[places] @ vectors.T).toarray(), strict=True):
        issue, original = issues[place], originals[issues[place].number]
        related = model.related(issue_parts(issue, config), issue.number)
        ours.append(original in (each.number for each in related))
        theirs.append(original in (issues[other].number for other in np.argsort(-cosines[:place])[:5]))
        if likely := [
            each.number for each in related if each.similarity >= config.playbook.related.duplicate_similarity
        ]:
            flagged.append(original in likely)
    name = f"Rust, original among five related issues, for {len(places)} duplicates"
    yield Figure(name, f"{mean(ours):.3f}; TF-IDF cosine {mean(theirs):.3f}", "0.48", mean(ours) >= 0.48)
    found = f"{len(flagged)} of them, with the recorded original for {sum(flagged)}"
    yield Figure("Rust, likely duplicates named", found, "mostly right", 2 * sum(flagged) > len(flagged))


def kinds(folder: Path, cross_validate: bool) -> Figure:
    """One model a repository, and the mean of their macro F1, as in the competition."""
    ours, theirs = [], []
    for path in sorted(folder.glob("*-train.jsonl.gz")):
        issues, config = initialised(path)
        if cross_validate:
            folds = StratifiedKFold(10, shuffle=True, random_state=0).split(issues, [each.labels[0] for each in issues])
            splits = [tuple([issues[row] for row in rows] for rows in fold) for fold in folds]
        else:
            splits = [(issues, read_history([path.with_name(path.name.replace("-train.", "-test."))]))]
        truth, guesses, plain_guesses = [], [], []
        for past, after in splits:
            model = train(past, config, index=False)
            plain = make_pipeline(plain_vectoriser(), LogisticRegression(C=10, max_iter=1000))
            truth += (issue.labels[0] for issue in after)
            guesses += best(model, after, config, config.playbook.labels.types)
            plain_guesses += list(plain.fit(texts(past), [issue.labels[0] for issue in past]).predict(texts(after)))
        ours.append(f1_score(truth, guesses, average="macro"))
        theirs.append(f1_score(truth, plain_guesses, average="macro"))
    name = f"NLBSE'24, macro F1 {'by cross-validation' if cross_validate else 'on the test files'}"
    return Figure(name, f"{mean(ours):.3f}; TF-IDF {mean(theirs):.3f}", "0.80", mean(ours) >= 0.8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--cross-validate", action="store_true")
    arguments = parser.parse_args()
    print(kinds(arguments.corpus / "nlbse24", arguments.cross_validate), flush=True)
    rust = arguments.corpus / "rust.jsonl.gz"
    issues, config = initialised(rust)
    print(newest_areas(issues, config), *duplicates(rust, issues, config), sep="\n")


if __name__ == "__main__":
    main()
