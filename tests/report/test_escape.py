import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from triage.report.escape import markdown, plain

PIECES = [
    "::",
    "error",
    "##[",
    "#",
    "[",
    "\n",
    "\r",
    "\x1b[31m",
    "\x9b",
    "`",
    "|",
    "@someone",
    "<img>",
    "\\",
    " ",
    "\u202e",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=10).map("".join)
seeded = settings(max_examples=300, derandomize=True, database=None, deadline=None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\n::add-mask::b", "a ::add-mask::b"),
        (" ::error::a", "'::error::a"),
        ("a ##[group]", "a ## [group]"),
        ("é 模型", "é 模型"),
    ],
)
def test_plain_defuses_commands_and_keeps_the_words(text, expected):
    assert plain(text) == expected


@seeded
@given(texts)
def test_plain_text_is_one_harmless_line(text):
    line = plain(text)
    assert not line.startswith("::")
    assert not any(piece in line for piece in ("##[", "\n", "\r", "\x1b", "\x9b", "\u202e"))


@seeded
@given(texts.filter(plain))
def test_markdown_is_one_code_span_in_one_table_cell(text):
    tokens = MarkdownIt("commonmark").enable("table").parse(f"| a | b |\n|---|---|\n| {markdown(text)} | end |")
    cell, last = [token for token in tokens if token.type == "inline"][2:]
    assert ([child.type for child in cell.children], last.content) == (["code_inline"], "end")
