"""Ways in which a real GitHub differs from an obliging one. None may fail in silence, or for the wrong reason."""

from dataclasses import replace

import pytest

from tests.live.harness import label_names, plan_of
from triage.live import diagnose, export_issues


@pytest.mark.parametrize("field", ["issueType", "closedByPullRequestsReferences"])
def test_a_query_that_the_server_rejects_fails_the_run_and_the_doctor(bot, field):
    bot.github.world.unknown_fields = [field]
    report = bot.event(bot.open("bug"))
    assert (report.failed, report.sweep_will_finish, report.requests) == (True, False, 1)
    assert field in report.errors[0] and "3.18" in report.errors[0]
    with bot.connect() as repository:
        assert not diagnose(repository, bot.config).ok


def test_the_doctor_sends_every_kind_of_query_that_runs_send(bot):
    def kinds():
        sent = {each.body["query"].split("(")[0] for each in bot.github.requests if each.path == "/graphql"}
        bot.github.requests.clear()
        return {kind for kind in sent if not kind.startswith("mutation")}

    bot.event(bot.open("vision"))
    bot.open("vague")
    bot.sweep()
    with bot.connect() as repository:
        export_issues(repository, bot.config, bot.directory / "export.jsonl")
        of_runs = kinds()
        assert diagnose(repository, bot.config).ok
    assert len(of_runs) >= 7 and of_runs <= kinds()


def test_one_forbidden_node_does_not_stop_an_export_or_a_run(bot):
    secret = bot.github.add_repository("pytorch/secret")
    secret.is_public = False
    bot.open("bug").close_as_duplicate(secret.open_issue())
    with bot.connect() as repository:
        assert export_issues(repository, bot.config, bot.directory / "export.jsonl").issues == 1
    report = bot.event(bot.open("bug"))
    assert (plan_of(report).outcome, report.warnings) == ("triaged", [])


@pytest.mark.parametrize(
    ("role", "is_maintainer"), [("Auditor/read", False), ("Helper/triage", True), ("Releaser/write", True)]
)
def test_a_custom_role_counts_by_what_it_may_do(bot, role, is_maintainer):
    bot.repository.roles["someone"] = role
    assert plan_of(bot.event(bot.open("question", author="someone"))).close is not is_maintainer


def test_a_disabled_issue_type_fails_the_doctor(bot):
    bot.configure()
    bot.repository.disabled_types.add("Bug")
    with bot.connect() as repository:
        assert any("problem: issue types" in line for line in diagnose(repository, bot.config).lines())


def test_a_first_dry_run_does_not_warn_of_the_labels_that_a_real_run_creates(bot):
    bot.config = replace(bot.config, creates_own_labels=True)
    bare = bot.github.add_repository("pytorch/bare", [name for name in label_names() if name != "bot-triaged"])
    report = bot.manual(bare.open_issue("bug"), apply=False, name=bare.name)
    assert (report.warnings, bot.github.writes) == ([], [])
    assert "bot-triaged" in plan_of(report).add_labels
