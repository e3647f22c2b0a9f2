"""Particular ways in which a person's act meets ours. `test_interleaving.py` tries such meetings at random."""

import pytest

from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, WORKFLOW_TOKEN, Fault
from tests.live.harness import LINK, plan_of

every_token = pytest.mark.parametrize("token", [WORKFLOW_TOKEN, APP_TOKEN, PERSONAL_TOKEN])


def after_write(bot, position, act):
    bot.github.faults.append(Fault("proceed", after_effect=True, skip=position, meanwhile=act))


@pytest.mark.parametrize("write", [0, 1])
def test_an_issue_closed_and_reopened_just_after_our_comment_is_not_closed_again(bot, write):
    issue = bot.open("question")
    after_write(bot, write, lambda: (issue.close(), issue.reopen()))
    bot.event(issue)
    assert issue.state == "open"
    assert bot.is_idle(issue)


def test_a_label_put_on_and_taken_off_just_after_our_comment_stays_off(bot):
    issue = bot.open("edge")
    after_write(bot, 0, lambda: (issue.label("module: nn"), issue.unlabel("module: nn")))
    bot.event(issue)
    assert set(issue.labels) == {"module: edge cases", "triaged", "bot-triaged"}


def test_an_issue_routed_while_the_look_up_of_the_target_waits_is_not_transferred(bot):
    issue = bot.open("vision")
    is_look_up = lambda request: "query Repository" in str(request.body)  # noqa: E731
    bot.github.faults.append(Fault(403, matches=is_look_up, headers={"retry-after": "40"}))
    bot.github.clock.during_wait.append(lambda _: (issue.comment("Ours.", by="maintainer"), issue.label("oncall: jit")))
    assert plan_of(bot.event(issue)).transfer_to is None
    assert (issue.moved_to, issue.labels) == (None, ["bot-triaged", "oncall: jit"])


def test_a_question_retitled_after_a_run_was_cut_off_is_not_closed_on_resuming(bot):
    issue = bot.open("question")
    bot.github.faults.append(Fault(502, skip=1))
    assert bot.event(issue).failed
    issue.retitle("Segfault in torch.save")
    assert plan_of(bot.sweep()).outcome == "review"
    assert issue.state == "open"


def test_a_question_retitled_in_the_instant_before_our_comment_is_not_closed(bot):
    issue = bot.open("question")
    bot.github.faults.append(Fault("proceed", meanwhile=lambda: issue.retitle("Segfault in torch.save")))
    assert plan_of(bot.event(issue)).outcome == "review"
    assert issue.state == "open"


@pytest.mark.parametrize(
    ("token", "maintainer"),
    [(WORKFLOW_TOKEN, "maintainer"), (PERSONAL_TOKEN, "maintainer"), (PERSONAL_TOKEN, "operator")],
)
def test_a_link_that_a_maintainer_put_back_stays(bot, token, maintainer):
    bot.token, issue = token, bot.open("bug", LINK)
    bot.event(issue)
    issue.edit(LINK, by=maintainer)
    bot.event(issue, "edited", maintainer)
    bot.reply(issue, "Thanks for that.")
    assert issue.body == LINK
    assert bot.is_idle(issue)


@every_token
def test_a_maintainer_who_takes_the_marker_off_and_puts_it_back_has_not_made_an_undo(bot, token):
    bot.token, issue = token, bot.open("bug")
    bot.event(issue)
    with bot.github.world.serving():  # however quickly
        issue.unlabel("bot-triaged", "module: nn", "triaged")
        issue.label("bot-triaged")
    assert bot.is_idle(issue)
    assert issue.labels == ["bot-triaged"]


@pytest.mark.parametrize("write", [0, 1])
def test_an_edit_in_the_middle_of_an_undo_is_kept(bot, write):
    issue = bot.open("bug", LINK)
    bot.event(issue)
    after_write(bot, write, lambda: issue.edit("My own words"))
    (reversal,) = bot.undo()
    assert (issue.body, issue.labels, issue.comments) == ("My own words", [], [])
    assert reversal.taken_back == ["the comment", "label module: nn", "label bot-triaged"]
    assert reversal.left_alone == ["the edit of the body: it has been changed since"]


@every_token
def test_two_runs_undone_oldest_first_leave_no_marker(bot, token):
    bot.token, issue = token, bot.open("vague")
    bot.event(issue)
    first = bot.record_path
    bot.reply(issue, "now: bug")
    bot.undo(first)
    assert "bot-triaged" in issue.labels
    bot.undo()
    assert issue.labels == []


@every_token
@pytest.mark.parametrize("trigger", ["event", "sweep"])
@pytest.mark.parametrize(("title", "body"), [("vague", "A body"), ("bug", LINK), ("compile", LINK)])
def test_W2_a_deleted_request_ends_the_wait_and_calls_a_person(bot, title, body, trigger, token):
    bot.token, issue = token, bot.open(title, body)
    bot.event(issue)
    (request,) = issue.comments
    issue.delete_comment(request)
    report = bot.event(issue, "deleted", "maintainer", comment=request) if trigger == "event" else bot.sweep()
    assert plan_of(report).outcome == "review"
    assert not issue.comments
    assert bot.is_idle(issue)


@pytest.mark.parametrize("trigger", ["event", "sweep"])
def test_copilot_is_not_a_person(bot, trigger):
    waiting, urgent = bot.open("vague"), bot.open("bug", labels=["triaged"])
    bot.event(waiting)
    comment, requests = waiting.comment("now: bug", by="Copilot"), len(bot.github.requests)
    urgent.label("high priority", by="Copilot")
    if trigger == "event":
        bot.event(waiting, "created", comment=comment)
        assert len(bot.github.requests) == requests
    bot.event(urgent, "labeled", "Copilot", label="high priority") if trigger == "event" else bot.sweep()
    assert (waiting.labels, urgent.labels) == (["bot-triaged"], ["triaged", "high priority"])


@pytest.mark.parametrize("title", ["question", "rounding", "vision"])
def test_an_issue_that_a_maintainer_has_assigned_is_neither_closed_nor_moved(bot, title):
    issue = bot.open(title)
    issue.assign("insider")
    assert plan_of(bot.event(issue)).outcome == "review"
    assert (issue.state, issue.moved_to) == ("open", None)


@pytest.mark.parametrize("is_cut_off", [False, True])
def test_a_reporter_who_rewrites_an_earlier_comment_just_after_ours_stops_the_close(bot, is_cut_off):
    issue = bot.open("question")
    earlier = issue.comment("Thanks.")
    rewrite = lambda: issue.edit_comment(earlier, "now: crash")  # noqa: E731
    bot.github.faults.append(Fault(502 if is_cut_off else "proceed", after_effect=True, meanwhile=rewrite))
    bot.event(issue)
    bot.sweep()
    assert (issue.state, "triage review" in issue.labels) == ("open", True)


@every_token
@pytest.mark.parametrize("by", ["maintainer", "reporter"])
def test_undoing_an_appeal_does_not_close_an_issue_on_which_people_have_since_written(bot, token, by):
    bot.token, issue = token, bot.open("question")
    bot.event(issue)
    bot.reply(issue, "It is a bug.")
    issue.comment("Here is the fault.", by=by)
    (reversal,) = bot.undo()
    assert (issue.state, len(reversal.left_alone)) == ("open", 1)


@every_token
def test_a_timeline_of_several_pages_is_read_to_its_end_at_every_look(bot, token):
    bot.token, issue = token, bot.open("question")
    for number in range(101):
        issue.comment(f"Attempt {number}.")
    assert plan_of(bot.sweep()).close
    closing_run = bot.record_path
    issue.comment("It is a bug.")
    after_write(bot, 1, lambda: issue.label("oncall: jit"))
    bot.sweep()
    assert (issue.state, issue.labels) == ("open", ["bot-triaged", "oncall: jit"])
    assert bot.undo(closing_run)[0].taken_back == ["the comment", "label bot-triaged"]


@every_token
def test_a_marker_label_of_another_name_and_case_serves_a_close_an_appeal_and_an_undo(bot, token):
    bot.configure('[labels]\nmarker = "Robot/Seen"')
    bot.repository.add_label("robot/SEEN")
    bot.token, issue = token, bot.open("question")
    bot.event(issue)
    closing_run = bot.record_path
    issue.comment("It is a bug.")
    bot.sweep()
    assert (issue.state, issue.labels) == ("open", ["robot/SEEN", "triage review"])
    bot.undo()
    bot.undo(closing_run)
    assert (issue.state, issue.labels, bot.sweep().results) == ("open", [], [])


@every_token
def test_a_link_that_a_maintainer_put_back_stays_when_no_other_trace_of_our_run_is_left(bot, token):
    bot.token, issue = token, bot.open("bug", LINK)
    bot.github.faults.append(Fault(502, skip=2))
    assert bot.event(issue).failed
    issue.delete_comment(issue.comments[0])
    issue.edit(LINK, by="maintainer")
    bot.sweep()
    assert (issue.body, "triage review" in issue.labels) == (LINK, True)


def test_a_maintainer_who_clears_away_the_label_of_a_cut_off_undo_is_not_taken_for_the_undo(bot):
    issue = bot.open("question")
    bot.event(issue)
    bot.github.faults.append(Fault(502, skip=3))  # the undo label is made and put on, and the comment is deleted
    assert bot.undo()[0].error
    issue.reopen()
    issue.unlabel("bot-triaged", "bot-triaged-undo")
    bot.manual(issue)
    assert (issue.state, "bot-triaged" in issue.labels) == ("open", False)


@pytest.mark.parametrize("by", ["maintainer", "insider"])
def test_A11_rounding_that_a_maintainer_has_answered_is_only_labelled(bot, by):
    issue = bot.open("rounding")
    issue.comment("Looking.", by=by)
    bot.event(issue)
    assert (issue.state, "triaged" in issue.labels, "triage review" in issue.labels) == ("open", True, False)
