"""Rule T1: a named test is evidence about what failed, and where."""

from dataclasses import replace

from triage.classify.evidence import Reading
from triage.config import Config
from triage.read.facts import Facts
from triage.read.parts import Parts

_IN_TITLE, _IN_BODY = 0.85, 0.45
_NAME_SHARE = 0.65


def with_operators(facts: Facts) -> Parts:
    """The issue's parts, with each tested operator spelt in the title as a reporter would have written it."""
    operators = [test.operator or test.module for test in facts.tests]
    return replace(facts.parts, title=" ".join([facts.parts.title, *filter(None, operators)]))


def weigh_tests(facts: Facts, config: Config, reading: Reading) -> None:
    settings = config.playbook.tests
    if settings is None or not facts.tests:
        return
    test = facts.tests[0]
    weight = _IN_TITLE if test.method and test.method in facts.issue.title else _IN_BODY
    if weight == _IN_TITLE:  # a word in a test's name says what it covers, not what is broken
        for cue in reading.labels.values():
            cue.support *= _NAME_SHARE
    reading.signals["bug"].add(weight, f"the test {test.template}")
    named = {settings.label: f"the test {test.template}"}
    device_label = settings.devices.get(test.device or "")
    platform_labels = {
        settings.platforms[name]: f"it fails on {name}" for name in test.platforms if name in settings.platforms
    }
    if len(test.platforms) == 1 and platform_labels:  # a test that fails everywhere says nothing about a platform
        named |= platform_labels
    if device_label and any(name in settings.stand_ins for name in test.platforms) and len(test.platforms) == 1:
        reading.labels[config.canonical(device_label)].add(-1, "")
    elif device_label:
        named.setdefault(device_label, f"it runs on {test.device}")
    named |= {owner: f"the owner of {test.file}" for owner in test.owners if owner not in settings.no_owner}
    for label, why in named.items():
        if (name := config.canonical(label)) in config.proposable:
            reading.labels[name].add(weight, why)
