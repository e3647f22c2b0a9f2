"""What a language model is told of the related issues that only the index knows."""

from dataclasses import replace

import pytest

from tests.fakes.github import Fault
from tests.fakes.openai_server import FakeOpenAI
from tests.learn.histories import index_of
from tests.live.harness import plan_of
from tests.live.test_related import BODY, TITLE, bury
from triage.assemble import ClassifierSettings, assemble
from triage.issue import Issue
from triage.model.duplicates import Finder


@pytest.fixture
def server(bot):
    """The index holds two issues with a telling title. One has since been deleted, and the other renamed."""
    deleted, renamed = (bot.open(f"{TITLE} lets anyone run code", BODY, labels=["triaged"]) for _ in range(2))
    rows = [Issue(each.number, each.title, BODY, created_at=bot.github.clock.now()) for each in (deleted, renamed)]
    index = index_of(rows, bot.config)
    bot.github.clock.advance(days=1)
    deleted.delete()
    renamed.retitle("a harmless title")
    bot.github.clock.advance(hours=1)
    bury(bot, 101)
    with FakeOpenAI() as fake:
        pipeline = assemble(bot.config, ClassifierSettings(base_url=fake.url), None, pytest.fail)
        bot.pipeline = lambda: replace(pipeline, find_related=Finder(index))
        yield fake


def is_for_issues(request):
    return "LookUp" in str(request.body) and "$n0" in str(request.body)


@pytest.mark.parametrize("trigger", ["event", "sweep"])
def test_only_present_titles_are_sent_and_one_request_finds_them(bot, server, trigger):
    issue = bot.open(TITLE, BODY)

    report = bot.event(issue) if trigger == "event" else bot.sweep()

    assert plan_of(report).related == (2,)
    assert "a harmless title" in str(server.requests) and "anyone run code" not in str(server.requests)
    assert sum(map(is_for_issues, bot.github.requests)) == 1


def test_when_the_look_up_fails_the_issue_is_triaged_without_them(bot, server):
    bot.github.faults.append(Fault(403, matches=is_for_issues))

    report = bot.event(bot.open(TITLE, BODY))

    assert plan_of(report).add_labels and "fewer related issues" in report.warnings[0]
    assert server.requests and "anyone run code" not in str(server.requests)
