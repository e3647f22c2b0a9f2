"""A repository with two forms and no history, from `triage init` through the workflow that it writes."""

import subprocess
import time
from datetime import timedelta
from types import SimpleNamespace

import pytest

from tests.cli.live import triage
from tests.scaffold.widget import NAME, add_widget, bug_report, check_out, uncomment_examples


@pytest.fixture
def repository(github):
    return add_widget(github)


def test_from_init_to_a_label_an_owner_a_type_a_request_and_its_answer(act, github, repository, store, tmp_path):
    workspace, terminal = tmp_path / "widget", SimpleNamespace(github=github)
    folder = check_out(workspace)
    assert triage(terminal, "init", NAME, "--out", folder).exit_code == 0
    uncomment_examples(folder)
    assert triage(terminal, "doctor", NAME, "--config", folder, "--create-labels").exit_code == 0
    subprocess.run(["actionlint", folder / "workflow.yml"], check=True)

    def trigger(event, action, issue, **details):
        payload = github.payload(action, issue, **details)
        act(folder / "workflow.yml", event, payload, workspace=workspace)

    def report(component, version):
        steps = "Run `widget export`.\n\n### Output\n\nThe last column is cut off."
        return bug_report(component, version, steps, systems=["Windows"]).replace("\n", "\r\n")

    issue = repository.open_issue("A column is cut off", report("CLI, Import, export", ""), labels=["bug"])
    trigger("issues", "opened", issue)
    lasting = {"bug", "area: cli", "os: windows", "bot-triaged"}
    assert set(issue.labels) == {*lasting, "area: import/export", "needs info"}
    assert (issue.assignees, issue.issue_type) == (["octocat"], "Bug")
    (request,) = (comment.body.partition("-->")[2] for comment in issue.comments)
    assert "Version" in request
    assert "Steps to reproduce" not in request

    time.sleep(1)  # GitHub's times are whole seconds, and only an edit that is later than the request answers it
    issue.edit(report("CLI, API", "1.4.0"))
    trigger("issues", "edited", issue)
    assert (set(issue.labels), len(issue.comments)) == ({*lasting, "area: api"}, 1)

    replied = repository.open_issue("A row is cut off", report("API", ""), labels=["bug"], age=timedelta(hours=1))
    act(folder / "workflow.yml", "schedule", workspace=workspace)
    assert "needs info" in replied.labels
    assert (store / "triage-model.npz").exists()
    trigger("issue_comment", "created", replied, comment=replied.comment("It is version 1.4.0."))
    assert "needs info" not in replied.labels
