import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from tests.digest.support import digest_of, labelled
from triage.report.digest import digest_document, duration
from triage.report.queue import queue_text
from triage.report.render import as_markdown, as_page, as_text

HOSTILE = "<script>x</script> `|` [a](//b.example) @octocat \x1b[31m\n::error::x ##[error]y \u202e"


class Elements(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.links, self.prose, self.text, self._in_code = set(), [], "", "", False
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]
        self._in_code = tag == "code"

    def handle_endtag(self, tag):
        self._in_code = False

    def handle_data(self, data):
        self.text += data
        self.prose += "" if self._in_code else data


@pytest.fixture
def hostile(bot):
    """A digest with that text in every title and in a label's name."""
    for _ in range(3):
        issue = labelled(bot, HOSTILE, "module: nn", body=f"Segmentation fault {HOSTILE}")
        issue.unlabel("module: nn")
        issue.label(f"module: {HOSTILE}", "triage review")
    return digest_of(bot)


def test_an_issues_text_stays_text_on_the_page(hostile):
    page = Elements(as_page(digest_document(hostile)))
    assert "<script>x</script>" in page.text
    assert not page.tags & {"script", "img", "link", "iframe"}
    assert all(link.startswith(("#", hostile.url)) for link in page.links)


def test_an_issues_text_stays_code_in_the_summary(hostile):
    summary = Elements(MarkdownIt().enable("table").render(as_markdown(digest_document(hostile))))
    assert "@octocat" in summary.text
    assert ("@octocat" in summary.prose, "script" in summary.tags) == (False, False)
    assert {link.rpartition("/issues/")[0] for link in summary.links} == {hostile.url}


def test_an_issues_text_stays_code_in_the_queue(hostile):
    queue = Elements(MarkdownIt().render(queue_text(hostile)))
    assert "@octocat" in queue.text
    assert ("@octocat" in queue.prose, "script" in queue.tags) == (False, False)
    assert {link.rpartition("/issues/")[0] for link in queue.links} == {hostile.url}


def test_the_queue_leaves_no_backlink_on_github_com(hostile):
    entry = hostile.needs_person[0].model_copy(update={"url": "https://github.com/o/r/issues/1", "why": "See #7."})
    queue = Elements(MarkdownIt().render(queue_text(hostile.model_copy(update={"needs_person": (entry,)}))))
    assert queue.links == ["https://redirect.github.com/o/r/issues/1"]
    assert re.findall(r"#\d+", queue.prose) == ["#1"]  # the link's own words


def test_the_largest_queue_fits_githubs_limit_and_says_what_is_left_out(hostile):
    entry = hostile.needs_person[0]
    entry = entry.model_copy(update={"title": "`" * 300, "why": "x" * 900, "boxes": entry.boxes * 60})
    text = queue_text(hostile.model_copy(update={"needs_person": (entry,) * 5000}))
    assert 30_000 < len(text) <= 65_536
    assert f"{5000 - text.count('- [#'):,} more" in text


def test_an_issues_text_commands_neither_a_terminal_nor_the_runner(hostile):
    lines = [*as_text(digest_document(hostile))]
    assert any("@octocat" in line for line in lines)
    assert all(line.isprintable() and "##[" not in line and not line.lstrip().startswith("::") for line in lines)


def test_the_largest_summary_fits_the_runners_limit(hostile):
    wide = "\N{PILE OF POO}" * 5000
    lists = {
        "needs_person": (hostile.needs_person[0].model_copy(update={"title": wide, "why": wide}),) * 5000,
        "mistakes": (hostile.mistakes[0].model_copy(update={"title": wide, "what": wide}),) * 5000,
        "advice": (hostile.advice[0].model_copy(update={"problem": wide, "change": wide}),) * 500,
    }
    summary = as_markdown(digest_document(hostile.model_copy(update=lists)))
    assert len(summary.encode()) < 2**20
    assert "The page lists 4,9" in summary


def test_an_empty_digest_says_so_in_every_form(bot):
    digest = digest_of(bot)
    for shown in (
        as_page(digest_document(digest)),
        as_markdown(digest_document(digest)),
        "\n".join([*as_text(digest_document(digest))]),
    ):
        assert "Nothing needs a person" in shown
        assert "handled no issue" in shown


def test_durations_are_in_the_largest_unit_that_hides_little():
    assert [*map(duration, (1, 90, 5400, 86_400, 260_000))] == [
        "1 second",
        "90 seconds",
        "90 minutes",
        "24 hours",
        "3 days",
    ]
