"""`config-dir: auto`. The step's folder stands for the cache, since it stays from one run to the next."""

import json
from datetime import timedelta
from functools import partial
from textwrap import dedent

import pytest

from tests.action.harness import run_main
from tests.fakes.github import Fault
from tests.fakes.openai_server import FakeOpenAI
from tests.learn.test_opinion import naming, title_in
from tests.live.harness import tick
from tests.scaffold.widget import EXAMPLE, add_history, add_widget, bug_report

PLAYBOOK = ".github/triage/playbook.toml"


@pytest.fixture
def repository(github):
    widget = add_widget(github)
    widget.files = {path.relative_to(EXAMPLE).as_posix(): path.read_text() for path in EXAMPLE.rglob("*.yml")}
    return widget


@pytest.fixture
def step(github, repository, tmp_path):
    return partial(run_main, github, tmp_path, config_dir="auto")


def test_the_first_run_says_what_it_found_and_events_then_only_get_labels(step, github, repository):
    add_history(repository)
    first = step("workflow_dispatch")
    assert first.code == 0, first.log
    assert "150 issues" in first.summary and "Areas: `area: api`" in first.summary
    assert "replayed the newest 30" in first.summary and "maintainers gave 60 of 60 (100%)" in first.summary
    assert "seldom" not in first.summary and "With a lower target" not in first.summary
    repository.takes_suggestions = True
    issue = repository.open_issue("The flag is ignored", bug_report(version="", systems=["Linux"]))
    del repository.labels["bot-triaged"]
    assert step(payload=github.payload("opened", issue)).code == 0
    assert {"area: cli", "os: linux", "bot-triaged"} <= set(issue.labels)
    assert (issue.comments, issue.assignees, issue.issue_type) == ([], [], None)


def test_where_maintainers_seldom_label_it_says_so_and_offers_a_lower_target(step, repository):
    for number in range(300):
        title = "The flag is ignored" if number % 2 else "The endpoint is slow"
        issue = repository.open_issue(title, f"{title} today.", age=timedelta(days=400 - number))
        issue.attach(["area: cli"] * (number % 4 == 1), "maintainer", issue.created_at + timedelta(hours=1))
        issue.state, issue.closed_at = "closed", issue.created_at + timedelta(hours=2)
    summary = step("workflow_dispatch").summary
    assert "gave an area or a type to 15 of 60 issues that they handled" in summary
    assert f"`{PLAYBOOK}`:\n\n```toml\n[certainty]\ntarget_precision = 0." in summary
    assert "(now) |" in summary and "too little history" not in summary


def test_the_summary_names_the_issue_types_that_were_learned(step, repository):
    add_history(repository)
    for issue in repository.issues.values():
        issue.set_type("Bug", by="maintainer")
    summary = step("workflow_dispatch").summary
    assert "Issue types learned: `Bug`." in summary
    assert "| Issue types that the maintainers set, which the bot sets too | 30 of 30 (100%) |" in summary


def test_it_relearns_after_a_week_or_a_change_of_the_repositorys_files_or_labels(step, repository, tmp_path):
    def learns():
        return "learned" in step("schedule").outputs

    assert learns() and not learns()
    repository.files[PLAYBOOK] = "[certainty]\ntarget_precision = 0.9\n"
    assert learns()
    repository.add_label("area: server")
    assert learns()
    receipt = tmp_path / "triage-auto/receipt.json"
    receipt.write_text(json.dumps(json.loads(receipt.read_text()) | {"learned_at": "2026-01-01T00:00:00Z"}))
    assert learns()


def test_a_dry_run_creates_no_label(step, github, repository):
    repository.open_issue("The flag is ignored", bug_report(), age=timedelta(hours=1))
    done = step("workflow_dispatch", dry_run="true")
    assert (done.code, github.writes) == (0, [])
    assert "area: cli" in json.loads(done.outputs["labels"])


def test_an_event_stays_green_in_an_outage(step, github, repository):
    step("schedule")
    payload = github.payload("opened", repository.open_issue("The flag is ignored", bug_report()))
    github.faults.append(Fault(503, matches=lambda request: True, times=100))
    done = step(payload=payload)
    assert (done.code, done.outputs["outcome"]) == (0, "skipped")
    assert "the next run finishes the work" in done.summary


def test_a_mistake_in_the_repositorys_file_is_named_before_the_export(step, github, repository):
    repository.files[PLAYBOOK] = '[[rules]]\nask = "absent"\n'
    done = step("schedule")
    assert done.code == 1 and f"{PLAYBOOK}: rules[0].ask" in done.log
    assert not any("query Export" in str(request.body) for request in github.requests)


def test_what_the_repository_lacks_and_what_is_not_read_are_named(step, repository):
    repository.files[PLAYBOOK] = '[[rules]]\nadd = "area: cil"\n'
    repository.files[".github/triage/rules.toml"] = ""
    log = step("schedule", model_path="mine.npz").log
    assert "The nearest is 'area: cli'" in log and "rules.toml is not read" in log and "model-path" in log


def test_a_language_model_is_paid_for_once_even_if_the_cache_is_discarded(step, repository, tmp_path):
    add_history(repository)
    with FakeOpenAI(lambda request: naming("area: cli", title_in(request))) as server:
        first = step("workflow_dispatch", command="learn", openai_base_url=server.url)
        paid = len(server.requests)
        next(tmp_path.rglob("receipt.json")).unlink()
        second = step("workflow_dispatch", command="learn", openai_base_url=server.url)
    assert f"{paid} requests" in first.summary and "Fitted its own curve" in first.summary
    assert "from the start" in second.log and "asked nothing" in second.summary and len(server.requests) == paid


@pytest.mark.parametrize("left_out", ["", "derive = false"])
def test_the_playbook_that_the_summary_prints_can_be_committed_alone(step, github, repository, left_out):
    printed = step("schedule").summary.partition("</summary>")[2].partition("</details>")[0]
    repository.files[PLAYBOOK] = dedent(printed).replace(left_out, "")
    issue = repository.open_issue("The flag is ignored", bug_report())
    done = step(payload=github.payload("opened", issue))
    assert "area: cli" in issue.labels, done.log
    (plan,) = json.loads(done.outputs["plans"])
    assert sum("area: cli" in reason["labels"] for reason in plan["reasons"]) == 1
    assert step("schedule").code == 0


def queue_of_misfiled_requests(step, repository, labels):
    """Maintainers call such issues enhancements, and a dozen new ones have arrived with other labels."""
    repository.add_label("question")
    add_history(repository)
    for number in range(92):
        title, age = f"Add support for {('yaml', 'toml', 'xml')[number % 3]} output", timedelta(days=95 - number)
        issue = repository.open_issue(title, f"Please add this feature, for case {'ab' * number}.", age=age)
        if number < 80:
            issue.attach(["enhancement"], "maintainer", issue.created_at + timedelta(hours=1))
            issue.state, issue.closed_at = "closed", issue.created_at + timedelta(days=1)
    issue = repository.open_issue("Add support for json output", "It would be nice to have.", age=timedelta(hours=3))
    issue.attach(labels, issue.author, issue.created_at)
    assert step("schedule", queue="true").code == 0
    return issue, next(each for each in repository.issues.values() if each.title == "Triage queue")


def test_the_queue_names_a_command_that_works_and_every_label_that_a_box_takes_off(step, repository):
    _, queue = queue_of_misfiled_requests(step, repository, ["bug", "question"])
    assert "Add `enhancement` in place of `bug` and `question`" in queue.body
    assert "`triage digest acme/widget --days 30 --config auto` lists them all" in queue.body


def test_a_tick_does_not_go_against_an_issue_type_that_a_maintainer_has_set_since(step, github, repository):
    issue, queue = queue_of_misfiled_requests(step, repository, ["bug"])
    issue.set_type("Bug", by="operator")
    tick(queue, "in place of")
    done = step(payload=github.payload("edited", queue, "maintainer"), queue="true")
    assert (done.code, issue.labels, "chosen another type" in done.log) == (0, ["bug"], True)
