"""An issue's state is what our markers say, whatever other workflows, tokens and people do around them."""

from datetime import timedelta
from pathlib import Path

import pytest

from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, WORKFLOW_TOKEN, Fault
from tests.live.harness import LINK, RULES, form, plan_of, state
from tests.live.test_waiting import CLOSING, WITH_LABEL, asked, every_token
from triage.live import Event

WORKFLOW, OLD = "github-actions[bot]", timedelta(days=900)
DATA = Path(__file__).parents[1] / "data"


@pytest.mark.parametrize("trigger", ["event", "sweep"])
@pytest.mark.parametrize("label", ["module: cuda", "needs info"])
def test_an_answer_is_read_although_another_workflow_adds_a_label_first(bot, label, trigger):
    issue = asked(bot, WITH_LABEL)
    answer = issue.comment("now: crash")
    issue.unlabel("needs info", by=WORKFLOW)
    issue.label(label, by=WORKFLOW)
    bot.event(issue, "created", comment=answer) if trigger == "event" else bot.sweep()
    assert {"module: crash", "triage review"} < set(issue.labels)


@every_token
@pytest.mark.parametrize("typed", ["Note: also see the FAQ.\n\n", "Note. "])
def test_a_reply_counts_after_a_maintainer_has_typed_above_our_request(bot, token, typed):
    bot.token = token
    issue = asked(bot, WITH_LABEL)
    (request,) = issue.comments
    issue.edit_comment(request, typed + request.body)
    assert plan_of(bot.reply(issue, "now: bug")).outcome == "triaged"
    assert typed.strip() in request.body and bot.is_idle(issue)


def test_a_wait_still_ends_when_a_maintainer_has_erased_our_marker(bot):
    issue = asked(bot, "")
    issue.edit_comment(issue.comments[0], "Please add a script.")
    bot.sweep()
    assert (sorted(issue.labels), len(issue.comments)) == (["bot-triaged", "module: nn", "triage review"], 1)


def test_the_deletion_of_another_workflows_comment_is_not_taken_for_ours(bot):
    new, waiting, done = bot.open("bug", LINK), asked(bot, WITH_LABEL), bot.open("bug")
    bot.event(done)
    for issue in (new, waiting, done):
        issue.delete_comment(issue.comment("Welcome!", by=WORKFLOW))
    assert [result.verdict.plan.number for result in bot.sweep().results] == [new.number]
    assert (LINK in new.body, len(new.comments), "triage review" in new.labels) == (False, 1, False)
    assert plan_of(bot.reply(waiting, "now: bug")).outcome == "triaged"


def test_a_link_is_never_removed_without_a_comment_that_says_why(bot):
    issue = bot.open("bug")
    bot.event(issue)
    issue.delete_comment(issue.comment("Welcome!", by=WORKFLOW))
    issue.edit(LINK)
    bot.event(issue, "edited")
    assert (issue.body, issue.comments, "triage review" in issue.labels) == (LINK, [], True)


def test_a_bystanders_comment_starts_no_first_pass_on_an_old_issue(bot):
    issue = bot.open("vague", age=OLD)
    assert "too old" in plan_of(bot.reply(issue, "Any news?", by="bystander")).reasons[0].text
    bot.sweep()
    assert not bot.github.writes
    whole_backlog = Event("issue_comment", bot.github.payload("created", issue, comment=issue.comments[0]), 0)
    assert plan_of(bot.run(whole_backlog)).outcome == "waiting"


def test_a_sweep_ends_a_wait_on_an_issue_of_any_age(bot):
    issue = bot.open("vague", age=OLD)
    assert plan_of(bot.reply(issue, "It still happens.")).outcome == "waiting"
    bot.sweep_after(14)
    assert "triage review" in issue.labels


@every_token
def test_a_changed_field_takes_off_only_what_we_added_for_the_old_answer(bot, token):
    bot.configure(f'{RULES}\n[[rules]]\nwhen = {{ field = "Device", is = "NN" }}\nadd = "module: nn"')
    bot.token, issue = token, bot.open("bug", form("CPU"))
    bot.event(issue)  # the classifier gives `module: nn`
    issue.label("module: cuda", "triage review", by="operator")
    issue.edit(form("Other"))
    assert plan_of(bot.event(issue, "edited")).remove_labels == ("module: cpu",)
    assert {"module: nn", "module: cuda"} < set(issue.labels)


@every_token
@pytest.mark.parametrize("between", ["CUDA", "Other"])
def test_an_area_comes_back_when_the_change_of_a_field_is_undone(bot, token, between):
    bot.configure()
    bot.token, issue = token, bot.open("unsure", form("CPU"))
    for device in (between, "CPU"):
        bot.event(issue, "edited")
        issue.edit(form(device))
    bot.event(issue, "edited")
    assert [name for name in issue.labels if name.startswith("module:")] == ["module: cpu"]
    assert bot.is_idle(issue)


INTEREST = {
    "label": lambda issue: issue.label("confirmed", by="insider"),
    "milestone": lambda issue: setattr(issue, "milestone", 1),
    "pin": lambda issue: setattr(issue, "pinned", True),
    "parent": lambda issue: setattr(issue, "parent", 1),
    "status": lambda issue: setattr(issue, "status", "Planned"),
    "pull request": lambda issue: setattr(issue, "linked_pull_requests", 1),
    "version in the title": lambda issue: issue.retitle("vague on 2.12"),
}


@pytest.mark.parametrize("is_warned", [False, True])
@pytest.mark.parametrize("sign", INTEREST)
def test_silence_never_closes_against_a_sign_of_interest(bot, sign, is_warned):
    issue = asked(bot, CLOSING)
    bot.sweep_after(13 * is_warned)
    INTEREST[sign](issue)
    bot.sweep_after(15, 8)
    assert (issue.state, len(issue.comments), "triage review" in issue.labels) == ("open", 1 + is_warned, True)


def test_a_request_that_names_the_day_needs_no_warning(bot):
    bot.configure('[waiting]\nclose_after_days = 3\n[[rules]]\nask = "soon"')
    issue = bot.open("bug")
    bot.event(issue)
    assert f"by {bot.github.clock.now() + timedelta(days=3):%Y-%m-%d}." in issue.comments[0].body
    bot.sweep_after(2)
    assert issue.state == "open"
    bot.sweep_after(1)
    assert (issue.state, len(issue.comments)) == ("closed", 2)


@every_token
def test_an_answer_is_read_once_where_there_is_no_triaged_label(bot, token):
    bot.token = token
    issue = asked(bot, 'off = ["triaged"]', labels=["module: nn"])
    bot.reply(issue, "now: bug")
    bot.configure('off = ["triaged"]\n[[rules]]\nwhen = { label = "module: cpu" }\ncomment = "details"')
    issue.label("module: cpu")
    bot.sweep_after(0, 20)
    assert (bot.classifier.seen, len(issue.comments), "triage review" in issue.labels) == ([1, 1], 2, False)


@pytest.mark.parametrize("on_github", [False, True], ids=["in the configuration", "on GitHub too"])
def test_a_wait_outlasts_the_renaming_of_its_label(bot, on_github):
    issue = asked(bot, WITH_LABEL)
    bot.configure('[waiting]\nlabel = "waiting"')
    bot.repository.rename_label("needs info", "waiting") if on_github else bot.repository.add_label("waiting")
    assert bot.is_idle(issue)
    bot.reply(issue, "now: bug")
    assert sorted(issue.labels) == ["bot-triaged", "module: nn", "triaged"]


@pytest.mark.parametrize("closer", [APP_TOKEN, PERSONAL_TOKEN])
def test_an_appeal_outlasts_a_change_of_token_between_asking_and_closing(bot, closer):
    issue = asked(bot, CLOSING)
    bot.token = closer
    bot.sweep_after(14, 7)
    assert issue.state == "closed"
    bot.token = WORKFLOW_TOKEN
    bot.reply(issue, "Sorry, I was away.")
    assert (issue.state, "triage review" in issue.labels, "needs info" in issue.labels) == ("open", True, False)


def test_a_sweep_finishes_the_appeal_of_a_run_that_failed_just_after_reopening_an_old_issue(bot):
    issue = bot.open("question", age=OLD)
    bot.manual(issue)
    bot.github.faults.append(Fault(502, matches=lambda request: request.path.endswith("/labels") and request.is_write))
    assert bot.reply(issue, "It is a bug.").failed
    assert (issue.state, issue.labels) == ("open", ["bot-triaged"])
    bot.sweep()
    assert "triage review" in issue.labels


@pytest.mark.parametrize("trigger", ["event", "sweep"])
def test_the_reporters_edit_appeals_too(bot, trigger):
    issue = bot.open("question")
    bot.event(issue)
    issue.retitle("crash after all")
    bot.event(issue, "edited") if trigger == "event" else bot.sweep()
    assert (issue.state, "triage review" in issue.labels) == ("open", True)


@pytest.mark.parametrize(
    ("act", "is_in_hand"),
    [
        (lambda issue: issue.assign("insider"), True),
        (lambda issue: issue.comment("I am on it.", by="insider"), True),
        (lambda issue: issue.comment("Me too.", by="bystander"), False),
    ],
    ids=["assigned", "answered", "only labelled"],
)
def test_a_first_pass_does_not_flag_what_a_maintainer_has_in_hand(bot, act, is_in_hand):
    issue = bot.open("crash")
    issue.label("module: cuda")
    act(issue)
    bot.sweep()
    assert ("triage review" in issue.labels, "triaged" in issue.labels) == (not is_in_hand, False)
    assert "module: crash" in issue.labels and bot.is_idle(issue)


@pytest.mark.parametrize(
    ("title", "act", "is_removed"),
    [
        ("bug", lambda issue: None, True),
        ("crash", lambda issue: None, True),
        ("feature", lambda issue: None, False),
        ("jit", lambda issue: None, False),
        ("bug", lambda issue: issue.comment("Please attach it.", by="insider"), False),
    ],
)
def test_a_link_that_the_reporter_edits_in_goes_while_the_issue_is_still_ours(bot, title, act, is_removed):
    issue = bot.open(title)
    bot.event(issue)
    act(issue)
    comments = len(issue.comments)
    for text in ("See", "Again"):
        issue.edit(f"{text} {LINK}")
        bot.event(issue, "edited")
        assert (LINK not in issue.body, len(issue.comments) - comments) == (is_removed, is_removed)
    assert bot.is_idle(issue)


@pytest.mark.parametrize("version", [1, 2, 3])
class TestStoredMarkers:
    @pytest.fixture
    def issue(self, bot, version):
        """As a run left it that was cut off just after its comment."""
        bot.configure()
        issue = bot.open("bug", LINK)
        issue.comment((DATA / f"format-{version}/comment.md").read_text(), by=WORKFLOW)
        return issue

    def test_the_plan_is_resumed_and_the_answer_is_read_and_undone(self, bot, issue):
        assert plan_of(bot.sweep()).outcome == "waiting"
        assert (LINK in issue.body, "module: nn" in issue.labels, bot.classifier.seen) == (False, True, [])
        issue.comment("Here is a script.")
        waiting = state(issue)
        assert plan_of(bot.sweep()).outcome == "triaged"
        bot.undo()
        assert state(issue) == waiting

    def test_nothing_is_closed_that_was_not_warned(self, bot, issue):
        bot.sweep_after(0, 44)
        assert (issue.state, "I will close this issue on" in issue.comments[-1].body) == ("open", True)
        bot.sweep_after(6)
        assert issue.state == "open"
        bot.sweep_after(1)
        assert issue.state == "closed"
