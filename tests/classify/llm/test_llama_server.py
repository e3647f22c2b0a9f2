"""A round trip with a real llama-server. docs/language-models.md says how to start one."""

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
    assert found.usage.input_tokens > 5000
    assert {label.value for label in found.labels} <= config.proposable.keys()
    assert not verdict.plan.close
    assert verdict.plan.transfer_to is None
