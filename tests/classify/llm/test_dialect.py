import pytest

from triage.classify.llm.client import Dialect
from triage.classify.llm.prompt import Prompt


def request(dialect):
    return dialect.request(Prompt("prefix", "data", {}))


@pytest.mark.parametrize(
    ("complaint", "changed"),
    [
        ("Unknown name 'store'", {"store"}),
        ("Unsupported parameter: 'reasoning_effort'", {"reasoning_effort"}),
        ("max_completion_tokens: extra inputs are not permitted", {"max_completion_tokens", "max_tokens"}),
        ("Unknown parameter: messages[0].content[0].prompt_cache_breakpoint", {"messages"}),
        ("System role not supported", {"messages"}),
        ("This response_format type is unavailable", {"response_format"}),
    ],
)
def test_only_what_a_complaint_names_is_given_up(complaint, changed):
    rich = Dialect.richest("gpt-6-luna")
    before, after = request(rich), request(rich.without_what_is_named(complaint))

    assert {key for key in before | after if before.get(key) != after.get(key)} == changed


def test_without_a_system_role_the_prefix_still_comes_first():
    assert request(Dialect(system_role=False))["messages"] == [{"role": "user", "content": "prefix\n\ndata"}]


def test_the_schema_goes_last():
    dialect, formats = Dialect.richest("gpt-6-luna"), []
    while dialect:
        formats.append(dialect.answer_format)
        dialect = dialect.plainer()

    assert formats == ["json_schema"] * 3 + ["json_object", None]
