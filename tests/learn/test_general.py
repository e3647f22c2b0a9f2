"""The script that builds the general model, on a small made-up corpus."""

from collections import defaultdict

from benchmarks.general_model import fit_kinds, word_lists
from tests.scripted import pytorch_config
from triage.assessment import Kind
from triage.classify.evidence import EvidenceReader, Weight
from triage.classify.general_model import KINDS, GeneralModel, general_model
from triage.read.parts import Parts

MARKERS = dict(zip(KINDS, ["apple", "pear", "plum", "fig", "lime"], strict=True))


def test_the_model_learns_kinds_and_word_classes_from_its_corpus():
    examples = [(Parts(f"the widgets {word}, it hums"), kind) for kind, word in MARKERS.items() for _ in range(10)]
    texts = [parts.title for parts, _ in examples]
    model = GeneralModel(*fit_kinds(examples, EvidenceReader(pytorch_config())), *word_lists(texts))
    for kind, word in MARKERS.items():
        assert model.kinds(Parts(f"one {word}"), defaultdict(Weight))[kind] > 0.5
    assert (model.is_english("widgets"), model.is_english("gadgets")) == (True, False)
    assert (model.may_be_verb("hums"), model.may_be_verb("widgets")) == (True, False)


def test_in_the_bundled_model_a_cue_for_a_kind_raises_it_and_a_cue_against_lowers_it():
    def chance(kind: Kind, **weight):
        return general_model().kinds(Parts("sorting rows"), defaultdict(Weight, {kind: Weight(**weight)}))[kind]

    for kind in KINDS:
        assert chance(kind, against=0.9) < chance(kind) < chance(kind, support=0.5) < chance(kind, support=0.9)
