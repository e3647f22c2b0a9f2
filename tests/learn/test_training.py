import random
import subprocess
import sys
from dataclasses import replace
from statistics import mean

import pytest

from tests.learn.histories import TOPICS, chances, configure, history, plan, trained
from triage.issue import History, Issue
from triage.learn import train
from triage.model.featuriser import Featuriser
from triage.model.targets import GENERAL, kind_target
from triage.model.training.run import Training
from triage.read.facts import Facts


def best_area(scores):
    return max((scores[name], name) for name in TOPICS)


def test_it_learns_areas_and_kinds():
    for issue in history(50, first=1000):
        assert best_area(chances(trained(), issue.title, issue.body))[1] in issue.labels
    assert chances(trained(), "Please add a journal")[kind_target("feature")] > 0.8


def test_scores_are_as_high_as_they_are_right():
    """The noise in one history of this size moves the scores by some 0.03, so the mean of three is judged."""
    models = [train(history(900, first, noise=0.45), configure(), index=False) for first in (1, 2000, 4000)]
    config, later = configure(), history(300, first=9000, noise=0.45)
    featuriser = Featuriser(config)
    described = [(featuriser.describe([Facts(issue, config.playbook)])[0].features, issue) for issue in later]
    guesses = [
        (*best_area(each.scorer.score([features])[0]), issue) for each in models for features, issue in described
    ]
    right = mean(name in issue.labels for _, name, issue in guesses)
    assert mean(score for score, _, _ in guesses) == pytest.approx(right, abs=0.06)


def test_a_label_whose_record_is_below_the_target_is_suggested_and_not_added():
    issues = history(900, noise=0.6)  # the best guess at an area is right six times in ten
    unsure = plan(train(issues, configure(), index=False), "Broken socket proxy")
    assert "area/network" not in unsure.add_labels and "area/network" in unsure.suggest_labels
    lenient = train(issues, configure(certainty={"target_precision": 0.4}), index=False)
    assert "area/network" in plan(lenient, "Broken socket proxy").add_labels


def test_the_record_is_that_of_later_issues():
    """Each word marks an area. Where a word comes in one burst, only hindsight could tell its area."""
    areas, words = list(TOPICS), [f"{first}{second}thing" for first in "abcdefghij" for second in "abcdefghij"]
    issues = [Issue(n, f"Broken {words[n // 6]}", labels=(areas[n // 6 % 3],)) for n in range(600)]
    scattered = [replace(each, number=n) for n, each in enumerate(random.Random(0).sample(issues, 600))]
    in_bursts, over_time = (Training.of(each, configure(), False, None, print) for each in (issues, scattered))
    assert in_bursts.figures["area"][0] < 0.5 < 0.85 < over_time.figures["area"][0]


def test_opening_labels_are_an_input_and_never_an_answer():
    def from_a_form(issue):
        """The form's label says which area maintainers will choose, and the text says nothing."""
        form = "via app" if "area/network" in issue.labels else "via web"
        return replace(issue, title="Broken", body="", labels=(*issue.labels, form), opening_labels=(form,))

    model = train(list(map(from_a_form, history())), configure("via app", "via web"), index=False)
    assert "area/network" in plan(model, "Broken", labels=("via app",)).add_labels
    assert "area/network" not in plan(model, "Broken", labels=("via web",)).add_labels
    assert model.scorer.taught.keys().isdisjoint({"via app", "via web"})


def test_an_area_that_no_text_foretells_gets_no_high_score_for_being_the_only_one():
    chance = random.Random(0)
    issues = [replace(each, labels=("area/wish",) * (chance.random() < 0.1), closed=True) for each in history(600)]
    assert chances(train(issues, configure("area/wish"), index=False), "Broken socket")["area/wish"] < 0.2


def test_corrections_of_the_bot_do_not_make_its_record_look_bad():
    """Once the bot runs, people leave its right labels alone, so only its mistakes would be counted."""

    def handled(issue):
        guess, is_right = issue.labels[0], issue.number % 10
        if is_right:
            return replace(issue, labels=("bug",), history=History(our_labels=frozenset({guess, "bot-triaged"})))
        other = next(name for name in TOPICS if name != guess)
        events = History(our_labels=frozenset({"bot-triaged"}), removed_labels=frozenset({guess}))
        return replace(issue, labels=(other, "bug"), history=events)

    model = train([*history(), *map(handled, history(first=400))], configure(), index=False)
    assert "area/network" in plan(model, "Broken socket proxy").add_labels


def test_it_learns_queues_and_the_general_one():
    config = configure("team/net", queues={"redirects": ["team/net"]})
    issues = [replace(each, labels=("team/net",)) if "area/network" in each.labels else each for each in history()]
    model = train(issues, config, index=False)
    theirs, ours = chances(model, "Broken proxy socket"), chances(model, "Broken lexer comma")
    assert min(theirs["team/net"], 1 - theirs[GENERAL], ours[GENERAL]) > 0.9


def test_the_same_issues_in_any_order_give_the_same_bytes(tmp_path):
    trained().save(tmp_path / "one")
    train(history()[::-1], configure(), index=True).save(tmp_path / "other")
    assert (tmp_path / "one").read_bytes() == (tmp_path / "other").read_bytes()


def taught(labels, **events):
    """The score of storage for a new word, after further issues that use it."""
    events = History(**{key: frozenset(names) for key, names in events.items()})
    extra = [Issue(400 + number, "Broken disk quota", labels=labels, history=events) for number in range(40)]
    return chances(train([*history(), *extra], configure(), index=False), "Broken disk quota")["area/storage"]


def test_it_learns_from_corrections_and_not_from_its_own_guesses():
    untaught = chances(trained(), "Broken disk quota")["area/storage"]
    assert taught(("area/storage",), our_labels={"area/storage"}) == untaught > 0.5
    assert taught(("area/storage",), automated_labels={"area/storage"}) == untaught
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
    assert best_area(chances(model, "The parser stops"))[1] == "area/parser"


def test_a_label_on_every_issue_is_always_likely():
    model = train([replace(each, labels=("bug",)) for each in history(60)], configure(), index=False)
    assert chances(model, "Anything")["bug"] > 0.8


def test_without_scikit_learn_it_says_what_to_install():
    code = "import sys; sys.modules['sklearn'] = None; import triage.learn; triage.learn.train([], None, index=False)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert "TriageError: Learning needs scikit-learn. In a clone" in done.stderr
