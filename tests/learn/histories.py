"""A made-up project whose areas have vocabularies of their own."""

import json
import random
from functools import cache
from pathlib import Path

from triage.config import Config
from triage.config.labels import Label
from triage.config.playbook import Playbook
from triage.issue import Issue
from triage.learn import train
from triage.read.parts import read_parts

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


def predict(model, title, body=""):
    return model.predict(read_parts(title, body))
