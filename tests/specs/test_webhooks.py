"""Octokit's example payloads, through the product with its real classifier."""

import json

import pytest

from tests.live.harness import label_names
from triage.assemble import ClassifierSettings, assemble
from triage.live import Event, run

READ = {"opened", "reopened", "edited", "labeled", "unlocked", "created"}


@pytest.mark.parametrize(("name", "count"), [("issues", 29), ("issue_comment", 9)])
def test_every_example_is_handled(specs, bot, name, count):
    webhooks = json.loads((specs / "webhooks.json").read_text(encoding="utf-8"))
    examples = next(webhook["examples"] for webhook in webhooks if webhook["name"] == name)
    assert len(examples) == count
    pipeline, changed = assemble(bot.config, ClassifierSettings(), None, pytest.fail), set()
    for payload in examples:
        repository, given = (
            bot.github.add_repository(payload["repository"]["full_name"], label_names()),
            payload["issue"],
        )
        for _ in range(given["number"]):
            labels = [label["name"] for label in given.get("labels", [])]
            issue = repository.open_issue(given["title"], given["body"], author=given["user"]["login"], labels=labels)
        with bot.connect(repository.name, bot.transfer_token) as connection:
            report = run(connection, pipeline, Event(name, payload), apply=True, record_path=None)
        (result,) = report.results
        assert not report.failed
        assert result.verdict.plan.changes_issue == ("bot-triaged" in issue.labels)
        assert payload["action"] in READ or report.requests == 0
        changed |= {payload["action"]} if result.verdict.plan.changes_issue else set()
    assert changed & {"opened", "created"}
