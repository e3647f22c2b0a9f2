import pytest

from triage.model.features import key_of, pairs, runs, words


@pytest.mark.parametrize(
    ("one", "other"),
    [("crashes", "Crashed"), ("compile", "compiling"), ("0x7ffe12", "4096"), ("__init__", "init")],
)
def test_variants_are_one_term(one, other):
    assert words(one) == words(other)


@pytest.mark.parametrize("identifier", ["LayerNorm", "layer_norm", "nn.FastLayerNorm2d"])
def test_an_identifier_holds_its_pieces(identifier):
    assert set(words("layer norm")) <= set(words(identifier))


def test_unspaced_scripts_share_terms():
    assert set(words("内存泄漏")) & set(words("内存不足"))


def test_pairs_keep_order_and_ignore_punctuation():
    assert pairs("os.path") == pairs("os path") != pairs("path os")


def test_runs_survive_a_typing_slip():
    assert set(runs("convolution")) & set(runs("convolutoin"))


def test_keys_are_the_same_in_every_release():
    assert key_of("parser") == 0x2FB2C373
