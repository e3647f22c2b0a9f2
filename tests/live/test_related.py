from dataclasses import replace
from datetime import timedelta

import pytest

from tests.fakes.github import Fault
from tests.learn.histories import index_of
from tests.live.harness import plan_of
from triage.issue import Issue
from triage.model.duplicates import Finder

TITLE, BODY = "bug in conv2d with reflected padding", "The last row of the output is shifted by one."


def is_for_candidates(request):
    return "fragment Candidate" in str(request.body)


def searches(bot):
    return [request.body["variables"]["search"] for request in bot.github.requests if is_for_candidates(request)]


def configure(bot, **settings):
    playbook = bot.config.playbook
    playbook = playbook.model_copy(update={"related": playbook.related.model_copy(update=settings)})
    bot.config = replace(bot.config, playbook=playbook)


def index_now(bot, *issues):
    """As the weekly `learn` would. Each later run starts from this index alone."""
    issues = issues or [bot.open("feature for printing", labels=["triaged"])]
    rows = [Issue(each.number, each.title, each.body or "", created_at=bot.github.clock.now()) for each in issues]
    index, plain = index_of(rows, bot.config), bot.pipeline
    bot.pipeline = lambda: replace(plain(), find_related=Finder(index))
    bot.github.clock.advance(days=1)


def bury(bot, count):
    for number in range(count):
        bot.open(f"feature number {number}", labels=["triaged"])


@pytest.mark.parametrize("has_index", [True, False])
def test_a_copy_of_an_issue_opened_an_hour_before_is_named_within_six_requests(bot, has_index):
    if has_index:
        index_now(bot)
    bot.github.world.search_lag = timedelta(hours=2)
    bot.open(TITLE, BODY, pull=True)
    original = bot.open(TITLE, BODY)
    bot.github.clock.advance(hours=1)
    copy = bot.open(TITLE, BODY)
    bot.open(TITLE, BODY)
    report = bot.event(copy)
    assert plan_of(report).duplicates == (original.number,)
    assert (len(searches(bot)), report.requests <= 6, copy.comments) == (1, True, [])


@pytest.mark.parametrize("has_index", [True, False])
def test_the_search_finds_what_is_neither_indexed_nor_among_the_newest(bot, has_index):
    if has_index:
        index_now(bot)
    original = bot.open(TITLE, BODY)
    bury(bot, 101)
    assert plan_of(bot.event(bot.open(TITLE, BODY))).duplicates == (original.number,)
    assert len(searches(bot)) == 1


def test_an_old_issue_that_was_retitled_since_the_index_is_found(bot):
    old = bot.open("bug of some sort", BODY)
    index_now(bot, old)
    old.retitle(TITLE)
    assert plan_of(bot.event(bot.open(TITLE, BODY))).duplicates == (old.number,)


def test_one_comment_names_three_with_their_state_and_nothing_is_closed(bot):
    configure(bot, comment=True, label="module: docs")
    for _ in range(2):
        bot.open(TITLE, BODY, labels=["triaged"]).close()
        bot.open(TITLE, BODY, labels=["triaged"])
    issue = bot.open(TITLE, BODY)
    bot.event(issue)
    (comment,) = issue.comments
    assert [line for line in comment.body.splitlines() if line.startswith("- ")] == [
        "- #4 (open)",
        "- #2 (open)",
        "- #3 (closed as completed)",
    ]
    assert (issue.state, "module: docs" in issue.labels, bot.is_idle(issue)) == ("open", True, True)


def test_an_indexed_original_is_looked_up_before_a_comment_states_whether_it_is_open(bot):
    configure(bot, comment=True)
    closed, deleted = (bot.open(TITLE, BODY, labels=["triaged"]) for _ in range(2))
    index_now(bot, closed, deleted)
    closed.close()
    deleted.delete()
    bot.github.clock.advance(hours=1)
    bury(bot, 101)
    plan = plan_of(bot.event(bot.open(TITLE, BODY)))
    assert plan.comment_lists == {"possible_duplicate": ("#1 (closed as completed)",)}


@pytest.mark.parametrize("workers", [1, 4])
def test_a_sweep_reads_the_recent_issues_once_and_they_see_one_another(bot, workers):
    bot.workers = workers
    index_now(bot)
    first, _, second = bot.open(TITLE, BODY), bot.open("feature for plotting"), bot.open(TITLE, BODY)
    plans = {result.verdict.issue.number: result.verdict.plan for result in bot.sweep().results}
    assert (plans[second.number].duplicates, plans[first.number].duplicates) == ((first.number,), ())
    assert searches(bot) == [""]


def test_the_older_setting_still_goes_by_the_similarity_of_words(bot):
    bot.open(TITLE, BODY)
    issue = bot.open(TITLE.replace("conv2d", "conv3d"), BODY)
    assert plan_of(bot.manual(issue, apply=False)).duplicates == ()
    configure(bot, duplicate_similarity=0.4)
    assert plan_of(bot.manual(issue, apply=False)).duplicates == (1,)


def test_a_title_cannot_steer_the_search(bot):
    bot.event(bot.open('bug repo:other/secret "x" OR NOT -label:a'))
    (query,) = searches(bot)
    assert query == "repo:pytorch/pytorch is:issue secret label repo"


def test_a_failed_read_is_one_request_and_a_warning(bot):
    bot.github.faults.append(Fault(403, matches=is_for_candidates, headers={"retry-after": "9"}))
    report = bot.event(bot.open("bug in conv2d"))
    assert plan_of(report).outcome == "triaged"
    assert "related issues" in report.warnings[0]
    assert len(searches(bot)) == 1


def test_with_no_index_the_setting_turns_the_request_off(bot):
    configure(bot, search=False)
    bot.event(bot.open("bug in conv1d"))
    assert not searches(bot)


def test_a_title_is_shown_only_as_github_gives_it_in_that_run(bot):
    deleted, renamed = (bot.open(f"{TITLE} lets anyone run code", BODY, labels=["triaged"]) for _ in range(2))
    index_now(bot, deleted, renamed)
    deleted.delete()
    renamed.retitle("bug in conv2d")
    bot.github.clock.advance(hours=1)
    bury(bot, 101)
    report = bot.event(bot.open(TITLE, BODY))
    assert [(other.number, other.title) for other in report.results[0].verdict.related] == [(2, "bug in conv2d")]
    assert plan_of(report).related == (2,)


def test_an_issue_that_the_report_cites_is_related_and_never_its_duplicate(bot):
    bot.open(TITLE, BODY)
    plan = plan_of(bot.event(bot.open(TITLE, f"{BODY} Like #1.")))
    assert (plan.related, plan.duplicates) == ((1,), ())


def test_labels_suggestions_and_an_indexed_related_issue_take_five_requests(bot):
    bot.repository.takes_suggestions = True
    older = bot.open("unsure why reflected padding shifts conv2d", BODY, labels=["triaged"])
    index_now(bot, older)
    issue = bot.open("unsure about reflected padding in conv2d", BODY)
    report = bot.event(issue)
    assert (plan_of(report).related, len(issue.suggestions), report.requests) == ((older.number,), 1, 5)


@pytest.mark.parametrize(
    ("reason", "advice"), [(None, ["follow it there"]), ("completed", ["newest release"]), ("not_planned", [])]
)
def test_the_comment_says_what_follows_from_the_originals_state(bot, reason, advice):
    configure(bot, comment=True)
    original = bot.open(TITLE, BODY, labels=["triaged"])
    if reason:
        original.close(reason=reason)
    issue = bot.open(TITLE, BODY)
    (listed,) = bot.event(issue).results[0].verdict.as_json()["related_issues"]
    assert [words for words in ("follow it there", "newest release") if words in issue.comments[0].body] == advice
    assert (listed["number"], listed["chance"] > 0) == (1, True)
    assert f"- #1 ({listed['state']})" in issue.comments[0].body


@pytest.mark.parametrize(("comment", "by"), [(False, "reporter"), (True, "maintainer")])
def test_the_label_never_comes_without_the_comment(bot, comment, by):
    configure(bot, comment=comment, label="module: docs")
    bot.open(TITLE, BODY, labels=["triaged"])
    issue = bot.open(TITLE, BODY, author=by)
    assert plan_of(bot.event(issue)).duplicates == (1,)
    assert (issue.comments, "module: docs" in issue.labels) == ([], False)


@pytest.mark.parametrize("title", ["feature for images", TITLE.replace("conv2d", "conv3d")])
@pytest.mark.parametrize("known_from", ["index", "newest", "search"])
def test_a_copy_of_a_closed_duplicate_names_the_open_original(bot, title, known_from):
    configure(bot, comment=True)
    original, repeat = bot.open(title, "In other words.", labels=["triaged"]), bot.open(TITLE, BODY)
    if known_from == "index":
        index_now(bot, original, repeat)
    repeat.close_as_duplicate(original)
    bot.github.clock.advance(hours=1)
    bury(bot, 0 if known_from == "newest" else 101)
    plan = plan_of(bot.event(bot.open(TITLE, BODY)))
    assert (plan.duplicates, plan.comment_lists) == ((1,), {"possible_duplicate": ("#1 (open)",)})


@pytest.mark.parametrize("has_index", [True, False])
def test_a_pinned_issue_is_listed_only_if_it_is_likely_the_original(bot, has_index):
    notice = bot.open(
        "unsure what to do? Read this before you report reflected padding in conv2d", BODY, labels=["triaged"]
    )
    if has_index:
        index_now(bot, notice)
    issue, copy = bot.open(TITLE, BODY), bot.open(notice.title, BODY)
    assert plan_of(bot.manual(issue, apply=False)).related == (1,)
    notice.pinned = True
    assert plan_of(bot.manual(issue, apply=False)).related == ()
    assert plan_of(bot.manual(copy, apply=False)).duplicates == (1,)
