"""Reads a failing test that an issue names as evidence about where the issue belongs."""

import re
from collections.abc import Sequence
from dataclasses import replace

from triage.config import Config
from triage.model.cues.reader import Reading
from triage.read.facts import Facts
from triage.read.parts import Parts

_CALL = re.compile(r"(?<![\w.])((?:\w{1,40}\.){1,4})(\w{3,60})\(")
_UNQUALIFIED_WORD = re.compile(r"(?<![\w.])\w+")
_CODE_LIMIT = 4000  # characters that are searched


def full_names(title: str, code: str, packages: Sequence[str]) -> list[str]:
    """`layers.Dense` for the title "Dense fails", when the code calls `package.layers.Dense(...)`."""
    subjects = set(_UNQUALIFIED_WORD.findall(title))
    found = []
    for path, name in _CALL.findall(code[:_CODE_LIMIT]):
        first, _, inner = path.partition(".")
        if name in subjects and first in packages and inner:
            found.append(inner + name)
        elif name in subjects and first not in packages and name[0].isupper():  # a class, not a variable's method
            found.append(path + name)
    return list(dict.fromkeys(found))


_IN_TITLE = 0.85  # the weight of a test that the title names: the issue is about that test
_IN_BODY = 0.3  # and of one in the body, which may only show a fault of the feature
_NAME_SHARE = 0.65  # what a cue keeps beside a test in the title, whose name says what it covers, not what is broken


def with_operators(facts: Facts) -> Parts:
    """The issue's parts, with the full name of each tested operator, and of each called subject, added to the title."""
    parts = facts.parts
    operators = [test.operator or test.module for test in facts.tests]
    called = full_names(parts.title, parts.code, facts.playbook.project.packages)
    return replace(parts, title=" ".join([parts.title, *filter(None, operators), *called]))


def weigh_tests(facts: Facts, config: Config, reading: Reading) -> None:
    """Add the first named test to the reading, as a cue for the label of tests and for its device and owner."""
    settings = config.playbook.tests
    if settings is None or not facts.tests:
        return
    test = facts.tests[0]
    is_in_title = test.method and test.method in facts.issue.title
    weight = _IN_TITLE if is_in_title else _IN_BODY
    if is_in_title:
        for cue in reading.labels.values():
            cue.support *= 1 if cue.is_users else _NAME_SHARE
    reading.signals["bug"].add(weight, f"the test {test.template}")
    named = {settings.label: f"the test {test.template}"}
    device_label = settings.devices.get(test.device or "")
    platform = test.platforms[0] if len(test.platforms) == 1 else None  # failing everywhere says nothing of any one
    if platform and platform in settings.platforms:
        named[settings.platforms[platform]] = f"it fails on {platform}"
    if device_label and platform in settings.stand_ins:
        reading.labels[config.canonical(device_label)].add(-1, "")
    elif device_label:
        named.setdefault(device_label, f"it runs on {test.device}")
    named |= {owner: f"the owner of {test.file}" for owner in test.owners if owner not in settings.no_owner}
    for label, why in named.items():
        if (name := config.canonical(label)) in config.proposable:
            reading.labels[name].add(weight, why)
