import pytest

from tests.digest.support import CRASH, configured, digest_of, labelled, needs, triaged
from tests.fakes.github import WORKFLOW_TOKEN
from tests.scaffold.widget import EXAMPLE, bug_report
from triage.config import load_config


def test_a_flagged_issue_has_its_reason_age_and_link_even_from_before_the_period(bot):
    issue = triaged(bot, "crash in a convolution", CRASH)
    issue.assign("maintainer", by="rota[bot]")
    bot.github.clock.advance(days=90)
    digest = digest_of(bot, days=7)
    (found,) = digest.needs_person
    assert (digest.handled, found.number, found.grave, round(found.age_days)) == (0, 1, True, 90)
    assert "reports a crash" in found.why
    assert found.url.endswith("/pytorch/pytorch/issues/1")
    assert found.assignees == ("maintainer",)


def test_the_gravest_come_first_and_otherwise_the_longest_waiting(bot):
    older, newer = (labelled(bot, "Add an option to print a summary", "triage review") for _ in range(2))
    appeal = triaged(bot, "question about printing")
    appeal.reopen()
    crash = triaged(bot, "crash in a convolution", CRASH)
    confirmed = bot.open("Add an option to print a summary")
    confirmed.label("triage review", "high priority")
    found = digest_of(bot).needs_person
    assert [each.number for each in found] == [each.number for each in (confirmed, crash, appeal, older, newer)]
    assert found[0].why.startswith("A person marked it `high priority`.")


def test_an_issue_leaves_the_list_once_a_person_has_dealt_with_it(bot):
    seen, closed, answered, assigned, left = (triaged(bot, "crash") for _ in range(5))
    answered.comment("Looking.", by="maintainer")
    assigned.assign("maintainer")
    left.comment("Me too.", by="passer-by")
    seen.unlabel("triage review")
    closed.close()
    digest = digest_of(bot)
    assert (needs(digest), digest.corrected) == ({left.number: ["review"]}, 0)


def test_an_appeal_is_listed_before_and_after_the_bot_has_reopened_the_issue(bot):
    issue, _ = triaged(bot, "question"), triaged(bot, "question")
    reply = issue.comment("But it is a bug.")
    assert needs(digest_of(bot)) == {issue.number: ["appeal"]}
    bot.event(issue, "created", comment=reply)
    digest = digest_of(bot)
    assert (issue.state, needs(digest), digest.corrections["close_reopened"]) == ("open", {1: ["appeal"]}, 1)


def test_a_refused_transfer_is_listed_with_its_target(bot):
    bot.transfer_token = WORKFLOW_TOKEN
    triaged(bot, "vision torchvision.transforms.Resize gives the wrong size", "A bug in torchvision.transforms.Resize.")
    (found,) = digest_of(bot).needs_person
    assert (found.needs, "pytorch/vision" in found.why) == (("transfer",), True)


def test_a_request_needs_a_person_only_once_its_time_is_up(bot):
    silent, answered = triaged(bot, "unclear"), triaged(bot, "unclear")
    digest = digest_of(bot)
    assert (needs(digest), digest.waiting_for_reporter) == ({}, 2)
    answered.comment("On 2.12 it is now: bug", by="passer-by")
    bot.github.clock.advance(days=20)
    for _ in ("before the sweep has flagged it", "and after"):
        (found,) = digest_of(bot, days=7).needs_person
        assert (found.number, found.needs, "has not answered" in found.why) == (silent.number, ("unanswered",), True)
        bot.sweep()
    assert "triage review" in silent.labels


def test_an_answer_that_did_not_help_is_no_silence(bot):
    bot.reply(triaged(bot, "unclear"), "It just fails.")
    (found,) = digest_of(bot).needs_person
    assert (found.needs, "answered the bot's request" in found.why) == (("review",), True)


def test_release_flags_and_a_persons_own_flag_are_listed(bot):
    labelled(bot, "Add an option", "triaged", "release triage")
    bot.open("Add an option").label("triage review")
    bot.github.clock.advance(days=60)
    digest = digest_of(bot)
    assert needs(digest) == {1: ["release"], 2: ["review"]}
    assert digest.needs_person[1].why == "A person flagged it for review."


def test_it_warns_when_the_bot_has_stopped_running(bot):
    forgotten = bot.open("bug")
    bot.open("bug", labels=["oncall: jit"])
    bot.github.clock.advance(days=2)
    bot.open("bug")
    digest = digest_of(bot)
    assert (digest.unhandled, "workflows are running" in digest.warnings[0]) == ((forgotten.number,), True)


def test_a_label_from_a_form_does_not_hide_that_the_bot_has_stopped(bot):
    bot.config = load_config(EXAMPLE / ".github/triage")
    forgotten = bot.open("A column is cut off", bug_report("CLI"), labels=["bug"])
    bot.open("A column is cut off", bug_report("API"), labels=["bug", "area: api"], author="maintainer")
    bot.github.clock.advance(days=2)
    assert digest_of(bot).unhandled == (forgotten.number,)


def test_a_flag_is_explained_with_the_labels_that_the_bot_found(bot, tmp_path):
    bot.config = configured(tmp_path, '[[rules]]\nwhen = { label = "feature" }\nreview = true')
    triaged(bot, "bug", labels=["feature"])
    assert "A rule flags it for review, because it is labelled feature." in digest_of(bot).needs_person[0].why


@pytest.mark.parametrize("act", ["retitle", "edit", "delete a comment"])
def test_tidying_a_flagged_crash_does_not_take_it_off_the_list(bot, act):
    issue = triaged(bot, "crash in a convoluton", CRASH)
    spam = issue.comment("Buy now", by="passer-by")
    bot.github.clock.advance(hours=2)
    {
        "retitle": lambda: issue.retitle("crash in a convolution", by="maintainer"),
        "edit": lambda: issue.edit(f"{CRASH}\n", by="maintainer"),
        "delete a comment": lambda: issue.delete_comment(spam),
    }[act]()
    assert needs(digest_of(bot)) == {issue.number: ["review"]}


def test_a_crash_that_had_an_owner_before_the_first_pass_is_listed_only_if_it_is_flagged_again(bot):
    issue = bot.open("crash in a convolution", CRASH)
    issue.assign("maintainer")
    bot.github.clock.advance(days=1)
    bot.event(issue)
    assert ("triage review" in issue.labels, needs(digest_of(bot))) == (True, {})
    issue.unlabel("triage review")
    bot.github.clock.advance(days=1)
    issue.label("triage review")
    assert needs(digest_of(bot)) == {issue.number: ["review"]}


def test_an_issue_whose_form_gave_it_a_grave_label_is_listed_as_grave(bot):
    issue = bot.open("The window goes away", "I type, and it is gone.")
    issue.attach(["module: crash"], issue.author, issue.created_at)
    (found,) = digest_of(bot).needs_person
    assert (found.section, found.grave) == ("grave", True)


def test_a_private_member_counts_as_a_maintainer(bot):
    answered = triaged(bot, "crash in a convolution", CRASH)
    bot.open("Plan the next release", "Some notes on what is left to do.", author="operator")
    bot.github.clock.advance(days=3)
    answered.comment("I am on it.", by="operator")
    assert not {"review", "no_reply"} & {need for found in needs(digest_of(bot)).values() for need in found}


@pytest.mark.parametrize(("by", "judged"), [("reporter", False), ("stale[bot]", False), ("insider", True)])
def test_only_a_maintainers_close_shows_that_labels_were_left_on(bot, by, judged):
    triaged(bot, "bug").close(by=by)
    assert bool(digest_of(bot).left_on.total) == judged
