"""A made-up project whose areas have vocabularies of their own."""

import json
import random
from functools import cache
from pathlib import Path

from triage.classify.local import LocalClassifier
from triage.config import Config
from triage.config.labels import Label
from triage.config.playbook import Playbook
from triage.issue import Issue
from triage.learn import train
from triage.model.features import Excerpt
from triage.model.featuriser import Featuriser
from triage.model.training.indexing import build_index
from triage.pipeline import Pipeline
from triage.read.facts import Facts

TOPICS = {
    "area/parser": ["token", "grammar", "bracket", "semicolon", "lexer", "comma"],
    "area/network": ["socket", "timeout", "proxy", "handshake", "packet", "resolver"],
    "area/storage": ["disk", "journal", "snapshot", "compaction", "fsync", "volume"],
}
OPENINGS = {"bug": ["Crash with", "Broken", "Failure in"], "feature": ["Please add", "Allow", "Support for"]}
FILLER = ["today", "again", "server", "client", "large", "small", "first", "second", "option", "release"]
LABELS = {"areas": ["area/*"], "types": ["feature", "bug"], "kinds": {"bug": ["bug"], "feature": ["feature"]}}


def configure(*more, **tables):
    labels = [Label(name=name) if isinstance(name, str) else name for name in (*TOPICS, *OPENINGS, *more)]
    playbook = Playbook.model_validate({"labels": LABELS} | tables)
    return Config(Path("nowhere"), {label.name.casefold(): label for label in labels}, {}, playbook)


def history(count=300, first=1, noise=0.0):
    """With `noise`, that share of the issues has labels drawn at random."""
    chance, issues = random.Random(first), []
    for number in range(first, first + count):
        area, kind = chance.choice(list(TOPICS)), chance.choice(list(OPENINGS))
        title = f"{chance.choice(OPENINGS[kind])} {' '.join(chance.sample(TOPICS[area], 2))} {number}"
        body = " ".join([*chance.sample(FILLER, 4), chance.choice(TOPICS[area])])
        if chance.random() < noise:
            area, kind = chance.choice(list(TOPICS)), chance.choice(list(OPENINGS))
        issues.append(Issue(number, title, body, (area, kind)))
    return issues


def write(path, issues):
    rows = ({"number": each.number, "title": each.title, "body": each.body, "labels": each.labels} for each in issues)
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


@cache
def trained():
    return train(history(), configure(), index=True)


def assess(model, title, body="", **fields):
    facts = Facts(Issue(999, title, body, **fields), model.config.playbook)
    return LocalClassifier(model.config, model).assess(facts)


def plan(model, title, body="", **fields):
    return Pipeline(model.config, LocalClassifier(model.config, model)).plan(Issue(999, title, body, **fields)).plan


def chances(model, title, body=""):
    """Every target's score."""
    facts = Facts(Issue(999, title, body), model.config.playbook)
    return model.scorer.score([Featuriser(model.config, model.encoder).describe([facts])[0].features])[0]


def index_of(issues, config, encoder=None):
    issues = sorted(issues, key=lambda issue: issue.number)
    return build_index(issues, [Excerpt.of(Facts(each, config.playbook).parts) for each in issues], encoder)
