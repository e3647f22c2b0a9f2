"""Gravity and the need for a reproduction, learned from a made-up project's history."""

import random
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from tests.learn.histories import LABELS, assess, configure, history, write
from triage.classify.local import LocalClassifier
from triage.issue import History, Issue, Related
from triage.learn import learn, train
from triage.model import load_model
from triage.pipeline import Pipeline
from triage.read.facts import Facts
from triage.read.history import as_arrived

NAMES = LABELS | {"grave": ["P0", "data loss"], "needs_reproduction": ["needs repro"], "forbidden": ["P0"]}
CONFIG = configure(labels=NAMES)
MARKS = {"P0": "outage", "data loss": "erased", "needs repro": "mysterious"}


def marked_history(count=400, first=1):
    """A tenth of the issues have each mark in their title, and people gave most of those its label."""
    chance, issues = random.Random(first), []
    for issue in history(count, first):
        for label, word in MARKS.items():
            if chance.random() < 0.1:
                labels = (*issue.labels, label) if chance.random() < 0.85 else issue.labels
                issue = replace(issue, title=f"{issue.title} {word}", labels=labels)
        issues.append(issue)
    return issues


@cache
def model():
    return train(marked_history(), CONFIG, index=False)


def plan(title, config=CONFIG):
    classifier = LocalClassifier(config, model().for_config(config))
    return Pipeline(config, classifier).plan(Issue(999, title, "large second socket")).plan


@pytest.mark.parametrize("word", ["outage", "erased"])
def test_5a_an_issue_like_the_grave_ones_is_flagged_but_gets_no_priority(word):
    grave, ordinary = plan(f"Broken socket proxy {word}"), plan("Broken socket proxy")
    assert "triage review" in grave.add_labels and "P0" not in grave.add_labels
    assert "triage review" not in ordinary.add_labels
    assert ordinary.gravity < 0.15 and grave.gravity > 0.5


def test_5a_gravitys_evidence_is_a_similar_grave_issue_or_nothing():
    def evidence(*precedents):
        facts = Facts(Issue(999, "Broken socket proxy outage"), CONFIG.playbook)
        return LocalClassifier(CONFIG, model()).assess(facts, precedents).gravity.evidence

    ordinary, remote, grave = (
        Related(1, 0.9, labels=("bug",)),
        Related(2, 0.1, labels=("P0",)),
        Related(3, 0.5, labels=("P0",)),
    )
    assert evidence(ordinary, remote) == ""
    assert evidence(ordinary, remote, grave) == "#3 is similar, and was labelled P0"


@pytest.mark.parametrize("tables", [{"certainty": {"grave": 1.0}}, {"off": ["escalation"]}])
def test_5a_the_settings_decide_what_is_flagged(tables):
    assert "triage review" not in plan("Broken socket proxy outage", configure(labels=NAMES, **tables)).add_labels


def test_gravity_is_calibrated_on_new_issues():
    issues, learned = marked_history(first=5000), train(marked_history(1500), CONFIG, index=False)
    classifier = LocalClassifier(CONFIG, learned)
    scores = np.array(
        [classifier.assess(Facts(as_arrived(each), CONFIG.playbook)).gravity.confidence for each in issues]
    )
    is_grave = np.array([not {"P0", "data loss"}.isdisjoint(issue.labels) for issue in issues])
    for side in (scores > 0.3, scores <= 0.3):
        assert scores[side].mean() == pytest.approx(is_grave[side].mean(), abs=0.1)


def test_1_55_history_teaches_which_reports_need_a_reproduction_and_a_script_answers_it():
    def lack(title, body="It happens on the server."):
        facts = Facts(Issue(1, title, body), CONFIG.playbook)
        return LocalClassifier(CONFIG, model()).assess(facts).lacks_reproduction.confidence

    title, enough = "Broken socket proxy mysterious", CONFIG.playbook.certainty.request
    assert lack("Broken socket proxy") < enough <= lack(title)
    assert lack(title, "```python\nconnect('proxy')\n```") < enough


def test_labels_that_the_text_says_nothing_about_teach_nothing():
    chance = random.Random(0)
    issues = [replace(each, labels=(*each.labels, "P0")) if chance.random() < 0.3 else each for each in history(400)]
    assert assess(train(issues, CONFIG, index=False), "Broken socket").gravity is None


def test_a_few_grave_issues_teach_nothing():
    assert assess(train(marked_history(60), CONFIG, index=False), "Broken socket outage").gravity is None


def test_the_bots_own_labels_teach_nothing():
    def by_the_bot(issue):
        ours = History(our_labels=frozenset({"data loss"}.intersection(issue.labels)))
        return replace(issue, labels=tuple(set(issue.labels) - {"data loss"}), history=ours)

    taught = train(list(map(by_the_bot, marked_history())), CONFIG, index=False)
    assert assess(taught, "Broken socket erased").gravity.confidence < 0.3


def test_learn_stores_it_and_says_so(tmp_path):
    report = learn([write(tmp_path / "history.jsonl", marked_history())], CONFIG, tmp_path / "model.npz")
    stored = load_model(tmp_path / "model.npz").for_config(CONFIG)
    assert assess(stored, "Broken socket outage").gravity == assess(model(), "Broken socket outage").gravity
    assert "Learned which issues people find grave." in report.lines()
    assert assess(stored.for_config(configure()), "Broken socket outage").gravity is None
