"""The real local classifier and a language model choose labels together."""

from dataclasses import replace

import pytest

from tests.classify.llm.support import classifier, triage
from tests.fakes.openai_server import FakeOpenAI, answer, claim
from tests.learn.histories import configure, history, trained
from triage.classify.local import LocalClassifier
from triage.config import load_config
from triage.issue import Issue
from triage.learn import train
from triage.model import Model
from triage.model.opinion import OwnCurves, bundled_curve
from triage.read.facts import Facts

VAGUE = Issue(999, "It stops after a while", "Nothing else happens then.")
OF_THE_PARSER = Issue(999, "Broken lexer with a bracket", "The grammar loses a token.")


def plan(model, issue=VAGUE, *, names=(), kind="bug", combine=True):
    labels = [claim(name, confidence, issue.title) for name, confidence in dict(names).items()]
    reply = answer(kind=claim(kind, 99, issue.title), labels=labels)
    return triage(issue, reply, LocalClassifier(model.config, model), config=model.config, combine=combine).plan


def untrained(**tables):
    return Model(config=configure(**tables))


@pytest.mark.parametrize("combine", [True, False], ids=["auto", "llm"])
@pytest.mark.parametrize(("target", "is_added"), [(0.7, True), (0.9, False)])
def test_the_target_precision_decides_between_adding_and_suggesting(target, is_added, combine):
    found = plan(untrained(certainty={"target_precision": target}), names={"area/network": 85}, combine=combine)

    assert "area/network" in (found.add_labels if is_added else found.suggest_labels)
    assert ("area/network" in found.add_labels) is is_added


@pytest.mark.parametrize("measured", ["another", "fake"])
def test_a_label_is_explained_by_its_score_only_if_this_model_was_measured(measured):
    model = replace(trained(), curves=OwnCurves.of({measured: bundled_curve()}))

    found = plan(model, names={"area/network": 95, "area/storage": 55})

    for name, reasons in {"area/network": found.reasons, "area/storage": found.suggestion_reasons}.items():
        (reason,) = (each for each in reasons if name in each.labels)
        in_figures, in_words = f"`{name}` is {found.scores[name]:.0%} likely.", f"The language model named `{name}`."
        assert (reason.text, reason.evidence) == (in_figures if measured == "fake" else in_words, VAGUE.title)


def test_a_score_rises_with_the_confidence_and_naming_never_lowers_it():
    plans = [plan(trained(), OF_THE_PARSER, names={"area/parser": each}) for each in (0, 5, 50, 100)]
    scores = [each.scores["area/parser"] for each in plans]

    assert scores == sorted(scores) and scores[0] < scores[-1] < 0.99


def test_a_label_that_a_long_history_has_done_without_is_not_added():
    model = train(history(900), configure("area/unused"), index=False)

    found = plan(model, names={"area/unused": 100, "area/network": 100})

    assert ("area/unused" in found.add_labels, "area/network" in found.add_labels) == (False, True)


def test_the_model_is_told_how_much_each_label_is_used():
    model = train(history(900), configure("area/unused"), index=False)

    with FakeOpenAI() as server:
        local = LocalClassifier(model.config, model)
        classifier(server, local, config=model.config).assess(Facts(VAGUE, model.config.playbook))

    prefix = server.requests[0]["messages"][0]["content"]
    assert "unused = Not in use" in prefix and "parser = (on 3" in prefix


def test_a_label_that_maintainers_have_given_up_is_not_added():
    later = (replace(each, labels=each.labels[:1]) for each in history(300, first=301))

    found = plan(train([*history(), *later], configure(), index=False), names={"bug": 100})

    assert "bug" not in found.add_labels


def test_the_users_own_cues_hold_against_the_model_and_bundled_ones_do_not(tmp_path):
    cues = (f'"{name}" = [{{ match = "spectrum", weight = 0.9 }}]' for name in ("module: fft", "enhancement"))
    (tmp_path / "playbook.toml").write_text('extends = "pytorch"\n[evidence.labels]\n' + "\n".join(cues))
    issue = Issue(7, "Please support the spectrum on MPS", "It would be useful.")

    found = plan(Model(config=load_config(tmp_path)), issue, names={"module: cuda": 99, "feature": 99}, kind="feature")

    assert {"module: fft", "enhancement", "module: cuda"} <= set(found.add_labels)
    assert {"feature", "module: mps"}.isdisjoint(found.add_labels)


def test_a_type_that_is_not_in_use_is_not_asked_for():
    model = train([replace(each, labels=each.labels[:1]) for each in history(900)], configure(), index=False)

    with FakeOpenAI() as server:
        local = LocalClassifier(model.config, model)
        classifier(server, local, config=model.config).assess(Facts(VAGUE, model.config.playbook))

    assert model.config.types and "At most one type" not in server.requests[0]["messages"][0]["content"]
