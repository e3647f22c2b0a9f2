"""The repository of examples/rules, which has two forms and no history."""

from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.action.harness import ROOT
from tests.cli.live import triage
from tests.scaffold.widget import NAME, add_widget, bug_report, check_out, uncomment_examples

EARLIER_WORKFLOW = Path(__file__).with_name("workflow-of-release-1.1.yml")
WORKFLOWS = ROOT / ".github/workflows"


@pytest.fixture
def repository(github):
    return add_widget(github)


def test_an_earlier_releases_workflow_labels_assigns_asks_and_learns(act, github, repository, store, tmp_path):
    workspace, terminal = tmp_path / "widget", SimpleNamespace(github=github)
    folder = check_out(workspace)
    assert triage(terminal, "init", NAME, "--out", folder).exit_code == 0
    uncomment_examples(folder)
    assert triage(terminal, "doctor", NAME, "--config", folder, "--create-labels").exit_code == 0

    def trigger(event, action, issue, **details):
        payload = github.payload(action, issue, **details)
        act(EARLIER_WORKFLOW, event, payload, workspace=workspace)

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

    issue.backdate(timedelta(minutes=1))
    issue.edit(report("CLI, API", "1.4.0"))
    trigger("issues", "edited", issue)
    assert (set(issue.labels), len(issue.comments)) == ({*lasting, "area: api"}, 1)

    replied = repository.open_issue("A row is cut off", report("API", ""), labels=["bug"], age=timedelta(hours=1))
    act(EARLIER_WORKFLOW, "schedule", workspace=workspace)
    assert "needs info" in replied.labels
    assert (store / "triage-model.npz").exists()


def test_maintainers_orders_and_a_wait_from_its_request_to_its_appeal(act, github, repository):
    for name in ("bot-triaged", "triage review"):
        repository.add_label(name)
    variables = {"TRIAGE_ENABLED": "true", "TRIAGE_CONFIG_DIR": "examples/rules/.github/triage"}

    def label(issue, name):
        issue.label(name)
        act(
            WORKFLOWS / "triage-issue.yml",
            "issues",
            github.payload("labeled", issue, "maintainer", label=name),
            **variables,
        )

    def write(issue, text, by):
        payload = github.payload("created", issue, by, comment=issue.comment(text, by=by))
        act(WORKFLOWS / "triage-issue.yml", "issue_comment", payload, **variables)

    def sweep_after(days):
        for issue in repository.issues.values():
            issue.backdate(timedelta(days=days))
        act(WORKFLOWS / "triage-sweep.yml", "schedule", **variables)

    owned, answered, silent, repeated = (
        repository.open_issue("A column is cut off", labels=["bug", "bot-triaged"], age=timedelta(hours=1))
        for _ in range(4)
    )
    label(owned, "area: api")
    assert owned.assignees == ["octocat"]

    label(answered, "needs repro")
    assert "needs info" in answered.labels and "@reporter, could you add" in answered.comments[0].body
    answered.backdate(timedelta(minutes=10))
    write(answered, "Run `widget export wide.csv`.", "reporter")
    assert "needs info" not in answered.labels

    write(repeated, f"/dup #{owned.number}", "maintainer")
    assert (repeated.state_reason, repeated.duplicate_of) == ("duplicate", owned)

    label(silent, "needs repro")
    sweep_after(days=8)
    assert silent.state == "open" and "I will close this issue on 20" in silent.comments[-1].body
    sweep_after(days=9)
    assert (silent.state, answered.state) == ("closed", "open")
    silent.backdate(timedelta(minutes=10))
    write(silent, "Sorry, here it is: `widget export wide.csv`.", "reporter")
    assert silent.state == "open" and "triage review" in silent.labels
