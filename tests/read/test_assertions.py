"""Only what the reporter asserts reaches a classifier (A9)."""

import pytest

from triage.read.parts import read_parts


def asserted(body):
    parts = read_parts("A title", body, ["Collecting environment"])
    return "\n".join([parts.prose, parts.code, parts.output]).lower()


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "- [ ] It ends in a segfault",
        "1. [ ] It ends\n   in a segfault",
        "☐ segfault",
        "Segfault: no",
        "Segfault:false",
        '"Not a segfault" is what the maintainer said.',
        "**Segfault:** None so far.",
        "- Segfault - n/a",
        "Is it a segfault? No, it raises.",
        "Is it a segfault?\n\nNot that I know of",
        "**Is it a segfault?** It only raises.",
        "### Does it end in a segfault?\n\nNo",
        "### Does it end in a segfault?\n\n- [ ] Yes\n- [x] No",
        "### If the process ends in a segfault, which signal did the shell report?\n\n_No response_",
        "| Check | Answer |\n|---|---|\n| Segfault | no |",
        "| Segfault | Hang |\n|---|---|\n| no | yes |",
        "<table><tr><td>Segfault</td><td>no</td></tr></table>",
        "<!-- Say whether\n\nit is a segfault. -->",
        "It is ~~a segfault~~ an exception.",
        "> Mine ends in a segfault.\n\nMine only raises.",
        "In #12 somebody wrote:\n> Segmentation fault (core dumped)\n\nMine only raises.",
        "The docs warn:\n<blockquote>This may segfault.</blockquote>",
        'The old ticket was closed with "cannot see a segfault".',
        "See https://example.com/segfault, [this](https://example.com/segfault) and [that][1].\n\n[1]: /a/segfault",
        "![segfault](https://example.com/a.png) <img alt='segfault' src='a.png'>",
    ],
)
def test_what_is_not_asserted_is_left_out(text, line_break):
    said = asserted(f"The sum is odd.\n\n{text}".replace("\n", line_break))
    assert "the sum is odd" in said
    assert "seg" not in said


@pytest.mark.parametrize(
    "text",
    [
        "- [x] It ends in a segfault",
        "- [ ] It hangs\nIt ends in a segfault.",
        "Segfault: yes",
        "Hang: no. It is a segfault.",
        "Segfault: no traceback is printed",
        "### Does it end in a segfault?\n\nYes",
        "| Segfault | Hang |\n|---|---|\n| yes | no |",
        "<details><summary>Log</summary>\n```\nsegfault\n```\n</details>",
        "I get:\n> segfault at 0",
        "> Segmentation fault (core dumped)",
        "In #12 somebody wrote:\n> It ends in a segfault.\n\nSame here.",
        "Somebody wrote:\n> It hangs.\nMine is a segfault.",
        "### What happened\n\n> It ends in a segfault.",
        'The shell says "segfault in worker".',
        "See [the segfault](https://example.com).",
        ">>> segfault()",
        "[rank0]: segfault",
        "> " * 40 + "Segmentation fault",
        "### Environment\n\nLinux, CPU only\n\nSegmentation fault (core dumped)",
        "### Environment\n\nOS: Linux\nWhen I call it there is a segfault.",
        "### Environment\n\nmacOS\n\nResult: SIGSEGV on line 2",
        "### Environment\n\nLinux\n```\nx = segment(3)\n```",
        "Collecting environment\nOS: Linux\nFatal Python error: Segmentation fault",
    ],
)
def test_what_is_asserted_is_kept(text):
    assert "seg" in asserted(f"The sum is odd.\n\n{text}")


def test_a_value_of_none_is_no_denial():
    assert asserted("x.grad: None\n\n### Actual output\n\nNone").split() == ["x.grad:", "none", "none"]


@pytest.mark.parametrize("text", ["CPU: True, GPU: False", "Does it work on the GPU? No."])
def test_a_no_that_tells_of_a_failure_is_kept(text):
    assert asserted(text) == f"{text.lower()}\n\n"


def test_a_heading_answered_no_leaves_the_form_too():
    assert read_parts("t", "### Regression\n\nNo\n\n### Steps\n\nRun it.").form == "Steps"


def test_a_body_that_lost_its_line_breaks_keeps_its_boxes_apart():
    said = asserted("The sum is odd. " * 15 + "- [ ] It is a segfault - [x] It hangs - [ ] It leaks. Then it stops.")
    assert [word in said for word in ("segfault", "hangs", "leaks", "stops")] == [False, True, False, True]


def test_indented_code_is_code_and_indented_sentences_are_prose():
    parts = read_parts("t", "Run:\n\n    x = f(1)\n\nThen:\n\n    It prints the wrong sum.")
    assert (parts.code.strip(), parts.prose) == ("x = f(1)", "Run:\nThen:\nIt prints the wrong sum.")


@pytest.mark.parametrize("label", ["A:", "Answer:", "**A:**", "**Answer**:", "\nA1:"])
def test_an_answer_under_its_question_may_have_a_label(label):
    assert "crash" not in read_parts("", f"Q: Any crash or segfault?\n{label} No.").prose
    assert "crash or segfault: yes" in read_parts("", f"Q: Any crash or segfault?\n{label} Yes.").prose
