"""Which events start a job, by the workflows' real conditions."""

from datetime import timedelta

import pytest
import yaml

from tests.action.harness import ROOT
from tests.action.test_manifest import SHIPPED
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
# One name for each workflow that labels can start. The README's first one is also the one that `init` writes.
ON_LABELS = list({text: name for name, text in SHIPPED.items() if "labeled" in text}.values())
PYTORCHS = next(name for name in ON_LABELS if "release-context: latest" in SHIPPED[name])
SECOND, HOUR = timedelta(seconds=1), timedelta(hours=1)


@pytest.fixture
def starts_job(act, tmp_path):
    """Whether an event passes the condition of a workflow's last job. The workflow is given as text."""
    (folder := tmp_path / "probe").mkdir()

    def starts(text, event, payload, rules="own"):
        workflow = yaml.safe_load(text)
        triggers = workflow[True]  # YAML reads the key `on` as true
        assert "action" not in payload or payload["action"] in triggers[event]["types"]
        *_, job = workflow["jobs"].values()
        probe = {"if": job["if"], "runs-on": "ubuntu-latest", "steps": [{"run": "echo the job started"}]}
        (folder / "probe.yml").write_text(yaml.safe_dump({"on": triggers, "jobs": {"probe": probe}}))
        log = act(
            folder / "probe.yml", event, payload, workspace=folder, TRIAGE_ENABLED="true", TRIAGE_CONFIG_DIR=rules
        )
        return "the job started" in log

    return starts


@pytest.mark.parametrize("name", CASES)
def test_only_an_event_that_can_lead_to_something_starts_a_job(starts_job, github, repository, name):
    action, sender, facts, starts = CASES[name]
    issue = repository.open_issue(pull=facts.get("pull", False))
    if facts.get("closed"):
        issue.close()
    comment = issue.comment(facts["comment"], by=sender) if "comment" in facts else None
    event = "issue_comment" if comment else "issues"
    payload = github.payload(action, issue, sender, label=facts.get("label"), comment=comment)
    assert starts_job(SHIPPED["triage-issue.yml"], event, payload, facts.get("rules", "")) == starts


def filed(repository, author, labels, delay):
    """An issue to which its own author gave labels, this long after opening it."""
    issue = repository.open_issue(author=author, age=2 * HOUR)
    issue.attach(labels, author, issue.created_at + delay)
    issue.updated_at = issue.created_at + delay
    return issue


@pytest.mark.parametrize("name", ON_LABELS)
@pytest.mark.parametrize(
    ("author", "delay"),
    [("reporter", timedelta()), ("reporter", SECOND), ("maintainer", timedelta())],
    ids=["an outsider's", "an outsider's, labelled a second late", "a member's"],
)
def test_a_form_with_two_labels_starts_one_job_so_none_is_cancelled(
    starts_job, github, repository, name, author, delay
):
    labels = ["module: nn", "feature"]
    issue = filed(repository, author, labels, delay)
    payloads = [github.payload("opened", issue), *(github.payload("labeled", issue, label=each) for each in labels)]
    assert [starts_job(SHIPPED[name], "issues", payload) for payload in payloads] == [True, False, False]


@pytest.mark.parametrize("name", ON_LABELS)
@pytest.mark.parametrize(
    ("author", "sender", "earlier"),
    [("maintainer", "maintainer", []), ("insider", "insider", ["bot-triaged"]), ("reporter", "maintainer", [])],
    ids=["a member's own issue", "a private member's own triaged issue", "another's issue"],
)
def test_a_maintainers_later_label_starts_a_job(starts_job, github, repository, name, author, sender, earlier):
    label = "high priority" if name == PYTORCHS else "module: nn"
    payload = github.payload("labeled", filed(repository, author, [*earlier, label], HOUR), sender, label=label)
    assert (payload["issue"]["author_association"] == "NONE") == (author != "maintainer")
    assert starts_job(SHIPPED[name], "issues", payload)


@pytest.mark.parametrize(
    ("event", "ref", "is_fork", "starts"),
    [
        ("push", "refs/heads/main", False, True),
        ("push", "refs/heads/main", True, False),
        ("push", "refs/heads/other", False, False),
        ("pull_request", "refs/heads/main", False, False),
    ],
    ids=["main", "a fork's main", "another branch", "a pull request"],
)
def test_only_a_push_to_main_outside_a_fork_releases(starts_job, event, ref, is_fork, starts):
    payload = {"ref": ref, "number": 1, "repository": {"fork": is_fork, "default_branch": "main"}}
    assert starts_job((ROOT / ".github/workflows/ci.yml").read_text(), event, payload) == starts
