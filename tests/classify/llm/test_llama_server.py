"""A round trip with llama.cpp's real server, and a tiny model that obeys the schema but answers nonsense.

    pip install gguf huggingface_hub safetensors torch
    python tests/classify/llm/make_gguf.py smollm2.gguf
    llama-server -m smollm2.gguf --host 127.0.0.1 --port 8080 -c 16384 -np 1 -fa on &
    TRIAGE_LLAMA_URL=http://127.0.0.1:8080/v1 pytest tests/classify/llm/test_llama_server.py

Use a build with AVX2 or a GPU: one without AVX writes about one token a second on one thread.
"""

import os

import pytest

from tests.classify.llm.support import BUG
from triage.assemble import ClassifierSettings, assemble
from triage.config import load_config

URL = os.environ.get("TRIAGE_LLAMA_URL")


@pytest.mark.skipif(not URL, reason="TRIAGE_LLAMA_URL names no server")
def test_one_request_gets_an_answer_that_fits_the_schema_and_ejects_no_bug(tmp_path):
    (tmp_path / "playbook.toml").write_text('extends = "pytorch"\n[language_model]\ntimeout_seconds = 1800')
    config = load_config(tmp_path)
    pipeline = assemble(config, ClassifierSettings("auto", base_url=URL, model="smollm2"), None, pytest.fail)

    verdict = pipeline.plan(BUG)

    found = verdict.assessment
    assert (found.classifier, found.warnings, found.usage.requests) == ("auto", (), 1)
    assert found.usage.input_tokens > 4000
    assert all(map(config.label, verdict.plan.add_labels))
    assert not verdict.plan.close
    assert verdict.plan.transfer_to is None
