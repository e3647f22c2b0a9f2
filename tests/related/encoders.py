"""A tiny sentence encoder, built on the spot, for which the words of one group mean the same."""

import json
from dataclasses import replace

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from tests.learn.histories import TOPICS, configure
from triage.model.encoder import load_encoder

SYNONYMS = [
    ["freezes", "hangs"],
    ["window", "dialog"],
    ["saving", "storing"],
    ["picture", "image"],
    [*TOPICS["area/parser"], "parser", "syntax"],
    [*TOPICS["area/network"], "network", "wifi"],
    [*TOPICS["area/storage"], "storage", "drive"],
]


def write_encoder(folder, scale=1.0):
    """Another `scale` gives another encoder of the same quality."""
    words = ["[UNK]", *(word for group in SYNONYMS for word in group)]
    groups = [place for place, group in enumerate(SYNONYMS) for _ in group]
    table = np.vstack([np.zeros(len(SYNONYMS)), np.eye(len(SYNONYMS))[groups]]).astype(np.float32) * scale
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, [1, "n"]) for name in ("input_ids", "attention_mask")
    ]
    output = helper.make_tensor_value_info("states", TensorProto.FLOAT, [1, "n", len(SYNONYMS)])
    lookup = helper.make_node("Gather", ["table", "input_ids"], ["states"])
    graph = helper.make_graph([lookup], "tiny", inputs, [output], [numpy_helper.from_array(table, "table")])
    (folder / "onnx").mkdir(parents=True)
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), folder / "onnx/model.onnx"
    )
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "unk_token": "[UNK]", "vocab": {word: row for row, word in enumerate(words)}},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def config_with(encoder, directory):
    return replace(configure(related={"encoder": encoder}), directory=directory)


def tiny_encoder(directory, scale=1.0):
    write_encoder(directory / "tiny", scale)
    warnings = []
    encoder = load_encoder(config_with("tiny", directory), warnings.append)
    assert not warnings
    return encoder
