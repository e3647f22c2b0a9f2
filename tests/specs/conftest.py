"""These tests need GitHub's published specifications: `.ci/fetch-specs DIR`, then TRIAGE_SPECS=DIR."""

import os
from datetime import timedelta
from pathlib import Path

import pytest

from tests.fakes.github import PERSONAL_TOKEN, FakeGitHub
from tests.live.harness import LINK, Bot
from triage.apply.undo import undo
from triage.apply.writer import load_record
from triage.config import load_config
from triage.digest import build_digest
from triage.live import diagnose, export_issues

PLAYBOOK = """extends = "pytorch"
[[rules]]
when = { title = "owned" }
assign = ["maintainer"]
rotate = true
type = "Bug"
[[rules]]
when = { command = "dup" }
close = "duplicate"
"""


@pytest.fixture(scope="session")
def specs():
    if not os.environ.get("TRIAGE_SPECS"):
        pytest.skip("TRIAGE_SPECS names no folder; see .ci/fetch-specs")
    return Path(os.environ["TRIAGE_SPECS"])


@pytest.fixture(scope="session")
def traffic(specs, tmp_path_factory):
    """The fake, after the product has made every kind of request that it can."""
    with FakeGitHub() as github:
        bot = Bot(github, tmp_path_factory.mktemp("traffic"))
        (bot.directory / "playbook.toml").write_text(PLAYBOOK)
        bot.config = load_config(bot.directory)
        bot.repository.releases = ["v2.14.0-rc1", "v2.13.0"]
        bot.repository.labels["module: cuda"].archived = True
        del bot.repository.labels["module: cpu"]
        bot.open("bug in conv2d", None, author=None, age=timedelta(days=1))
        bot.open("bug", pull=True)
        bot.github.add_repository("pytorch/audio").open_issue("bug").transfer(bot.repository)
        waiting = bot.open("bug in conv2d", LINK)
        bot.event(waiting)
        bot.reply(waiting, "Here it is.")
        bot.reply(bot.open("bug"), f"/dup #{waiting.number}", by="maintainer")
        faulty = bot.open("bug")
        bot.reply(faulty, "/dup", by="maintainer")
        bot.manual(faulty)  # which finds our reaction
        bot.open("bug", labels=["triaged"]).assign("maintainer")
        bot.repository.takes_suggestions = True
        unsure = bot.open("unsure")
        unsure.suggest("module: nn")
        bot.event(unsure)
        bot.event(flagged := bot.open("crash"))
        for _ in range(101):  # more than a page of its timeline
            flagged.comment("Me too.", by="bystander")
        issues = [bot.open("question"), bot.open("vision"), bot.open("compile", LINK), bot.open("bug owned")]
        bot.sweep()
        _leave_every_kind_of_event(bot.open("bug with a past", labels=["triaged"]), original=waiting)
        record = load_record(bot.record_path)
        with bot.connect(token=PERSONAL_TOKEN) as repository:
            assert not any(reversal.error for reversal in undo(repository, record, apply=True))
            assert diagnose(repository, bot.config, create_labels=True).ok
            assert repository.latest_release() and not repository.has_parent_or_status(waiting.number)
            assert export_issues(repository, bot.config, bot.directory / "export.jsonl").issues
            _lose_one_of_many(bot, repository)
            assert build_digest(repository, bot.config, 30, None).complete
            _call_the_other_endpoints(bot, repository)
        bot.keep_queue()
        issues[2].delete()
        waiting.lock()
        bot.manual(*bot.repository.issues.values())
        bot.sweep()
    return github


def _lose_one_of_many(bot, repository):
    """So that `export` has to search for the issue that has gone."""
    many = [bot.open("bug", labels=["triaged"], age=timedelta(days=100 + day)) for day in range(101)]
    export_issues(repository, bot.config, bot.directory / "many.jsonl")
    many[50].delete()
    assert export_issues(repository, bot.config, bot.directory / "many.jsonl").changed == 1


def _call_the_other_endpoints(bot, repository):
    """Those that only `init` and `doctor` reach, for a repository with forms and rules."""
    bot.repository.files = {".github/ISSUE_TEMPLATE/bug.yml": "name: Bug"}
    paths = [
        "assignees",
        "assignees/maintainer",
        "issue-types",
    ]
    for path in paths:
        repository.client.get(f"{repository.path}/{path}")
    assert repository.files_in(".github/ISSUE_TEMPLATE", (".yml",)) == {"bug.yml": "name: Bug"}


def _leave_every_kind_of_event(issue, original):
    issue.retitle("bug with a long past")
    issue.assign("maintainer", "insider")
    issue.unassign("insider")
    for name in ("Task", None, "Bug", "Feature"):
        issue.set_type(name)
    issue.delete_comment(issue.comment("Spam", by="Copilot"))
    issue.mark_duplicate(original, marked=False)
    issue.close_as_duplicate(original)
    issue.reopen()
