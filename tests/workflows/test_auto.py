"""A repository that has only the two workflows of the README."""

import shutil
import subprocess
from datetime import timedelta

import pytest

from tests.action.harness import ROOT
from tests.live.harness import tick
from tests.scaffold.widget import add_history, add_widget

ON_EVENTS, ON_SCHEDULE = (ROOT / "triage/scaffold/starter" / name for name in ("workflow.yml", "workflow-schedule.yml"))
REPORT = ("The delimiter is ignored", "The delimiter is ignored when I change the spreadsheet.")
COPIED = (
    "The pagination of the endpoint skips a page",
    "A client that sends its token twice gets pages one and three.",
)
RULE = '[[rules]]\nwhen = { title = "delimiter" }\nassign = ["octocat"]\n'


@pytest.fixture
def repository(github):
    return add_widget(github)


def test_the_two_workflows_are_valid():
    assert subprocess.run(["actionlint", ON_EVENTS, ON_SCHEDULE]).returncode == 0


@pytest.mark.parametrize("learned", [{"area: import/export", "bug"}, set()], ids=["with a history", "with none"])
def test_from_a_manual_run_to_a_label_a_lost_cache_one_rule_and_the_queue(
    act, github, repository, store, tmp_path, learned
):
    (workspace := tmp_path / "empty").mkdir()
    add_history(repository, 150 if learned else 0)

    def opened():
        issue = repository.open_issue(*REPORT)
        github.requests.clear()
        act(ON_EVENTS, "issues", github.payload("opened", issue), workspace=workspace)
        return issue

    def is_rightly_labelled(issue):
        is_untouched = (issue.comments, issue.state, issue.body) == ([], "open", REPORT[1])
        return is_untouched and learned <= set(issue.labels) <= {*learned, "bug", "bot-triaged"}

    act(ON_SCHEDULE, "workflow_dispatch", workspace=workspace)
    assert {"bot-triaged", "triage review"} <= repository.labels.keys()
    assert "area: *" in (store / "configuration/playbook.toml").read_text()
    assert is_rightly_labelled(first := opened()) and first.assignees == []
    assert len(github.requests) <= 7

    shutil.rmtree(store)
    store.mkdir()
    left = opened()
    assert left.labels == [] and github.requests == []
    left.backdate(timedelta(hours=1))
    act(ON_SCHEDULE, "schedule", workspace=workspace)
    assert is_rightly_labelled(left)

    repository.files[".github/triage/playbook.toml"] = RULE
    assert is_rightly_labelled(ruled := opened()) and ruled.assignees == ["octocat"]
    if learned:
        work_the_queue(act, github, repository, workspace)


def work_the_queue(act, github, repository, workspace):
    """Two issues from before the sweep's reach, so that the queue can only propose their labels."""
    original, copy = (repository.open_issue(*COPIED, age=timedelta(days=days)) for days in (50, 40))
    (workflow := workspace.parent / "backlog.yml").write_text(f"{ON_SCHEDULE.read_text()}          days: 0\n")
    act(workflow, "schedule", workspace=workspace)
    (queue,) = (issue for issue in repository.issues.values() if issue.title == "Triage queue")
    for words in (f'"number":{original.number},"act":"label","value":"area: api"', f"Close [#{copy.number}]"):
        tick(queue, words)
        act(ON_EVENTS, "issues", github.payload("edited", queue, "maintainer"), workspace=workspace)
    assert (original.labels, copy.state_reason, copy.duplicate_of) == (["area: api"], "duplicate", original)
