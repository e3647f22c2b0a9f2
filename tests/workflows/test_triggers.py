"""Which events start a job of the issue workflow."""

import pytest
import yaml

from tests.action.harness import ROOT
from triage.config.templates import OPENING

CASES = {  # the action, its sender, what else is true, and whether a job starts
    "opened by a bot": ("opened", "ci[bot]", {}, True),
    "reopened": ("reopened", "maintainer", {}, True),
    "edited": ("edited", "reporter", {}, True),
    "edited by a bot": ("edited", "Copilot", {}, False),
    "edited when closed": ("edited", "maintainer", {"closed": True}, False),
    "an appeal by an edit": ("edited", "reporter", {"closed": True}, True),
    "given priority": ("labeled", "maintainer", {"label": "high priority"}, True),
    "given another label": ("labeled", "maintainer", {"label": "module: nn"}, False),
    "given a label that a rule may name": ("labeled", "maintainer", {"label": "module: nn", "rules": "own"}, True),
    "a member's command": ("created", "maintainer", {"comment": "/dup #1", "rules": "own"}, True),
    "an outsider's comment": ("created", "bystander", {"comment": "Here is a script."}, True),
    "a member's comment": ("created", "maintainer", {"comment": "Thanks."}, False),
    "a bot's comment": ("created", "ci[bot]", {"comment": "cc"}, False),
    "a comment on a pull request": ("created", "reporter", {"comment": "Ready.", "pull": True}, False),
    "an appeal": ("created", "reporter", {"comment": "It is a bug.", "closed": True}, True),
    "an outsider's comment when closed": ("created", "bystander", {"comment": "Me too.", "closed": True}, False),
    "our comment deleted": ("deleted", "maintainer", {"comment": OPENING}, True),
    "another comment deleted": ("deleted", "maintainer", {"comment": "Spam"}, False),
}


@pytest.mark.parametrize("name", CASES)
def test_only_an_event_that_can_lead_to_something_starts_a_job(act, github, repository, tmp_path, name):
    action, sender, facts, starts = CASES[name]
    issue = repository.open_issue(pull=facts.get("pull", False))
    if facts.get("closed"):
        issue.close()
    comment = issue.comment(facts["comment"], by=sender) if "comment" in facts else None
    event = "issue_comment" if comment else "issues"
    workflow = yaml.safe_load((ROOT / ".github/workflows/triage-issue.yml").read_text())
    triggers = workflow.pop(True)  # YAML reads the key `on` as true
    assert action in triggers[event]["types"]
    workflow["jobs"]["triage"]["steps"] = [{"run": "echo the job started"}]
    (folder := tmp_path / "probe").mkdir()
    (folder / "probe.yml").write_text(yaml.safe_dump({"on": triggers} | workflow))
    payload = github.payload(action, issue, sender, label=facts.get("label"), comment=comment)
    log = act(
        folder / "probe.yml",
        event,
        payload,
        workspace=folder,
        TRIAGE_ENABLED="true",
        TRIAGE_CONFIG_DIR=facts.get("rules", ""),
    )
    assert ("the job started" in log) == starts
