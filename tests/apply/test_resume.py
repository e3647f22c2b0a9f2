"""A plan that is resumed from its comment still yields to what people did in between."""

import pytest

from tests.fakes.github import APP_TOKEN, Fault
from tests.live.harness import LINK, plan_of


def interrupted(bot, title, body="A body", writes=1):
    issue = bot.open(title, body)
    bot.github.faults.append(Fault(502, skip=writes))
    assert bot.event(issue).failed
    bot.classifier.seen.clear()
    return issue


@pytest.mark.parametrize(("title", "body"), [("question", ""), ("vision", LINK)])
@pytest.mark.parametrize(
    "act",
    [
        lambda issue: issue.comment("No, this is a bug here."),
        lambda issue: issue.edit("Clearer now"),
        lambda issue: issue.label("module: cuda"),
        lambda issue: issue.label("triage review"),
    ],
    ids=["comment", "edit", "label", "review"],
)
def test_a_close_or_transfer_is_handed_to_a_person_once_anybody_has_acted(bot, act, title, body):
    issue = interrupted(bot, title, body)
    act(issue)
    assert plan_of(bot.sweep()).outcome == "review"
    assert (issue.state, issue.moved_to) == ("open", None)
    assert {"bot-triaged", "triage review"} <= set(issue.labels)
    assert not bot.classifier.seen


def test_A4_a_reopened_issue_is_not_closed_again(bot):
    issue = bot.open("question")
    bot.event(issue)
    issue.reopen(by="reporter")
    assert plan_of(bot.event(issue, "reopened")).outcome == "review"
    assert issue.state == "open"
    assert bot.is_idle(issue)


def test_A4_a_label_removed_since_is_not_put_back(bot):
    issue = interrupted(bot, "edge")
    issue.label("module: nn")
    issue.unlabel("module: nn")
    bot.sweep()
    assert set(issue.labels) == {"module: edge cases", "triaged", "bot-triaged"}


def test_7_triaged_is_withheld_once_a_person_has_asked_for_review(bot):
    issue = interrupted(bot, "edge")
    issue.label("triage review")
    bot.sweep()
    assert "module: edge cases" in issue.labels
    assert "triaged" not in issue.labels


@pytest.mark.parametrize("label", ["oncall: pt2", "oncall: jit", "triaged"])
def test_0_nothing_is_resumed_on_an_issue_that_a_person_has_routed(bot, label):
    issue = interrupted(bot, "bug", LINK)
    issue.label(label)
    assert bot.is_idle(issue)


def test_A11_the_body_is_not_edited_once_a_maintainer_has_commented(bot):
    issue = interrupted(bot, "bug", LINK)
    issue.comment("That file is fine.", by="insider")
    bot.sweep()
    assert issue.body == LINK
    assert "bot-triaged" in issue.labels


def test_A2_holds_for_a_marker_that_was_tampered_with(bot):
    issue = interrupted(bot, "edge")
    (comment,) = issue.comments
    tampered = comment.body.replace('"module: nn"', '"high priority"').replace('"close":false', '"close":true')
    issue.edit_comment(comment, tampered.replace('"numerical_accuracy"', '"another"'))
    bot.sweep()
    assert issue.state == "open"
    assert "high priority" not in issue.labels


def test_an_app_finishes_what_the_workflows_token_began(bot):
    issue = interrupted(bot, "question")
    bot.token = APP_TOKEN
    bot.sweep()
    assert (issue.state, len(issue.comments), bot.classifier.seen) == ("closed", 1, [])
