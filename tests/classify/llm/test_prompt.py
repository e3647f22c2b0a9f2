from tests.classify.llm.support import BUG, QUESTION, classifier, other_repository, pytorch
from tests.fakes.openai_server import FakeOpenAI
from triage.classify.llm.issue_text import estimate_tokens
from triage.classify.llm.prompt import PromptWriter, answer_schema
from triage.read.facts import Facts


def fixed_prefix(config, context=None):
    return PromptWriter(config).write(Facts(BUG, config.playbook), (), {}, context).prefix


def test_descriptions_that_only_repeat_a_name_are_left_out_unless_the_context_is_set_large():
    usual, large = fixed_prefix(pytorch()), fixed_prefix(pytorch(), 32_000)

    assert estimate_tokens(usual) <= 4850
    assert "\nautograd = " in usual
    assert "\nvulkan\n" in usual
    assert "\nvulkan = " in large


def test_requests_differ_only_in_their_last_message():
    with FakeOpenAI() as server:
        for issue in (BUG, QUESTION):
            classifier(server, combine=True).assess(Facts(issue, pytorch().playbook))

    first, second = server.requests
    assert first["messages"].pop() != second["messages"].pop()
    assert first == second


def test_it_holds_the_guidance_every_key_and_the_whole_catalogue():
    config = pytorch()
    prefix = fixed_prefix(config)

    assert config.playbook.language_model.guidance.strip() in prefix
    assert [key for key in answer_schema(config)["properties"] if f"\n{key}: " not in prefix] == []
    listed = {line.partition(" = ")[0] for line in prefix.splitlines()}
    assert {name.removeprefix("module: ") for name in config.proposable} <= listed


def test_another_repository_is_told_nothing_of_steps_that_it_has_off(tmp_path):
    prefix = fixed_prefix(other_repository(tmp_path)).lower()

    assert [
        word for word in ("torch", "queue", "transfer", "reproduction", "fuzzer", "compiler") if word in prefix
    ] == []
