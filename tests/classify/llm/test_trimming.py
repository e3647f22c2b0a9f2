import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.classify.llm.support import pytorch
from triage.classify.llm import issue_text
from triage.classify.llm.issue_text import estimate_tokens
from triage.issue import Issue
from triage.read.facts import Facts

NOISE = "".join(f"step {step} loss 0.{step * 7919} lr 0.001\n" for step in range(600))
DUMP = "PyTorch version: 2.13.0\n" + "".join(f"Flag {n}: on\n" for n in range(200)) + "[pip3] torchaudio==2.13\n"
REPORT = (
    f"Training dies after an hour.\n```python\nimport torch\nmodel.fit()\n```\n```\n{NOISE}ValueError: the first\n"
    f'{NOISE}  File "inner.py", line 3, in step\nRuntimeError: the last\n{NOISE}```\nIt worked last week.\n'
    f"### Versions\n{DUMP}"
)


def trim(body, budget):
    parts = Facts(Issue(1, "Title", body), pytorch().playbook).parts
    return "\n".join(issue_text.trim(parts, budget, ("torch",)).values())


def test_a_short_post_is_whole_but_for_its_subscribers():
    assert trim("It fails.\r\n\r\n```\r\nx = 1\r\n```\r\ncc @a @b", 500) == "It fails.\nx = 1"


@pytest.mark.parametrize("line_break", ["\n", " "])
def test_the_first_and_last_errors_survive_in_order(line_break):
    trimmed = trim(REPORT.replace("\n", line_break), 1200)

    landmarks = ["Training dies", "ValueError: the first", "inner.py", "RuntimeError: the last", "2.13.0"]
    places = [trimmed.index(text) for text in landmarks]
    assert places == sorted(places)
    assert estimate_tokens(trimmed) <= 1250


def test_a_log_does_not_crowd_out_the_script_or_the_prose():
    trimmed = trim(REPORT, 600)

    assert "model.fit()" in trimmed
    assert "It worked last week." in trimmed


def test_a_dump_is_cut_even_within_the_budget():
    trimmed = trim(f"It fails.\n{DUMP}", 5000)

    assert trimmed.endswith("Flag 8: on\n[...]\n[pip3] torchaudio==2.13")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["\n", "```", " ", "KeyError: x", "語" * 90, "x" * 300]) | st.text(), max_size=40))
def test_any_text_keeps_to_the_budget(pieces):
    assert estimate_tokens(trim("".join(pieces), 200)) <= 220


@pytest.mark.parametrize("blank", [" ", "\t", "\n", "\0"])
def test_blank_space_counts_too(blank):
    assert len(trim(f"a{blank * 20_000}b", 200)) < 4000
