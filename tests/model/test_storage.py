import random
import zipfile

import numpy as np
import pytest

from tests.learn.histories import chances, configure, trained
from triage.model import Model, ModelError, load_model


@pytest.fixture
def path(tmp_path):
    trained().save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


def rewrite(path, change):
    with np.load(path, allow_pickle=False) as archive:
        arrays = dict(archive)
    np.savez(path, **change(arrays))


def test_a_saved_model_predicts_the_same(path):
    loaded = load_model(path).for_config(configure())
    assert (chances(loaded, "Broken socket"), loaded.index is not None) == (chances(trained(), "Broken socket"), True)


def test_a_model_that_learned_nothing_loads(tmp_path):
    Model().save(tmp_path / "model.npz")
    assert load_model(tmp_path / "model.npz") == Model()


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(ModelError, match="no model file at"):
        load_model(tmp_path / "absent.npz")
    with pytest.raises(ModelError, match="Cannot read"):
        load_model(tmp_path)


def test_a_newer_format_asks_for_an_upgrade(path):
    rewrite(path, lambda arrays: arrays | {"format_version": np.array(5)})
    with pytest.raises(ModelError, match=r"format 5.*Upgrade"):
        load_model(path)


@pytest.mark.parametrize(
    "change",
    [
        lambda arrays: {"weights": np.zeros(3)},
        lambda arrays: arrays | {"learned.seen": np.array([{"a": "pickle"}])},
        lambda arrays: arrays | {"learned.linear.bias": np.zeros(1)},
        lambda arrays: arrays | {"learned.linear.bias": arrays["learned.linear.bias"] * np.nan},
        lambda arrays: arrays | {"learned.linear.traits": arrays["learned.linear.traits"][:, None]},
        lambda arrays: arrays | {"index.numbers": arrays["index.numbers"].astype(str)},
        lambda arrays: arrays | {"index.postings.columns": arrays["index.postings.columns"] + 999},
        lambda arrays: {name: array for name, array in arrays.items() if name != "learned.linear.scale"},
    ],
)
def test_other_arrays_are_refused(path, change):
    rewrite(path, change)
    with pytest.raises(ModelError, match="damaged"):
        load_model(path)


def test_a_cut_or_altered_file_is_refused_or_unharmed(path):
    whole, chance, expected = path.read_bytes(), random.Random(0), chances(trained(), "Broken socket")
    places = [*chance.sample(range(len(whole)), 40), *chance.sample(range(len(whole) - 2000, len(whole)), 150)]
    refused = 0
    for content in (b"", whole[:-30], *(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :] for at in places)):
        path.write_bytes(content)
        try:
            assert chances(load_model(path).for_config(configure()), "Broken socket") == expected
        except ModelError:
            refused += 1
    assert refused > 40


@pytest.mark.parametrize("shape", [(10**13,), (10**30,), (-1,)])
def test_a_header_with_a_damaged_shape_is_refused(path, shape):
    with zipfile.ZipFile(path, "a") as archive, archive.open("own_words.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": "<f8", "fortran_order": False, "shape": shape})
        member.write(b"0")
    with pytest.raises(ModelError, match="damaged"):
        load_model(path)
