from tests.cli.live import triage
from tests.fakes.github import Fault
from tests.live.harness import NAME
from triage.read.issues import read_issues


def test_what_it_writes_is_a_file_that_the_other_commands_read(bot, tmp_path):
    bot.open("Ünï\u2028code", None, labels=["module: nn"])
    out = tmp_path / "new" / "issues.jsonl.gz"
    assert "1 new or changed" in triage(bot, "export", NAME, "--out", out).stdout
    assert [(issue.title, issue.labels) for issue in read_issues(out)] == [("Ünï\u2028code", ("module: nn",))]


def test_an_incomplete_export_fails_and_says_how_to_go_on(bot, tmp_path):
    bot.github.faults.append(Fault(429, matches=lambda _: True, headers={"retry-after": "3000"}))
    result = triage(bot, "export", NAME, "--out", tmp_path / "issues.jsonl")
    assert (result.exit_code, "same command" in result.stderr) == (1, True)
