import pytest

from tests.classify.llm.support import pytorch
from triage.classify.llm.grounding import Quotes, names_repository
from triage.issue import Comment, Issue
from triage.read.facts import Facts

ISSUE = Issue(
    1,
    "如何冻结模型的前几层",
    "### Describe the bug please\n<!-- Ask on the forum instead -->\n- [ ] I searched the existing issues\n\n"
    "How can I **freeze** some\n`layers`?\n```python\nmodel.layers.requires_grad_(False)\n```\n"
    "### Versions\nCollecting environment information now",
    author="reporter",
    comments=(Comment("stranger", "This is only a usage question"), Comment("reporter", "I mean during fine-tuning")),
)
QUOTES = Quotes(Facts(ISSUE, pytorch().playbook))


@pytest.mark.parametrize("quote", ["“how can I freeze some layers”", "I mean during fine-tuning", "如何冻结模型"])
def test_the_reporters_words_count_however_they_are_marked_up(quote):
    assert QUOTES.was_said(quote)


@pytest.mark.parametrize(
    "quote",
    [
        "",
        "?!",
        "How can I",
        "How can I unfreeze some layers",
        "Describe the bug please",
        "Ask on the forum instead",
        "I searched the existing issues",
        "Collecting environment information",
        "This is only a usage question",
    ],
)
def test_what_is_trivial_invented_boilerplate_or_a_strangers_does_not(quote):
    assert not QUOTES.supports(quote)


def test_code_is_shown_but_not_said():
    assert QUOTES.supports("model.layers.requires_grad_")
    assert not QUOTES.was_said("model.layers.requires_grad_")


@pytest.mark.parametrize(("text", "named"), [("import torchrl.envs", True), ("pytorch/rl", True), ("a URL", False)])
def test_a_repository_is_named_by_a_whole_word(text, named):
    assert names_repository(text, "pytorch/rl", pytorch().playbook.project) is named


def quotes_of(title, body=""):
    return Quotes(Facts(Issue(1, title, body), pytorch().playbook))


def test_a_placeholder_may_be_quoted_but_is_no_word():
    quotes = quotes_of("Slow", "Reverting https://example.com/1 fixes it for me.")

    assert quotes.was_said("Reverting [link] fixes it")
    assert not quotes.supports("[link] fixes it") and not quotes.occurs("[link]")


def test_a_short_quotation_supports_a_claim_only_where_it_is_all_there_is():
    bare, fuller = quotes_of("windows10"), quotes_of("windows10", "The installer stops half way.")

    assert bare.supports("windows10") and fuller.occurs("windows10")
    assert not any([bare.supports("windows"), bare.supports(""), bare.was_said("windows10")])
    assert not fuller.supports("windows10")
