import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triage.read.parts import read_parts, without_subscribers

MARKERS = ["Collecting environment information"]
BODY = """### 🐛 Describe the bug
<!-- A clear description, please. -->
Calling it twice fails.

```python
import torch
torch.ones(2).frob()
```

```
Traceback (most recent call last):
  File "C:\\lib\\outer.py", line 3, in f
  File "/lib/inner.py", line 9, in g
RuntimeError: no frob
```

### Versions

PyTorch version: 2.13.0

cc @someone @a-team/b
"""


@pytest.mark.parametrize(
    "body", [BODY, BODY.replace("\n", "\r\n"), " ".join(BODY.split())], ids=["LF", "CRLF", "joined"]
)
def test_a_form_is_read_by_its_parts(body):
    parts = read_parts("  A  title ", body, MARKERS)
    assert (parts.title, parts.form) == ("A title", "🐛 Describe the bug\nVersions")
    assert parts.prose.strip() == "Calling it twice fails."
    assert parts.code.split() == ["import", "torch", "torch.ones(2).frob()"]
    assert (parts.errors, parts.frames) == (("RuntimeError: no frob",), ("C:/lib/outer.py", "/lib/inner.py"))
    assert parts.environment == "PyTorch version: 2.13.0"


def test_unfenced_code_output_and_dump_are_told_from_prose():
    body = "This:\nimport torch\nx = f(1)\nTraceback (most recent call last):\nKeyError: 1\nWhy?\n"
    parts = read_parts("t", f"{body}Collecting environment information...\nOS: Windows\nThat is all I know.", MARKERS)
    assert parts.prose == "This:\nWhy?\nThat is all I know."
    assert (parts.code, parts.errors) == ("import torch\nx = f(1)", ("KeyError: 1",))
    assert parts.environment.endswith("OS: Windows")


def test_an_unclosed_fence_ends_at_the_forms_next_heading():
    parts = read_parts("t", "```python\n# a comment\nf(1)\n### Versions\n2.13.0")
    assert (parts.code, parts.environment) == ("# a comment\nf(1)", "2.13.0")


def test_printing_an_error_is_code():
    parts = read_parts("t", '```python\nimport os\nprint(f"Max Error: {e}")\n```')
    assert (parts.errors, parts.output) == ((), "")


def test_colour_codes_and_decomposed_accents_make_no_difference():
    assert read_parts("Donne\u0301es", "\x1b[1;31mKeyError\x1b[0m: 1") == read_parts("Données", "KeyError: 1")


def test_a_no_break_space_between_words_is_a_space():
    assert read_parts("t", "It gives a\xa0wrong\xa0result.") == read_parts("t", "It gives a wrong result.")


def test_subscriber_lines_are_removed():
    assert without_subscribers("a\r\ncc @x @y-z\r\ncc is a compiler") == "a\r\ncc is a compiler"


@settings(max_examples=400, derandomize=True, database=None, deadline=None)
@given(
    st.lists(
        st.sampled_from(["```", "~~~py", "\n", "### Versions", "# ", "**", "KeyError: ", "    ", "\0"]) | st.text("ab ")
    )
)
def test_no_word_is_lost_whatever_surrounds_it(pieces):
    middle = len(pieces) // 2
    parts = read_parts("t", "".join([*pieces[:middle], "\nthe needle here\n", *pieces[middle:]]), MARKERS)
    assert "the needle here" in "".join([parts.prose, parts.code, parts.output, parts.environment])


MARKS = [
    "\n",
    "\n\n",
    "> ",
    ">>> ",
    "- ",
    "- [ ] ",
    "1. ",
    "    ",
    "\t",
    "```",
    "~~~",
    "### ",
    "**a**",
    "===",
    "|",
    "-|-",
]
MARKS += [
    "[a]: ",
    "[a]",
    "we.tl/a",
    "<!--",
    "-->",
    "<pre>",
    "<blockquote>",
    "<br>",
    "no",
    "a?",
    "a: ",
    "Versions",
    " ",
    "\x0c",
]


@settings(max_examples=400, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(MARKS), max_size=25).map("".join))
def test_any_markdown_reads_the_same_with_either_line_ending(body):
    assert read_parts("t", body.replace("\n", "\r\n"), MARKERS) == read_parts("t", body, MARKERS)


def test_a_blank_line_in_code_after_a_python_prompt():
    assert read_parts("t", ">>> ```\n>>>\n\n>>> f(1)").code.endswith(">>> f(1)")


@pytest.mark.parametrize("filler", ["- a\n" * 3000, "a\n" * 3000, "> a\n\nb\n\n" * 2000], ids=len)
def test_what_follows_thousands_of_blocks_or_lines_is_still_read(filler):
    assert "It segfaults." in read_parts("A title", f"{filler}\nIt segfaults.").prose


def test_a_long_log_right_below_a_sentence_is_still_a_log():
    parts = read_parts("A title", "The log:\n```\n" + "step done\n" * 3000 + "```\nThat is all.")
    assert parts.prose == "The log:\nThat is all."
