import pytest

from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, WORKFLOW_TOKEN, Fault
from tests.live.harness import LINK, form, plan_of, state


@pytest.mark.parametrize(
    ("token", "undoer"),
    [(WORKFLOW_TOKEN, PERSONAL_TOKEN), (PERSONAL_TOKEN, PERSONAL_TOKEN), (APP_TOKEN, APP_TOKEN)],
)
@pytest.mark.parametrize(
    ("title", "body"), [("bug", ""), ("jit", ""), ("unclear", ""), ("compile", LINK), ("rounding", "")]
)
def test_an_undone_issue_is_left_by_sweeps_and_events_and_taken_afresh_by_hand(bot, title, body, token, undoer):
    bot.token, issue = token, bot.open(title, body, labels=["module: cuda"])
    untouched = state(issue)
    bot.event(issue)
    triaged, record = state(issue), bot.record_path
    (reversal,) = bot.undo(token=undoer)
    assert (reversal.error, reversal.left_alone) == (None, [])
    assert state(issue) == untouched
    writes = len(bot.github.writes)
    assert not bot.undo(record, undoer)[0].taken_back
    bot.event(issue, "reopened")
    bot.sweep()
    assert len(bot.github.writes) == writes
    bot.manual(issue)
    assert state(issue) == triaged
    second = bot.record_path
    bot.undo(record, undoer)  # the first run's record has no hold on the second run's work
    assert state(issue) == triaged
    assert bot.is_idle(issue)
    bot.undo(second, undoer)
    assert state(issue) == untouched


def test_a_dry_run_lists_and_changes_nothing(bot):
    bot.event(bot.open("question"))
    (reversal,) = bot.undo(apply=False)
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
    first, second = bot.undo()
    assert (edited.body, edited.labels, edited.comments) == ("My own words", ["module: nn", "module: cuda"], [])
    assert (closed.state, len(closed.comments)) == ("closed", 1)
    assert (len(first.left_alone), len(second.left_alone)) == (3, 2)


def test_A4_a_persons_own_removal_outlasts_an_undo_and_a_fresh_run(bot):
    issue = bot.open("crash")
    bot.event(issue)
    issue.unlabel("module: nn", by="operator")
    bot.undo()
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
    bot.undo()
    assert state(issue)[1:3] == waiting[1:3]
    assert not bot.sweep().results
    bot.manual(issue)
    assert state(issue) == triaged


def test_a_transfer_is_listed(bot):
    issue = bot.open("vision")
    bot.event(issue)
    (reversal,) = bot.undo()
    assert reversal.transferred_to == "pytorch/vision"
    assert len(bot.github.writes) == 2


@pytest.mark.parametrize("after_effect", [False, True])
@pytest.mark.parametrize("write", range(3))
def test_an_interrupted_run_can_be_undone(bot, write, after_effect):
    issue = bot.open("bug", LINK)
    untouched = state(issue)
    bot.github.faults.append(Fault("reset", after_effect, skip=write))
    bot.event(issue)
    bot.undo()
    assert state(issue) == untouched
    assert bool(bot.sweep().results) == (write == 0 and not after_effect)


@pytest.mark.parametrize("after_effect", [False, True])
@pytest.mark.parametrize("write", range(7))
def test_an_interrupted_undo_can_be_repeated(bot, write, after_effect):
    issue = bot.open("bug", LINK)
    untouched = state(issue)
    bot.event(issue)
    triaged, record = state(issue), bot.record_path
    bot.github.faults.append(Fault(502, after_effect, skip=write))
    assert bot.undo()[0].error
    assert bot.undo(record)[0].error is None
    assert state(issue) == untouched
    assert not bot.sweep().results
    bot.manual(issue)
    assert state(issue) == triaged


def test_5b_still_answers_a_person_on_an_undone_issue(bot):
    issue = bot.open("bug")
    bot.event(issue)
    bot.undo()
    issue.label("high priority")
    plan = plan_of(bot.event(issue, "labeled", "maintainer", label="high priority"))
    assert plan.add_labels == ("release triage", "bot-triaged")


@pytest.mark.parametrize("token", [WORKFLOW_TOKEN, PERSONAL_TOKEN])
def test_a_rules_assignment_type_mention_and_request_are_taken_back(bot, token):
    bot.configure()
    bot.token, issue = token, bot.open("bug", form(version=""))
    untouched = state(issue)
    bot.event(issue)
    triaged = state(issue)
    (reversal,) = bot.undo()
    assert {"the assignment of insider", "the type Bug", "label needs info"} < set(reversal.taken_back)
    assert state(issue) == untouched
    bot.manual(issue)
    assert state(issue) == triaged


def test_an_assignment_and_a_type_that_a_person_has_made_their_own_stay(bot):
    bot.configure()
    issue = bot.open("bug", form())
    bot.event(issue)
    issue.unassign("insider")
    issue.assign("insider")
    issue.set_type("Task")
    assert len(bot.undo()[0].left_alone) == 2
    assert (issue.assignees, issue.issue_type) == (["insider"], "Task")


@pytest.mark.parametrize(
    ("title", "body", "follow_up"),
    [
        ("bug", form(version=""), lambda issue: issue.edit(form())),
        ("bug", form("CPU"), lambda issue: issue.edit(form("CUDA"))),
        ("question", "A body", lambda issue: issue.comment("It is a bug.")),
    ],
    ids=["answer", "changed field", "appeal"],
)
@pytest.mark.parametrize("oldest_first", [False, True])
def test_two_runs_are_undone_in_either_order(bot, title, body, follow_up, oldest_first):
    bot.configure()
    issue = bot.open(title, body)
    bot.event(issue)
    follow_up(issue)
    first, after_first = bot.record_path, state(issue)
    bot.sweep()
    assert state(issue) != after_first
    bot.undo(first if oldest_first else bot.record_path)
    assert oldest_first or state(issue) == after_first
    bot.undo(bot.record_path if oldest_first else first)
    assert (issue.labels, issue.state, issue.assignees, issue.issue_type) == ([], "open", [], None)


def test_no_run_touches_an_issue_whose_undo_was_cut_off_and_the_undo_can_go_on_days_later(bot):
    issue = bot.open("bug", LINK)
    untouched = state(issue)
    bot.event(issue)
    record = bot.record_path
    bot.github.faults.append(Fault(502, skip=4))
    assert bot.undo()[0].error
    bot.github.clock.advance(days=3)
    assert bot.is_idle(issue)
    assert not bot.undo(record)[0].error
    assert state(issue) == untouched


def test_an_undo_by_the_first_release_is_still_known_as_one(bot):
    issue = bot.open("question")
    bot.event(issue)
    with bot.github.world.serving():  # all within a moment, as that release did it
        issue.unlabel("bot-triaged", by="operator")
        issue.delete_comment(issue.comments[0], by="operator")
        issue.reopen(by="operator")
        issue.label("bot-triaged", by="operator")
        issue.unlabel("bot-triaged", by="operator")
    assert not bot.sweep().results
    assert plan_of(bot.manual(issue)).outcome == "closed"


@pytest.mark.parametrize(("deleter", "outcome"), [(None, "closed"), ("pytorch", "closed"), ("maintainer", "review")])
def test_a_deletion_during_an_undo_is_the_undos_unless_github_names_another_person(bot, deleter, outcome):
    issue = bot.open("question")
    bot.event(issue)
    bot.undo()
    (deletion,) = (item for item in issue.timeline if item.event == "comment_deleted")
    deletion.actor = deleter
    assert plan_of(bot.manual(issue)).outcome == outcome


def test_an_undo_that_was_cut_off_can_be_finished_with_another_token(bot):
    issue = bot.open("bug", LINK)
    untouched = state(issue)
    bot.event(issue)
    triaged, record = state(issue), bot.record_path
    bot.github.faults.append(Fault(502, skip=3))
    assert bot.undo(token=APP_TOKEN)[0].error
    assert not bot.undo(record, PERSONAL_TOKEN)[0].error
    assert state(issue) == untouched
    bot.manual(issue)
    assert state(issue) == triaged


def test_a_link_that_the_first_releases_undo_put_back_is_not_a_maintainers_choice(bot):
    issue = bot.open("bug", LINK)
    bot.event(issue)
    triaged = state(issue)
    with bot.github.world.serving():
        issue.unlabel("bot-triaged", by="operator")
        issue.delete_comment(issue.comments[0], by="operator")
        issue.edit(LINK, by="operator")
        issue.unlabel("module: nn", by="operator")
        issue.label("bot-triaged", by="operator")
        issue.unlabel("bot-triaged", by="operator")
    bot.manual(issue)
    assert state(issue) == triaged


def test_a_maintainers_close_just_after_ours_failed_stands_when_the_undo_is_repeated(bot):
    issue = bot.open("question")
    bot.github.faults.append(Fault(502, skip=2))
    assert bot.event(issue).failed
    issue.close()
    for _ in range(2):
        bot.undo()
    assert (issue.state, issue.labels) == ("closed", [])
