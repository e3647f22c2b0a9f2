"""The scorer of kinds that every repository shares, and the script that builds it."""

from collections import defaultdict

from benchmarks.general_model import english_words, fit_kinds
from tests.scripted import pytorch_config
from triage.model.cues import CueReader, CueTotal, Reading
from triage.model.features import BLOCKS, Excerpt, Terms, key_of
from triage.model.featuriser import KIND_TARGETS, KINDS, general_kinds, kind_features
from triage.model.scorer import Scorer
from triage.model.targets import kind_target
from triage.read.parts import Parts

MARKERS = dict(zip(KINDS, ["apple", "pear", "plum", "fig", "lime"], strict=True))


def features(title, **signals):
    excerpt = Excerpt.of(Parts(title))
    return kind_features(Terms.of(excerpt, BLOCKS), excerpt, Reading(defaultdict(CueTotal, signals), {}, {}))


def test_the_script_learns_kinds_and_words_from_its_corpus():
    examples = [(Parts(f"the widgets {word}, it hums"), kind) for _ in range(20) for kind, word in MARKERS.items()]
    scorer = Scorer(fit_kinds(examples, CueReader(pytorch_config())), KIND_TARGETS)
    for kind, word in MARKERS.items():
        assert scorer.score([features(f"one {word}")])[0][kind_target(kind)] > 0.5
    words = english_words([parts.title for parts, _ in examples])
    assert key_of("widgets") in words and key_of("gadgets") not in words


def test_in_the_bundled_scorer_a_cue_for_a_kind_raises_it_and_a_cue_against_lowers_it():
    def chance(kind, **weight):
        return general_kinds([features("sorting rows", **{kind: CueTotal(**weight)})])[0][kind]

    for kind in KINDS:
        assert chance(kind, against=0.9) < chance(kind) < chance(kind, support=0.5) < chance(kind, support=0.9)
