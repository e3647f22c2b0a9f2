import pytest

from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, WORKFLOW_TOKEN, Fault
from tests.live.harness import LINK, plan_of, state
from triage.apply.record import load_record
from triage.apply.undo import undo


def take_back(bot, path=None, token=PERSONAL_TOKEN, apply=True):
    bot.github.clock.advance(seconds=30)
    with bot.connect(token=token) as repository:
        return list(undo(repository, load_record(path or bot.record_path), apply=apply))


@pytest.mark.parametrize(
    ("token", "undoer"),
    [(WORKFLOW_TOKEN, PERSONAL_TOKEN), (PERSONAL_TOKEN, PERSONAL_TOKEN), (APP_TOKEN, APP_TOKEN)],
)
@pytest.mark.parametrize(
    ("title", "body"), [("bug", ""), ("jit", ""), ("unclear", ""), ("compile", LINK), ("rounding", "")]
)
def test_an_undone_issue_is_left_by_sweeps_and_events_and_taken_afresh_by_hand(bot, title, body, token, undoer):
    bot.token, issue = token, bot.open(title, body, labels=["module: cuda"])
    untouched = state(issue)[:5]
    bot.event(issue)
    triaged, record = state(issue), bot.record_path
    (reversal,) = take_back(bot, token=undoer)
    assert (reversal.error, reversal.left_alone) == (None, [])
    assert state(issue)[:5] == untouched
    writes = len(bot.github.writes)
    assert not take_back(bot, record, undoer)[0].taken_back
    bot.event(issue, "reopened")
    bot.sweep()
    assert len(bot.github.writes) == writes
    bot.manual(issue)
    assert state(issue) == triaged
    second = bot.record_path
    take_back(bot, record, undoer)  # the first run's record has no hold on the second run's work
    assert state(issue) == triaged
    assert bot.is_idle(issue)
    take_back(bot, second, undoer)
    assert state(issue)[:5] == untouched


def test_a_dry_run_lists_and_changes_nothing(bot):
    bot.event(bot.open("question"))
    (reversal,) = take_back(bot, apply=False)
    assert reversal.taken_back == ["the comment", "the close", "label bot-triaged"]
    assert len(bot.github.writes) == 3


def test_what_people_changed_since_is_left_alone(bot):
    edited, closed = bot.open("edge", LINK), bot.open("question")
    bot.manual(edited, closed)
    edited.edit("My own words")
    edited.unlabel("module: nn", "module: edge cases")
    edited.label("module: nn", "module: cuda")
    closed.reopen()
    closed.close()
    closed.edit_comment(closed.comments[0], closed.comments[0].body + " A maintainer's note.")
    first, second = take_back(bot)
    assert (edited.body, edited.labels, edited.comments) == ("My own words", ["module: nn", "module: cuda"], [])
    assert (closed.state, len(closed.comments)) == ("closed", 1)
    assert (len(first.left_alone), len(second.left_alone)) == (3, 2)


def test_A4_a_persons_own_removal_outlasts_an_undo_and_a_fresh_run(bot):
    issue = bot.open("crash")
    bot.event(issue)
    issue.unlabel("module: nn", by="operator")
    take_back(bot)
    bot.manual(issue)
    assert set(issue.labels) == {"module: crash", "triage review", "bot-triaged"}


def test_A4_a_person_who_strips_every_label_has_not_made_an_undo(bot):
    issue = bot.open("bug")
    bot.event(issue)
    issue.unlabel("bot-triaged", "module: nn", "triaged")
    assert bot.is_idle(issue)


def test_only_that_runs_work_is_taken_back(bot):
    issue = bot.open("vague")
    bot.event(issue)
    waiting = state(issue)
    issue.edit("now: bug")
    bot.event(issue, "edited")
    triaged = state(issue)
    take_back(bot)
    assert state(issue)[1:3] == waiting[1:3]
    assert not bot.sweep().results
    bot.manual(issue)
    assert state(issue) == triaged


def test_a_transfer_is_listed(bot):
    issue = bot.open("vision")
    bot.event(issue)
    (reversal,) = take_back(bot)
    assert reversal.transferred_to == "pytorch/vision"
    assert len(bot.github.writes) == 2


@pytest.mark.parametrize("after_effect", [False, True])
@pytest.mark.parametrize("write", range(3))
def test_an_interrupted_run_can_be_undone(bot, write, after_effect):
    issue = bot.open("bug", LINK)
    untouched = state(issue)
    bot.github.faults.append(Fault("reset", after_effect, skip=write))
    bot.event(issue)
    take_back(bot)
    assert state(issue) == untouched
    assert bool(bot.sweep().results) == (write == 0 and not after_effect)


@pytest.mark.parametrize("after_effect", [False, True])
@pytest.mark.parametrize("write", range(6))
def test_an_interrupted_undo_can_be_repeated(bot, write, after_effect):
    issue = bot.open("bug", LINK)
    untouched = state(issue)
    bot.event(issue)
    triaged, record = state(issue), bot.record_path
    bot.github.faults.append(Fault(502, after_effect, skip=write))
    assert take_back(bot)[0].error
    assert take_back(bot, record)[0].error is None
    assert state(issue) == untouched
    assert not bot.sweep().results
    bot.manual(issue)
    assert state(issue) == triaged


def test_5b_still_answers_a_person_on_an_undone_issue(bot):
    issue = bot.open("bug")
    bot.event(issue)
    take_back(bot)
    issue.label("high priority")
    plan = plan_of(bot.event(issue, "labeled", "maintainer", label="high priority"))
    assert plan.add_labels == ("release triage", "bot-triaged")
