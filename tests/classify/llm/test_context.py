from dataclasses import replace

import pytest

from tests.classify.llm.support import BUG, Scripted, classifier, other_repository, pytorch
from tests.fakes.openai_server import (
    FakeOpenAI,
    answer,
    claim,
    completion,
    count_tokens,
    error,
    like_gemini,
    like_ollama,
)
from triage.config import load_config
from triage.issue import Comment
from triage.read.facts import Facts

RIGHT = answer(labels=[claim("module: empty tensor")])
NONSENSE = answer(labels=[claim("module: vulkan")])
LONG = replace(BUG, body="The result loses a dimension. " * 2000, comments=(Comment("reporter", "More. " * 900),))


def assess(reply, issues, config=None, **options):
    config = config or pytorch()
    with FakeOpenAI(reply) as server:
        model = classifier(server, config=config, **options)
        return [model.assess(Facts(issue, config.playbook)) for issue in issues], server.requests


def names(assessment):
    return [label.value for label in assessment.labels]


def with_context(folder, tokens):
    (folder / "playbook.toml").write_text(f'extends = "pytorch"\n[language_model]\ncontext_tokens = {tokens}')
    return load_config(folder)


@pytest.mark.parametrize("keeps_half", [False, True])
@pytest.mark.parametrize("context", [4096, 3000])
def test_an_answer_to_a_cut_prompt_is_dropped_and_the_run_learns_the_context(context, keeps_half):
    ollama = like_ollama(RIGHT, when_cut=NONSENSE, context=context, keeps_half=keeps_half)

    (first, second), (_, fitted, later) = assess(ollama, [BUG, LONG])

    assert names(first) == names(second) == ["module: empty tensor"]
    assert (first.usage.requests, second.usage.requests, second.warnings) == (2, 1, ())
    assert "cut or refused the prompt" in first.warnings[0]
    assert fitted["messages"][0] == later["messages"][0]


def test_a_set_context_of_4096_holds_every_label_the_guidance_and_the_answer(tmp_path):
    (found,), (request,) = assess(like_ollama(RIGHT, when_cut=NONSENSE), [LONG], with_context(tmp_path, 4096))

    prefix = request["messages"][0]["content"]
    listed = {line.partition(" = ")[0] for line in prefix.splitlines()}
    assert {name.removeprefix("module: ") for name in pytorch().proposable} <= listed
    assert pytorch().playbook.language_model.guidance.strip() in prefix
    assert count_tokens(request) + request["max_completion_tokens"] <= 4096
    assert (names(found), found.warnings) == (["module: empty tensor"], ())


def test_only_a_catalogue_that_cannot_fit_becomes_a_shortlist(tmp_path):
    config = other_repository(tmp_path, [f"area/part-{number}" for number in range(900)])
    ollama = like_ollama(answer(labels=[claim("area/part-7")]), context=2048)

    (found,), requests = assess(ollama, [BUG], config, local=Scripted(scores={"area/part-7": 0.01}))

    assert "shortlist of labels\narea/part-7" in requests[-1]["messages"][1]["content"]
    assert names(found) == ["area/part-7"]


def test_with_a_context_too_small_for_any_prompt_the_local_classifier_stands_in():
    found, requests = assess(like_ollama(RIGHT, when_cut=NONSENSE, context=1024), [LONG, BUG])

    assert [assessment.classifier for assessment in found] == ["local", "local"]
    assert "1,024 tokens is too small" in found[1].warnings[0]
    assert len(requests) == 2


def test_a_server_that_always_reports_a_cut_is_never_believed():
    (found,), requests = assess(completion(NONSENSE, prompt_tokens=4096), [BUG])

    assert (found.classifier, len(requests)) == ("local", 4)


@pytest.mark.parametrize("body", [BUG.body, "模型崩溃了。" * 400, "=" * 30_000], ids=["plain", "chinese", "rule"])
def test_a_thrifty_tokenizer_is_not_taken_for_a_cut(body):
    (found,), _ = assess(like_ollama(RIGHT, context=32_768, characters_a_token=5), [replace(BUG, body=body)])

    assert (found.usage.requests, found.warnings) == (1, ())


def test_a_context_that_an_error_names_is_fitted_too():
    too_long = error(400, "request (5200 tokens) exceeds the available context size (4096 tokens)")

    (found,), _ = assess(lambda request: too_long if count_tokens(request) > 4096 else RIGHT, [BUG])

    assert (names(found), found.usage.requests) == (["module: empty tensor"], 2)


def test_check_access_tells_of_a_cut_until_the_context_is_set(tmp_path):
    with FakeOpenAI(like_ollama(RIGHT)) as server:
        assert "language_model.context_tokens = 4096" in classifier(server).check_access()
        assert classifier(server, config=with_context(tmp_path, 4096)).check_access() is None


@pytest.mark.parametrize(("model", "count"), [("gemini-flash", 1), ("an-alias", 2)])
def test_gemini_keeps_the_schema_and_has_room_to_think(model, count):
    (found,), requests = assess(like_gemini(RIGHT), [BUG], model=model)

    assert (names(found), len(requests)) == (["module: empty tensor"], count)
    assert requests[-1]["response_format"]["type"] == "json_schema"
