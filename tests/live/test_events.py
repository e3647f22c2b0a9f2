from datetime import timedelta

import pytest

from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, Fault
from tests.live.harness import LINK, plan_of
from triage.live import Event
from triage.live.events import skip_event
from triage.support.errors import InputError


@pytest.mark.parametrize("token", [APP_TOKEN, PERSONAL_TOKEN])
def test_the_events_that_our_own_changes_cause_cost_nothing(bot, token):
    bot.token, issue, caused = token, bot.open("compile", LINK), []
    us = bot.github.tokens[token].login

    def deliver():
        payloads = [
            ("issue_comment", bot.github.payload("created", issue, us, comment=issue.comments[0])),
            ("issues", bot.github.payload("edited", issue, us, changes={"body": {"from": LINK}})),
            ("issues", bot.github.payload("labeled", issue, us, label="module: dynamo")),
        ]
        caused.append(Event(*payloads[len(caused)]))

    bot.github.faults.append(Fault("proceed", after_effect=True, times=3, meanwhile=deliver))
    bot.event(issue)
    assert [bot.run(event).requests for event in caused] == [0, 0, 0]
    assert bot.classifier.seen == [1]


@pytest.mark.parametrize(
    ("action", "options"),
    [
        ("assigned", {}),
        ("closed", {}),
        ("transferred", {}),
        ("opened", {"pull": True}),
        ("opened", {"labels": ["oncall: jit"]}),
        ("edited", {"labels": ["triaged"]}),
        ("labeled", {"labels": ["bot-triaged"]}),
        ("edited", {"labels": ["bot-triaged", "triage review"]}),
    ],
)
def test_an_event_that_cannot_matter_costs_nothing(bot, action, options):
    assert plan_of(bot.event(bot.open("bug", **options), action)).outcome == "skipped"
    assert not bot.github.requests
    assert not bot.classifier.seen


@pytest.mark.parametrize("action", ["labeled", "edited", "reopened", "unlocked"])
def test_a_later_event_stands_in_for_an_opened_event_that_was_dropped(bot, action):
    assert plan_of(bot.event(bot.open("bug"), action)).outcome == "triaged"


def test_the_issue_is_read_as_it_is_now_and_not_from_the_payload(bot):
    issue = bot.open("question")
    stale = Event("issues", bot.github.payload("opened", issue))
    issue.edit("now: bug")
    assert plan_of(bot.run(stale)).outcome == "triaged"


def test_2_an_issue_that_arrived_by_transfer_stays(bot):
    issue = bot.open("vision")
    assert plan_of(bot.event(issue, changes={"old_issue": {"number": 7}})).outcome == "triaged"


def test_2_a_transfer_to_the_repository_itself_is_none(bot):
    assert plan_of(bot.event(bot.open("here"))).outcome == "triaged"


@pytest.mark.parametrize("payload", [{}, {"issue": None}, {"issue": {"number": "1"}}])
def test_an_event_without_an_issue_is_an_error(bot, payload):
    with pytest.raises(InputError, match="names no issue"):
        bot.run(Event("issues", payload))


def test_an_idle_event_is_known_before_the_release_is_looked_up(bot):
    issue = bot.open("bug", labels=["triaged", "high priority"])
    event, now = Event("issues", bot.github.payload("edited", issue)), bot.github.clock.now()
    assert plan_of(skip_event(event, bot.config, has_release=False, now=now)).outcome == "skipped"
    assert skip_event(event, bot.config, has_release=True, now=now) is None
    issue.label("release triage")
    assert skip_event(Event("issues", bot.github.payload("edited", issue)), bot.config, has_release=True, now=now)


@pytest.mark.parametrize(("status", "days", "passes"), [(502, 0, True), (502, 31, False), (422, 0, False)])
def test_a_failure_is_marked_as_passing_only_when_a_sweep_will_mend_it(bot, status, days, passes):
    issue = bot.open("bug", age=timedelta(days=days))
    bot.github.faults.append(Fault(status))
    report = bot.event(issue)
    assert (report.failed, report.sweep_will_finish) == (True, passes)
