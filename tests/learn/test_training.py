import subprocess
import sys
from dataclasses import replace
from statistics import mean

import pytest

from tests.learn.histories import TOPICS, configure, history, predict, trained
from triage.issue import History, Issue
from triage.learn import train


def best_area(model, issue):
    scores = predict(model, issue.title, issue.body).scores
    return max((scores[name], name) for name in TOPICS)


def test_it_learns_areas_and_kinds():
    assert all(best_area(trained(), issue)[1] in issue.labels for issue in history(50, first=1000))
    assert predict(trained(), "Please add a journal").kinds["feature"] > 0.8


def test_scores_are_as_high_as_they_are_right():
    model = train(history(900, noise=0.45), configure(), index=False)
    guesses = [(*best_area(model, issue), issue) for issue in history(500, first=1000, noise=0.45)]
    right = mean(name in issue.labels for _, name, issue in guesses)
    # The calibration sees single models, and their mean is a little better: it errs on the cautious side.
    assert right - 0.1 < mean(score for score, _, _ in guesses) < right + 0.02
    assert model.cutoff("area/parser", 0.9) > trained().cutoff("area/parser", 0.9)


def test_it_learns_queues_and_the_general_one():
    config = configure("team/net", queues={"redirects": ["team/net"]})
    issues = [replace(each, labels=("team/net",)) if "area/network" in each.labels else each for each in history()]
    model = train(issues, config, index=False)
    theirs, ours = predict(model, "Broken proxy socket"), predict(model, "Broken lexer comma")
    assert min(theirs.scores["team/net"], 1 - theirs.general, ours.general) > 0.9


def test_the_same_issues_in_any_order_give_the_same_bytes(tmp_path):
    trained().save(tmp_path / "one")
    train(history()[::-1], configure(), index=True).save(tmp_path / "other")
    assert (tmp_path / "one").read_bytes() == (tmp_path / "other").read_bytes()


def taught(labels, **events):
    """The score of storage for a new word, after further issues that use it."""
    events = History(**{key: frozenset(names) for key, names in events.items()})
    extra = [Issue(400 + number, "Broken disk quota", labels=labels, history=events) for number in range(40)]
    return predict(train([*history(), *extra], configure(), index=False), "Broken disk quota").scores["area/storage"]


def test_it_learns_from_corrections_and_not_from_its_own_guesses():
    untaught = predict(trained(), "Broken disk quota").scores["area/storage"]
    assert taught(("area/storage",), our_labels={"area/storage"}) == untaught > 0.5
    assert taught((), removed_labels={"area/storage"}) < 0.2


@pytest.mark.parametrize(
    "issues",
    [
        [],
        history(10),
        [replace(each, labels=()) for each in history()],
        [Issue(n, "", labels=("bug",)) for n in range(60)],
    ],
)
def test_with_nothing_to_learn_it_falls_back_on_descriptions(issues):
    model = train(issues, configure(), index=True)
    assert model.learned is None
    assert best_area(model, Issue(1, "The parser stops"))[1] == "area/parser"


def test_a_label_on_every_issue_is_always_likely():
    model = train([replace(each, labels=("bug",)) for each in history(60)], configure(), index=False)
    assert predict(model, "Anything").scores["bug"] > 0.8


def test_without_scikit_learn_it_says_what_to_install():
    code = "import sys; sys.modules['sklearn'] = None; import triage.learn; triage.learn.train([], None, index=False)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert "TriageError: Learning needs scikit-learn. Install" in done.stderr
