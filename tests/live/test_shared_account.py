"""Under a personal token the bot and the token's owner share an account, and neither is taken for the other."""

import pytest

from tests.fakes.github import PERSONAL_TOKEN
from tests.live.test_second_thoughts import CLI, SUPPORT, WELCOME, configure, failing, failing_close, new, said


@pytest.fixture(autouse=True)
def _personal_token(bot):
    bot.token = PERSONAL_TOKEN


@pytest.mark.parametrize("by", ["operator", "maintainer"])
@pytest.mark.parametrize("then", ["manual", "sweep"])
def test_a_closing_label_that_takes_itself_off_survives_a_failed_close(bot, by, then):
    configure(bot, CLI, SUPPORT.replace('comment = "support"\n', ""))
    issue = new(bot)
    bot.github.faults.append(failing_close())
    assert bot.order(issue, "close: support", by=by).failed
    bot.manual(issue) if then == "manual" else bot.sweep_after(0, 1)
    assert issue.state == "closed"


def test_the_owners_label_is_an_order_even_as_they_end_a_wait(bot):
    configure(bot, CLI, WELCOME)
    issue = new(bot)
    bot.order(issue, "needs info", by="operator")
    bot.github.clock.advance(days=1)
    issue.comment("Never mind, I can reproduce it.", by="operator")
    issue.label("help wanted", by="operator")
    issue.unlabel("needs info", by="operator")
    bot.event(issue, "labeled", "operator", label="help wanted")
    bot.sweep()
    assert "Pull requests are welcome." in said(issue)


def test_the_owner_may_mend_a_typo_in_their_question(bot):
    configure(bot, CLI)
    issue = new(bot)
    bot.order(issue, "needs info", by="operator")
    question = issue.comment("Wich version?", by="operator")
    issue.edit_comment(question, "Which version?", by="operator")
    bot.sweep_after(7, 8)
    assert issue.state == "closed"


def test_the_owners_edited_comment_is_not_taken_for_ours(bot):
    configure(bot, CLI, 'when = { added = "needs repro" }\nask = "repro"')
    issue = new(bot)
    issue.label("needs repro", by="operator")
    note = issue.comment("cc @insdier", by="operator")
    issue.edit_comment(note, "cc @insider", by="operator")
    bot.event(issue, "labeled", "operator", label="needs repro")
    bot.sweep()
    assert "Please add a script." in said(issue) and "needs info" in issue.labels


@pytest.mark.parametrize("fails", [False, True])
def test_our_label_on_an_answer_is_no_order(bot, fails):
    bot.configure('[waiting]\nlabel = "needs info"\n[[rules]]\nwhen = { added = "module: cuda" }\nask = "repro"')
    issue = new(bot, "A body", title="nothing")
    bot.order(issue, "needs info")
    if fails:
        bot.github.faults.append(failing("DELETE", "needs"))
    assert bool(bot.reply(issue, "now: cuda").failed) == fails
    bot.sweep_after(0, 0)
    assert said(issue) == [] and "module: cuda" in issue.labels and "needs info" not in issue.labels, (
        said(issue),
        issue.labels,
    )


def test_the_owners_closing_order_may_also_end_the_wait(bot):
    configure(bot, CLI, 'when = { added = "wontfix" }\nremove = "needs info"\nclose = "not planned"')
    issue = new(bot)
    bot.order(issue, "needs info", by="operator")
    issue.comment("We will not do this.", by="operator")
    bot.github.faults.append(failing_close())
    assert bot.order(issue, "wontfix", by="operator").failed
    bot.sweep_after(0, 1)
    assert issue.state == "closed"
