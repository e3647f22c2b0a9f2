"""The model on other projects, beside plain TF-IDF: python -m benchmarks.other_repositories CORPUS

CORPUS is a folder with rust.jsonl.gz and nlbse24/NAME-{train,test}.jsonl.gz.
Every configuration is the one that `triage init` writes.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from benchmarks.figure import Figure
from triage.classify.local import LocalClassifier
from triage.config import Config, load_config
from triage.issue import Issue
from triage.learn import train
from triage.model import Model
from triage.model.encoder import Encoder, encode_all, load_encoder
from triage.model.features import Excerpt
from triage.read.facts import Facts
from triage.read.history import as_arrived, oldest_first, read_export, read_history
from triage.scaffold.folder import Automation, write_configuration


def initialised(path: Path) -> tuple[list[Issue], Config]:
    export = read_export([path])
    with TemporaryDirectory() as folder:
        write_configuration(Path(folder), export, Automation())
        return oldest_first(export.issues), load_config(Path(folder))


def texts(issues: Sequence[Issue]) -> list[str]:
    return [f"{issue.title}\n{issue.body}" for issue in issues]


def plain_vectoriser() -> TfidfVectorizer:
    return TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2), min_df=2)


def best(model: Model, issues: Sequence[Issue], config: Config, names: Sequence[str]) -> list[str]:
    """For each issue, the best of those labels by the scores that `triage plan` prints."""
    classifier = LocalClassifier(config, model)
    scores = (classifier.assess(Facts(as_arrived(issue), config.playbook)).scores for issue in issues)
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


def encoder_knowing(issues: Sequence[Issue], config: Config) -> Encoder | None:
    """The configuration's encoder, which has encoded those issues once for all the models that follow."""
    encoder = load_encoder(config, sys.exit)
    excerpts = [Excerpt.of(Facts(issue, config.playbook).parts) for issue in issues]
    return encoder and encoder.reusing(encode_all(excerpts, encoder))


def small_histories(issues: list[Issue], config: Config) -> Iterator[Figure]:
    """The best area for the 600 issues that follow a short stretch of the history, with the encoder and without."""
    with_area = [issue for issue in issues if any(map(config.is_area, issue.labels))]
    middle = len(with_area) // 2
    after = with_area[middle : middle + 600]
    encoder = encoder_knowing(with_area[middle - 300 : middle + 600], config)
    for count in (0, 100, 300):
        past = with_area[middle - count : middle]
        models = (train(past, config, index=False, encoder=each) for each in (encoder, None))
        guesses = (best(model, after, config, config.areas) for model in models)
        ours, by_words = (
            mean(guess in issue.labels for guess, issue in zip(each, after, strict=True)) for each in guesses
        )
        name = f"Rust, best area after {count} labelled issues"
        yield Figure(name, f"{ours:.3f}; without the encoder {by_words:.3f}", "higher", ours > by_words)


def kinds(folder: Path) -> Figure:
    """One model a repository, and the mean of their macro F1, as in the competition."""
    ours, theirs = [], []
    for path in sorted(folder.glob("*-train.jsonl.gz")):
        issues, config = initialised(path)
        after = read_history([path.with_name(path.name.replace("-train.", "-test."))])
        model = train(issues, config, index=False, encoder=load_encoder(config, sys.exit))
        plain = make_pipeline(plain_vectoriser(), LogisticRegression(C=10, max_iter=1000))
        plain.fit(texts(issues), [issue.labels[0] for issue in issues])
        truth = [issue.labels[0] for issue in after]
        ours.append(f1_score(truth, best(model, after, config, config.playbook.labels.types), average="macro"))
        theirs.append(f1_score(truth, plain.predict(texts(after)), average="macro"))
    name = "NLBSE'24, macro F1 on the test files"
    return Figure(name, f"{mean(ours):.3f}; TF-IDF {mean(theirs):.3f}", "0.81", mean(ours) >= 0.81)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    arguments = parser.parse_args()
    print(kinds(arguments.corpus / "nlbse24"), flush=True)
    rust = arguments.corpus / "rust.jsonl.gz"
    issues, config = initialised(rust)
    print(newest_areas(issues, config), flush=True)
    print(*small_histories(issues, config), sep="\n")


if __name__ == "__main__":
    main()
