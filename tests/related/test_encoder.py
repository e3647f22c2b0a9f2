import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.action.hub import COMMIT, FakeHub
from tests.learn.histories import configure, history, index_of
from tests.related.encoders import config_with, tiny_encoder, write_encoder
from triage.model.encoder import load_encoder
from triage.model.features import Excerpt
from triage.model.training.run import Training
from triage.read.parts import Parts


def vector(encoder, title):
    return encoder.vector(Excerpt.of(Parts(title)))


def test_synonyms_get_one_vector_and_other_words_another(encoder):
    assert vector(encoder, "Window freezes") @ vector(encoder, "dialog hangs") == pytest.approx(1)
    assert vector(encoder, "Window freezes") @ vector(encoder, "saving picture") == 0


@pytest.mark.parametrize("title", ["", "unknown", "\ud800 half a character", "window " * 5000])
def test_any_text_has_a_vector(encoder, title):
    assert 0 <= vector(encoder, title) @ vector(encoder, "window") <= 1


def test_no_encoder_is_loaded_unless_one_is_named():
    assert load_encoder(configure(), pytest.fail) is None


@pytest.mark.parametrize("start", ["\ufeff", "\r\n"])
def test_a_tokenizer_saved_by_an_editor_loads(tmp_path, start):
    path = write_encoder(tmp_path / "tiny") / "tokenizer.json"
    path.write_text(start + path.read_text(), encoding="utf-8")
    assert load_encoder(config_with("tiny", tmp_path), pytest.fail)


@pytest.mark.parametrize(
    ("name", "damaged", "cause"),
    [
        ("owner/unpinned", None, "OWNER/NAME@COMMIT"),
        ("tiny/onnx", None, "needs tokenizer.json"),
        ("tiny", "tokenizer.json", "tokenizer.json"),
        ("tiny", "onnx/model.onnx", "model.onnx"),
    ],
)
def test_an_encoder_that_cannot_be_loaded_is_one_warning_with_its_cause(tmp_path, name, damaged, cause):
    folder, warnings = write_encoder(tmp_path / "tiny"), []
    if damaged:
        (folder / damaged).write_text("version https://git-lfs.github.com/spec/v1")
    assert load_encoder(config_with(name, tmp_path), warnings.append) is None
    (warning,) = warnings
    assert "by words alone" in warning
    assert cause in warning


def test_relearning_encodes_only_what_changed(encoder):
    issues, progress = history(50), []
    first = Training.of(issues, configure(), True, encoder, progress.append).model.index
    later = [replace(issues[0], title="Window freezes"), *issues[1:], *history(2, first=51)]
    second = Training.of(later, configure(), True, encoder.reusing(first.vectors), progress.append).model.index
    assert [line.split(": ")[1] for line in progress] == ["0 of 50 done.", "0 of 3 done."]
    assert (second.vectors.values == index_of(later, configure(), encoder).vectors.values).all()


def test_the_vectors_of_another_encoder_are_not_reused(encoder, tmp_path):
    vectors = index_of(history(5), configure(), encoder).vectors
    assert tiny_encoder(tmp_path, scale=2).reusing(vectors).known is None


@pytest.fixture
def hub(tmp_path):
    with FakeHub(tmp_path) as server:
        yield server


def test_a_hub_model_is_downloaded_once_at_its_commit(hub, tmp_path):
    """In a process of its own, since Hugging Face's client reads its settings on import."""
    (tmp_path / "playbook.toml").write_text(f'[related]\nencoder = "acme/tiny@{COMMIT}"\n')
    (tmp_path / "labels.json").write_text('{"labels": []}')
    (tmp_path / "issues.json").write_text('[{"title": "Window freezes"}, {"title": "Dialog hangs"}]')
    environment = os.environ | hub.variables | {"HF_HUB_CACHE": str(tmp_path / "cache")}
    command = [sys.executable, "-c", "from triage.cli.main import main; main()", "plan", tmp_path / "issues.json"]

    def related_of_the_second():
        options = ["--config", tmp_path, "--format", "json"]
        done = subprocess.run([*command, *options], env=environment, capture_output=True, text=True, check=True)
        assert done.stderr == ""
        return json.loads(done.stdout.splitlines()[1])["related"]

    assert related_of_the_second() == [1]
    assert f"/acme/tiny/resolve/{COMMIT}/onnx/model.onnx" in hub.paths
    hub.paths.clear()
    assert related_of_the_second() == [1]
    assert hub.paths == []


def test_telemetry_is_off_before_the_libraries_load(tmp_path):
    """The encoder's folder is empty, so the child process loads no network and has nothing to report."""
    script = """
import os, sys
from tests.learn.histories import configure
from triage.model.encoder import load_encoder
assert not {"onnxruntime", "huggingface_hub"} & sys.modules.keys()
load_encoder(configure(related={"encoder": sys.argv[1]}), lambda warning: None)
print(os.environ["ORT_DISABLE_TELEMETRY"], os.environ["HF_HUB_DISABLE_TELEMETRY"])
"""
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    result = subprocess.run([sys.executable, "-c", script, tmp_path], env=environment, capture_output=True, check=True)
    assert result.stdout.split() == [b"1", b"1"]
