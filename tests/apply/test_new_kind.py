"""The example of docs/architecture.md: a new kind of write needs its class and its place in `KINDS`, and no more."""

import re
from pathlib import Path

import pytest

from tests.fakes.github import Fault, rest
from tests.live.harness import plan_of
from triage.apply.kinds import KINDS
from triage.apply.kinds.fields import AddLabels
from triage.decide import steps
from triage.report.actions import plan_in_words

EXAMPLE = re.search(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/architecture.md").read_text(), re.S)[1]
exec(EXAMPLE, names := {"__name__": __name__})
Lock = names["Lock"]


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    def lock_it(case, draft):
        return draft.write("spam", "The issue is spam, so it is locked.", "lock", "spam")

    route = ("PUT", "", re.compile(r"/repos/(?P<owner>\w+)/(?P<repo>\w+)/issues/(?P<issue_number>\d+)/lock"), 204)
    monkeypatch.setattr(rest, "ROUTES", [*rest.ROUTES, (*route, lambda call: call.issue.lock(call.token.login))])
    monkeypatch.setattr(steps, "STEPS", (*steps.STEPS, lock_it))
    KINDS.insert(KINDS.index(AddLabels) + 1, Lock)
    yield
    KINDS.remove(Lock)


def test_it_is_sent_reported_and_recorded(bot):
    issue = bot.open("bug")
    assert plan_in_words(plan_of(bot.event(issue))).endswith("lock spam")
    assert issue.locked
    assert '"reason": "spam"' in bot.record_path.read_text()
    assert not bot.undo()[0].error


def test_it_is_resumed(bot):
    issue = bot.open("edge")
    bot.github.faults.append(Fault(502, skip=1))
    assert bot.event(issue).failed
    bot.sweep()
    assert (issue.locked, bot.classifier.seen) == (True, [1])


def test_it_yields_to_a_maintainer(bot):
    issue = bot.open("bug")
    bot.github.faults.append(Fault("proceed", after_effect=True, meanwhile=lambda: issue.comment("Hm.", "maintainer")))
    bot.event(issue)
    assert not issue.locked
