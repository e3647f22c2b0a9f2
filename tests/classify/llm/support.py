"""Runs an issue through the real client, a fake server and the playbook's steps."""

import json
from dataclasses import replace
from functools import cache

from tests.fakes.openai_server import FakeOpenAI, answer, claim
from triage.assessment import Assessment, Choice, Kind
from triage.classify.llm import LanguageModelClassifier
from triage.classify.local import LocalClassifier
from triage.config import load_config
from triage.issue import Issue
from triage.model import Model
from triage.pipeline import Pipeline

pytorch = cache(load_config)

BUG = Issue(
    7,
    "torch.cumsum gives the wrong shape for empty input",
    "The result loses a dimension, on our cluster only.\n\n```python\nimport torch\n"
    "x = torch.zeros(0, 3)\nprint(torch.cumsum(x, dim=0).shape)\n```",
    author="reporter",
)
QUESTION = Issue(8, "How do I freeze the first layers of a model?", "I am new to this and would like to fine-tune.")
ASKS = "How do I freeze the first layers"


class Scripted:
    """A local classifier that says the same of every issue."""

    def __init__(self, kind=Kind.BUG, confidence=0.5, **fields):
        self.config = None  # `classifier` sets it
        self.model = Model()
        self.assessment = Assessment(
            classifier="local",
            kind=Choice[Kind](value=kind, confidence=confidence),
            **{"queue": Choice[str | None](value=None, confidence=0.7), "scores": {"module: nn": 0.3}} | fields,
        )

    def assess_with_chooser(self, facts, precedents=()):
        config = self.config
        _, chooser = LocalClassifier(config, Model(config=config)).assess_with_chooser(facts)
        return self.assessment, replace(chooser, chances=dict.fromkeys(chooser.chances, 0.0) | self.assessment.scores)


def classifier(server, local=None, *, config=None, combine=False, api_key="", model="fake"):
    config, local = config or pytorch(), local or Scripted()
    if isinstance(local, Scripted):
        local.config = config
    return LanguageModelClassifier(config, local, api_key=api_key, base_url=server.url, model=model, combine=combine)


def triage(issue, reply, local=None, *, config=None, combine=True):
    """Giving a local classifier combines it with the model, unless `combine` is off."""
    with FakeOpenAI(reply) as server:
        both = classifier(server, local, config=config, combine=combine and local is not None)
        return Pipeline(config or pytorch(), both).plan(issue)


def other_repository(folder, labels=("bug", "area/parser"), playbook='[labels]\nareas = ["area/*"]\n'):
    (folder / "labels.json").write_text(json.dumps({"labels": [{"name": name} for name in labels]}))
    (folder / "playbook.toml").write_text(playbook)
    return load_config(folder)


VISION = Issue(9, "torchvision.transforms.Resize ignores antialias", "The output is the same with it on and off.")
ROUNDING = Issue(10, "float32 sum differs in the last digit between CPU and GPU", "They are 1e-7 apart.")
LINKED = Issue(11, "Loading my model fails", "It stops half way. The file: https://example.com/files/model.pt")


def says_question(quote=ASKS, **changes):
    return answer(kind=claim("question", 99, quote), **changes)


def says_vision(quote=VISION.title, repository="pytorch/vision"):
    return answer(transfer=claim(repository, 99, quote))


def says_expected(quote=ROUNDING.title):
    return answer(findings=[claim("edge_case", 99, ROUNDING.title), claim("expected_numerics", 99, quote)])


def goes_to_a_person(verdict):
    plan = verdict.plan
    return "triage review" in plan.add_labels and not (plan.close or plan.transfer_to)
