import json
import os
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.action.harness import ROOT, example
from triage.assemble import ClassifierSettings, assemble
from triage.config import load_config
from triage.issue import Issue
from triage.read.versions import Release

WORKFLOWS = ROOT / ".github/workflows"
ON = {"TRIAGE_ENABLED": "true", "TRIAGE_RELEASE_CONTEXT": "2.13"}
HOUR = timedelta(hours=1)


def assert_as_planned(issue, name, release=Release(2, 13)):  # noqa: B008
    title, body = example(name)
    plan = assemble(load_config(), ClassifierSettings("local"), release, print).plan(Issue(1, title, body)).plan
    assert plan.changes_issue
    assert (set(issue.labels), issue.body) == (set(plan.add_labels), plan.new_body or body)
    assert (len(issue.comments), issue.state == "closed") == (bool(plan.templates), plan.close)


def test_the_issue_workflow_is_off_until_it_is_turned_on(act, github, repository, store):
    issue = repository.open_issue(*example("attached-checkpoint"))
    act(WORKFLOWS / "triage-issue.yml", "issues", github.payload("opened", issue))
    assert github.requests == []
    log = act(WORKFLOWS / "triage-issue.yml", "issues", github.payload("opened", issue), **ON)
    assert_as_planned(issue, "attached-checkpoint")
    assert json.loads((store / "record.json").read_text())["repository"] == repository.name
    assert "::warning" not in log


def test_the_sweep_workflow(act, repository):
    names = ["compiler-bug", "usage-question", "failing-test"]
    issues = [repository.open_issue(*example(name), age=HOUR) for name in names]
    act(WORKFLOWS / "triage-sweep.yml", "schedule", **ON)
    for issue, name in zip(issues, names, strict=True):
        assert_as_planned(issue, name)


def test_the_manual_workflow(act, repository):
    chosen, other = (repository.open_issue(*example("compiler-bug"), age=HOUR) for _ in range(2))
    inputs = {"issue-numbers": str(chosen.number), "dry-run": "false", "release-context": "2.12"}
    act(WORKFLOWS / "triage-manual.yml", "workflow_dispatch", {"inputs": inputs}, **ON)
    assert_as_planned(chosen, "compiler-bug", Release(2, 12))
    assert other.labels == []


def test_the_workflow_that_pytorch_pastes(act, github, repository, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "triage.yml").write_text(re.findall(r"```yaml\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[-1])
    issue = repository.open_issue(*example("distributed-crash"))
    act(tmp_path / "triage.yml", "issues", github.payload("opened", issue), workspace=tmp_path / "empty")
    assert_as_planned(issue, "distributed-crash")


def test_the_learn_workflow_hands_its_model_to_the_issue_workflow(act, github, repository, store):
    title, body = example("compiler-bug")
    original = repository.open_issue(title, body, labels=["triaged", "module: inductor"], age=HOUR)
    repository.open_issue(*example("feature-request"), labels=["triaged", "module: linear algebra"], age=HOUR)
    act(WORKFLOWS / "triage-learn.yml", "schedule", TRIAGE_LEARN="true")
    assert re.match(r"triage-model-\d{4}-\d\d-", (store / ".triage-model.npz.key").read_text())
    again = repository.open_issue(title, body)
    log = act(WORKFLOWS / "triage-issue.yml", "issues", github.payload("opened", again), TRIAGE_LEARN="true", **ON)
    assert f'"duplicates": [{original.number}]' in log
    assert "oncall: pt2" in again.labels


def test_the_learn_workflow_learns_once_a_week_and_uses_its_caches_every_day(act, github, store):
    workflow, entries = WORKFLOWS / "triage-learn.yml", [store / "triage-history.jsonl.gz", store / "triage-model.npz"]
    assert re.search(r'cron: "\d+ \d+ \* \* \*"', workflow.read_text())
    for entry in entries:
        entry.write_text("stored")
        os.utime(entry, (0, 0))
    (store / ".triage-model.npz.key").write_text(f"triage-model-{datetime.now(UTC):%G-%V}-1-1")
    act(workflow, "schedule", TRIAGE_LEARN="true")
    assert all(entry.stat().st_mtime > 0 for entry in entries)
    assert github.requests == []


def test_the_digest_workflow(act, github, repository, store):
    repository.open_issue(*example("compiler-bug"), age=HOUR)
    log = act(WORKFLOWS / "triage-digest.yml", "schedule", **ON)
    assert "pytorch/pytorch" in (store / "digest.html").read_text()
    assert '"needs_person"' in log and github.writes == []


def test_an_encoder_that_cannot_be_installed_is_only_a_warning(act, github, repository, checkout, tmp_path):
    (wheels := tmp_path / "wheels").mkdir()
    for wheel in Path(os.environ["TRIAGE_WHEELS"]).iterdir():
        if not wheel.name.startswith("onnxruntime"):
            (wheels / wheel.name).symlink_to(wheel.resolve())
    (checkout / "own/encoder").mkdir(parents=True)
    (checkout / "own/playbook.toml").write_text('extends = "pytorch"\n[related]\nencoder = "encoder"\n')
    issue = repository.open_issue(*example("compiler-bug"))
    payload, env = github.payload("opened", issue), {"PIP_FIND_LINKS": wheels, "PIP_NO_INDEX": 1}
    log = act(WORKFLOWS / "triage-issue.yml", "issues", payload, env=env, TRIAGE_CONFIG_DIR="own", **ON)
    assert re.search("::warning.*encoder's libraries could not be installed", log)
    assert "oncall: pt2" in issue.labels
