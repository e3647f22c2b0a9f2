"""`learn` fits a language model's own curve."""

import re
from dataclasses import replace

import numpy as np
import pytest

from tests.fakes.openai_server import FakeOpenAI, answer, claim, completion, error
from tests.learn.histories import TOPICS, configure, history, write
from triage.assemble import ClassifierSettings, assemble
from triage.issue import Issue
from triage.learn import learn
from triage.model import ModelError, load_model

VAGUE = Issue(999, "It stops after a while", "Nothing else happens then.")


def title_in(request):
    return request["messages"][-1]["content"].splitlines()[1]


def naming(area, title):
    return answer(labels=[claim(area, 97, title)])


def overconfident(request):
    return naming("area/network", title_in(request))


def careful(request):
    title = title_in(request)
    return naming(next((name for name in TOPICS if set(TOPICS[name]) & set(title.split())), "area/network"), title)


class Project:
    def __init__(self, folder):
        self.folder, self.path, self.warnings = folder, folder / "model.npz", []

    def settings(self, server, model="small"):
        return ClassifierSettings(base_url=server.url, model=model, model_path=self.path)

    def learn(self, settings=None, issues=None, **options):
        file = write(self.folder / "history.jsonl", issues or history(110))
        report = learn([file], configure(), self.path, settings=settings, warn=self.warnings.append, **options)
        return " ".join(report.lines())

    def plan(self, settings, issue=VAGUE):
        return assemble(configure(), settings, None, pytest.fail).plan(issue).plan

    @property
    def measured(self):
        return list(load_model(self.path).own_curves)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_an_overconfident_models_labels_stop_being_added(project):
    with FakeOpenAI(overconfident) as server:
        settings = project.settings(server)
        said = project.learn(settings, history(300))
        asked = sorted(int(title_in(request).split()[-1]) for request in server.requests)
        own, bundled = project.plan(settings), project.plan(project.settings(server, "another"))
        plain = project.plan(settings, Issue(999, "Broken lexer with a bracket", "The grammar loses a token."))

    assert asked == list(range(101, 301)) and project.warnings == []
    assert "200 requests, 200,000 input tokens and 20,000 output tokens: $" in said
    assert "area/network" in bundled.add_labels and "area/network" not in own.add_labels
    assert [name for name in plain.add_labels if name in TOPICS] == ["area/parser"]


def test_a_careful_models_labels_are_added_with_a_percentage(project):
    with FakeOpenAI(careful) as server:
        project.learn(project.settings(server))
        plan = project.plan(project.settings(server))

    assert any(re.fullmatch(r"`area/network` is \d\d% likely\.", reason.text) for reason in plan.reasons)


def test_the_local_scores_come_from_a_model_that_has_not_seen_the_issues(project):
    later = [replace(each, title=f"Broken zebra {each.number}", labels=("area/storage",)) for each in history(200, 61)]
    with FakeOpenAI(careful) as server:
        project.learn(project.settings(server), [*history(60), *(replace(each, body="") for each in later)])

    assert not any(re.search(r"area/storage (9\d|100)%", each["messages"][-1]["content"]) for each in server.requests)


def test_each_model_is_paid_for_once(project):
    with FakeOpenAI(careful) as server:
        project.learn(project.settings(server))
        paid = len(server.requests)
        project.learn(force=True)
        assert "asked nothing" in project.learn(project.settings(server))
        assert len(server.requests) == paid
        project.learn(project.settings(server, "large"))

    assert (project.measured, len(server.requests)) == (["small", "large"], 2 * paid)


@pytest.mark.parametrize(
    ("reply", "count", "why", "most_requests"),
    [
        (error(401, "Wrong key."), 110, "refused access", 1),
        (completion("No."), 110, "answered for 0 issues", 20),
        (answer(), 110, "named fewer", 70),
        (careful, 89, "takes 90 handled issues", 0),
    ],
)
def test_what_cannot_be_measured_keeps_the_bundled_curve(project, reply, count, why, most_requests):
    with FakeOpenAI(reply) as server:
        assert "Wrote" in project.learn(project.settings(server), history(count))

    (warning,) = project.warnings
    assert why in warning and project.measured == [] and len(server.requests) <= most_requests


def test_without_a_key_the_model_file_is_the_same(project):
    project.learn()
    before = project.path.read_bytes()
    project.learn(ClassifierSettings("llm"), force=True)

    assert (project.path.read_bytes(), project.warnings) == (before, [])


def test_curves_whose_arrays_disagree_are_refused_on_loading(project):
    with FakeOpenAI(careful) as server:
        project.learn(project.settings(server))
    with np.load(project.path) as stored:
        arrays = dict(stored)
    np.savez(project.path, **arrays | {"curves.named": arrays["curves.named"][:, 1:]})

    with pytest.raises(ModelError, match="damaged"):
        load_model(project.path)
