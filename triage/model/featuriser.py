"""Describes an issue to the scorer: its terms, its cues, its hints and its likely kind."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from math import log
from typing import NamedTuple

import numpy as np

from triage.assessment import Kind, Severity
from triage.config import Config
from triage.config.config import BUNDLED
from triage.config.labels import Label
from triage.model.cues import CueReader, Reading
from triage.model.encoder import Encoder
from triage.model.features import BLOCKS, Excerpt, Features, Hint, Terms
from triage.model.keywords import Keywords, Phrases, bare_name
from triage.model.scorer import Learned, Scorer
from triage.model.storage import Array, read_arrays, unpack
from triage.model.targets import Group, Targets, issue_type_target, kind_target, meanings_of
from triage.read.facts import Facts
from triage.read.parts import Parts
from triage.read.versions import compare_versions
from triage.support.patterns import regex

# A scorer of kinds that learned from several public projects. `python -m benchmarks.general_model CORPUS` builds it.
KINDS_FILE = BUNDLED / "kinds.npz"
KINDS = (Kind.BUG, Kind.FEATURE, Kind.DOCS, Kind.TASK, Kind.QUESTION)
KIND_TARGETS = Targets(tuple(map(kind_target, KINDS)), np.full(len(KINDS), Group.KIND, dtype=np.uint8))

# A trait is a named fact about an issue, such as a label that it arrived with. These are the values of each sort of
# trait, beside a vector of terms of length one. Replays of real histories chose them.
_ARRIVED_SIZE = 0.35
_MAINTAINER_SIZE = 0.2
_KIND_SIZE = 0.3
_CUE_SIZE = 0.3  # a kind's cues are a trait too, so that they can speak against the other kinds
SIGNAL_SIZE = 0.15
MENTION_SIZES = {Hint.TITLE: 0.35, Hint.BODY: 0.12}

_CLOSEST_DESCRIPTIONS = 5  # this many areas get a hint from their description
_DESCRIPTION_SCALE = 3  # brings that hint to about 1 for a description that fits the issue closely
LEAST_KIND_CHANCE = 0.01  # what a `Hint.KIND` of 0 stands for
_VERSIONS_FOR = 0.7  # the weight of stated versions that show a regression
_VERSIONS_AGAINST = -0.5  # and of those that show a mended fault, which the word "regression" still outweighs

_CALL = regex(r"(?<![\w.])((?:\w{1,40}\.){1,4})(\w{3,60})\(")
_UNQUALIFIED_WORD = regex(r"(?<![\w.])\w+")
_CODE_LIMIT = 4000  # characters of code that are searched for calls

_IN_TITLE = 0.85  # the weight of a test that the title names: the issue is about that test
_IN_BODY = 0.3  # and of one in the body, which may only show a fault of the feature
_NAME_SHARE = 0.65  # cues keep this share beside a test in the title, whose name need not say what is broken


class Description(NamedTuple):
    """An issue's features, with the findings behind them that a plan quotes."""

    features: Features
    excerpt: Excerpt
    cues: Reading
    phrases: Phrases
    keyworded: set[str]  # the labels whose keyword is in the title
    kinds: dict[Kind, float]  # each kind's chance, going by other projects


class Featuriser:
    """Describes the issues of one configuration. Threads may share one."""

    def __init__(self, config: Config, encoder: Encoder | None = None, reader: CueReader | None = None) -> None:
        self._config, self._encoder = config, encoder
        self.reader = reader or CueReader(config)
        self.keywords = Keywords(config.proposable.values())

    def describe(self, batch: Sequence[Facts]) -> list[Description]:
        """Describe each issue. The work goes stage by stage, for the reason that `triage.support.parallel` gives."""
        parts = list(map(_with_operators, batch))
        readings = list(map(self.reader.read, parts))
        for facts, cues in zip(batch, readings, strict=True):
            _weigh_tests(facts, self._config, cues)
            _weigh_versions(facts, cues)
        excerpts = list(map(Excerpt.of, parts))
        terms = [Terms.of(excerpt, BLOCKS) for excerpt in excerpts]
        kinds = general_kinds(list(map(kind_features, terms, excerpts, readings)))
        phrases = list(map(self.keywords.find, excerpts))
        return list(map(self._description, batch, readings, excerpts, terms, kinds, phrases))

    def _description(
        self, facts: Facts, cues: Reading, excerpt: Excerpt, terms: Terms, kinds: dict[Kind, float], phrases: Phrases
    ) -> Description:
        issue_type = facts.issue.peoples_type
        arrived = [*facts.issue.peoples_labels, *([issue_type_target(issue_type)] if issue_type else [])]
        # The index encodes the issue as it was written, and the two must agree to share the work.
        embedding = self._encoder.vector(Excerpt.of(facts.parts)) if self._encoder else None

        hints = self.keywords.hints(phrases)
        traits = {f"arrived with {name.casefold()}": _ARRIVED_SIZE for name in arrived}
        traits |= {
            signal_trait(name): SIGNAL_SIZE * weight.value for name, weight in cues.signals.items() if weight.value
        }
        traits |= {f"seems {kind}": _KIND_SIZE * chance for kind, chance in kinds.items()}
        traits |= {"by a maintainer": _MAINTAINER_SIZE} if facts.issue.by_maintainer else {}
        for (label, hint), value in hints.items():
            traits[mention_trait(label)] = traits.get(mention_trait(label), 0) + MENTION_SIZES.get(hint, 0) * value
        hints |= {(target, Hint.ARRIVED): 1 for name in arrived for target in meanings_of(name, self._config)}
        hints |= {(target, Hint.CUE): value for target, value in self._cue_hints(cues).items() if value}
        hints |= {(target, Hint.KIND): value for target, value in self._kind_hints(kinds)}
        hints |= {(area, Hint.DESCRIPTION): value for area, value in self._description_hints(embedding)}
        features = Features(terms, excerpt.has_body, traits, hints, embedding, excerpt if self._encoder else None)
        return Description(features, excerpt, cues, phrases, self.keywords.claimed_by_keyword(phrases), kinds)

    def _cue_hints(self, cues: Reading) -> dict[str, float]:
        playbook = self._config.playbook
        values = {name: weight.strength for name, weight in cues.labels.items()}
        for signal, label in playbook.labels.signals.items():
            name = self._config.canonical(label)
            values[name] = values.get(name) or cues.signals[signal].strength
        for queue in playbook.queue_labels:
            values[queue] = values.get(queue, 0) - cues.signals["general_queue"].strength
        return values

    def _kind_hints(self, kinds: dict[Kind, float]) -> Iterator[tuple[str, float]]:
        """The logarithm of each kind's chance, scaled to run from 0 for the least chance to 1 for certainty."""
        for kind, labels in self._config.playbook.labels.kinds.items():
            value = 1 - log(max(kinds[Kind(kind)], LEAST_KIND_CHANCE)) / log(LEAST_KIND_CHANCE)
            yield from ((target, value) for target in (kind_target(kind), *map(self._config.canonical, labels)))

    def _description_hints(self, embedding: Array | None) -> Iterator[tuple[str, float]]:
        if embedding is not None and len(self._config.areas) > 1:
            leads = _DESCRIPTION_SCALE * (self._descriptions @ embedding)
            for place in np.argsort(-leads)[:_CLOSEST_DESCRIPTIONS]:
                yield self._config.areas[place], max(float(leads[place]), 0)

    @cached_property
    def _descriptions(self) -> Array:
        """Each area's vector, less that of the average area."""
        assert self._encoder
        labels = (self._config.proposable[name] for name in self._config.areas)
        vectors = np.array([self._encoder.encode_text(_in_words(label)) for label in labels])
        centred: Array = vectors - vectors.mean(axis=0)
        return centred


def mention_trait(label: str) -> str:
    return f"names {label.casefold()}"


def signal_trait(signal: str) -> str:
    return f"signal {signal}"


def kind_features(terms: Terms, excerpt: Excerpt, reading: Reading) -> Features:
    """The features that mean the same in every repository: the words, and the cues for each kind."""
    cues = {kind_target(kind): reading.signals[kind].strength for kind in KINDS}
    cues[kind_target(Kind.QUESTION)] += reading.signals["just_asking"].strength
    traits = {f"cue{target}": _CUE_SIZE * value for target, value in cues.items() if value}
    return Features(terms, excerpt.has_body, traits, {(target, Hint.CUE): value for target, value in cues.items()})


def general_kinds(batch: Sequence[Features]) -> list[dict[Kind, float]]:
    """For each issue, the chance of each kind. An issue has exactly one, so they add up to 1."""
    scores = (np.array([*each.values()]) + np.finfo(float).eps for each in _kind_scorer().score(batch))
    return [dict(zip(KINDS, (each / each.sum()).tolist(), strict=True)) for each in scores]


@cache
def _kind_scorer() -> Scorer:
    return Scorer(unpack(read_arrays(KINDS_FILE), Learned, "learned."), KIND_TARGETS)


def _with_operators(facts: Facts) -> Parts:
    """The issue's parts, with the full name of each tested operator, and of each called subject, added to the title."""
    parts = facts.parts
    operators = [test.operator or test.module for test in facts.tests]
    called = full_names(parts.title, parts.code, facts.playbook.project.packages)
    return replace(parts, title=" ".join([parts.title, *filter(None, operators), *called]))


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


def _weigh_tests(facts: Facts, config: Config, reading: Reading) -> None:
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


def _weigh_versions(facts: Facts, cues: Reading) -> None:
    """A regression is this project working in an earlier release and failing in a later one, never the reverse (5a)."""
    if change := compare_versions(facts.parts, facts.playbook.project.packages):
        cues.signals[Severity.REGRESSION].add(
            _VERSIONS_FOR if change.is_regression else _VERSIONS_AGAINST, change.words
        )


def _in_words(label: Label) -> str:
    name = bare_name(label.name).replace("-", " ")
    return f"{name}. {label.description}" if label.description else name
