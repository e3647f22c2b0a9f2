"""A repository that has only the two workflows of the README."""

import shutil
import subprocess
from datetime import timedelta

import pytest

from tests.action.harness import ROOT
from tests.scaffold.widget import add_history, add_widget

ON_EVENTS, ON_SCHEDULE = (ROOT / "triage/scaffold/starter" / name for name in ("workflow.yml", "workflow-schedule.yml"))
REPORT = ("The delimiter is ignored", "The delimiter is ignored when I change the spreadsheet.")
RULE = '[[rules]]\nwhen = { title = "delimiter" }\nassign = ["octocat"]\n'


@pytest.fixture
def repository(github):
    return add_widget(github)


def test_the_two_workflows_are_valid():
    assert subprocess.run(["actionlint", ON_EVENTS, ON_SCHEDULE]).returncode == 0


@pytest.mark.parametrize("learned", [{"area: import/export", "bug"}, set()], ids=["with a history", "with none"])
def test_from_a_manual_run_to_a_label_a_lost_cache_and_one_rule(act, github, repository, store, tmp_path, learned):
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
