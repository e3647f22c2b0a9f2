"""People win: what they do while an issue is classified, or between two of our writes, is never overwritten."""

import json

import pytest

from tests.fakes.github import Fault
from tests.live.harness import LINK, plan_of, state


def while_classifying(bot, act):
    """The search for related issues is the last request before the classifier is asked."""
    bot.github.faults.append(
        Fault("proceed", True, lambda request: "fragment Candidate" in str(request.body), meanwhile=act)
    )


def after_write(bot, position, act):
    bot.github.faults.append(Fault("proceed", after_effect=True, skip=position, meanwhile=act))


ACTS = {
    "routed": lambda bot, issue: issue.label("oncall: jit"),
    "triaged": lambda bot, issue: issue.label("triaged"),
    "closed": lambda bot, issue: issue.close(),
    "locked": lambda bot, issue: issue.lock(),
    "deleted": lambda bot, issue: issue.delete(),
    "transferred": lambda bot, issue: issue.transfer(bot.vision),
}


@pytest.mark.parametrize("title", ["bug", "question", "vision"])
@pytest.mark.parametrize("act", ACTS)
def test_an_issue_taken_over_during_classification_gets_no_write(bot, act, title):
    issue = bot.open(f"{title} somewhere", LINK)
    while_classifying(bot, lambda: ACTS[act](bot, issue))
    assert plan_of(bot.event(issue)).outcome == "skipped"
    assert not bot.github.writes


def test_an_edit_during_classification_is_classified_and_kept(bot):
    issue = bot.open("question", LINK)
    while_classifying(bot, lambda: issue.edit(f"now: bug {LINK} and more"))
    bot.event(issue)
    assert issue.state == "open"
    assert issue.body.startswith("now: bug [Link removed")
    assert issue.body.endswith("] and more")


def test_A4_a_label_that_came_and_went_meanwhile_stays_off_without_a_second_classification(bot):
    issue = bot.open("crash")
    while_classifying(bot, lambda: (issue.label("module: nn"), issue.unlabel("module: nn")))
    bot.event(issue)
    assert set(issue.labels) == {"module: crash", "triage review", "bot-triaged"}
    assert bot.classifier.seen == [1]


def test_A11_a_maintainer_who_comments_meanwhile_keeps_it_open(bot):
    issue = bot.open("question")
    while_classifying(bot, lambda: issue.comment("I will look.", by="insider"))
    assert plan_of(bot.event(issue)).outcome == "review"
    assert (issue.state, len(issue.comments)) == ("open", 1)


def test_an_edit_between_our_comment_and_our_edit_is_kept(bot):
    issue = bot.open("bug", LINK)
    after_write(bot, 0, lambda: issue.edit("A script in its place"))
    plan = plan_of(bot.event(issue))
    assert issue.body == "A script in its place"
    assert "triaged" in issue.labels
    assert plan.templates == ("request_self_contained_reproduction",)
    assert plan.new_body is None


@pytest.mark.parametrize("title", ["question", "vision"])
def test_a_team_that_takes_it_just_before_the_last_write_keeps_it(bot, title):
    issue = bot.open(title)
    after_write(bot, 1 if title == "question" else 0, lambda: issue.label("oncall: jit"))
    plan = plan_of(bot.event(issue))
    assert (issue.state, issue.moved_to) == ("open", None)
    assert (plan.close, plan.transfer_to, plan.add_labels) == (False, None, ("bot-triaged",))


@pytest.mark.parametrize(("title", "write"), [("bug", 0), ("bug", 1), ("bug", 2), ("question", 2)])
def test_no_write_follows_an_issue_into_another_repository(bot, title, write):
    issue, arrived = bot.open(title, LINK), []
    bot.token = bot.transfer_token  # which could write there
    move = Fault("proceed", skip=write, meanwhile=lambda: arrived.append(state(issue.transfer(bot.vision))))
    bot.github.faults.append(move)
    plan = plan_of(bot.event(issue))
    assert [state(issue)] == arrived
    assert not any("vision" in request.path for request in bot.github.requests)
    assert "transferred or deleted" in plan.reasons[-1].text
    assert len(json.loads(bot.record_path.read_text())["changes"]) == write


def test_a_write_that_waited_for_a_rate_limit_looks_again_first(bot):
    issue, start = bot.open("question"), bot.github.clock.now()
    bot.github.faults.append(Fault(403, headers={"retry-after": "40"}, meanwhile=lambda: issue.label("triaged")))
    assert plan_of(bot.event(issue)).outcome == "skipped"
    assert (bot.github.clock.now() - start).total_seconds() >= 40
    assert not issue.comments


def test_an_issue_that_never_stands_still_is_left_for_later(bot):
    issue = bot.open("bug")
    is_glance = lambda request: "OneSnapshot" in str(request.body)  # noqa: E731
    bot.github.faults.append(Fault("proceed", True, is_glance, times=99, meanwhile=lambda: issue.comment("Hello?")))
    assert "keeps changing" in plan_of(bot.event(issue)).reasons[-1].text
    assert not bot.github.writes


@pytest.mark.parametrize("obstacle", ["workflow token", "bad token", "archived", "missing"])
def test_2_a_refused_transfer_is_flagged_and_names_its_target(bot, obstacle):
    bot.transfer_token = {"workflow token": "", "bad token": "expired"}.get(obstacle, bot.transfer_token)
    bot.vision.archived = obstacle == "archived"
    if obstacle == "missing":
        del bot.github.world.repositories["pytorch/vision"]
    issue = bot.open("vision")
    plan = plan_of(bot.event(issue))
    assert (plan.outcome, plan.transfer_to, issue.moved_to) == ("review", None, None)
    assert set(issue.labels) == set(plan.add_labels) == {"bot-triaged", "triage review"}
    assert any("refused the transfer to pytorch/vision" in reason.text for reason in plan.reasons)
    assert bot.is_idle(issue)


def test_a_token_that_was_refused_a_target_does_not_try_it_again_in_that_run(bot):
    bot.transfer_token, issues = "", [bot.open("vision") for _ in range(3)]
    bot.manual(*issues)
    assert all(set(issue.labels) == {"bot-triaged", "triage review"} for issue in issues)
    assert len(bot.github.writes) == 3 + 1 + 1


def test_a_stale_read_after_our_comment_does_not_double_it(bot):
    issue = bot.open("question")
    bot.github.faults.append(Fault("proceed", after_effect=True, times=2, meanwhile=issue.timeline.clear))
    assert "does not show our comment" in plan_of(bot.event(issue)).reasons[-1].text
    assert sum(request.path.endswith("/comments") for request in bot.github.writes) == 1
