import pytest

from tests.classify.llm.support import other_repository
from tests.digest.support import CRASH
from triage.assemble import ClassifierSettings, assemble
from triage.config import load_config
from triage.issue import Issue, Related
from triage.live.selection import Result, RunReport
from triage.pipeline import Verdict
from triage.plan import Plan, Reason
from triage.report.summary import run_summary
from triage.report.terminal import print_verdicts


def summary_of(others=(), **fields):
    verdict = Verdict(Issue(7, "A title"), Plan(number=7, outcome="labelled", **fields), related=others)
    return run_summary(RunReport([Result(verdict)]), "https://github.invalid/a/b", [], dry_run=False)


def test_every_kind_of_change_is_shown_and_mentions_nobody():
    text = summary_of(mentions=("a/team",), assignees=("cat",), issue_type="Bug", remove_labels=("wait",), reopen=True)
    assert "`mention a/team`, `reopen`, `assign cat`, `set the type Bug`, `take off wait`" in text


def test_a_reason_shows_its_labels_as_code():
    assert "| `area: a_b` is 90% likely. |" in summary_of(
        reasons=(Reason(rule="4a", text="`area: a_b` is 90% likely."),)
    )


def test_suggestions_and_related_issues_are_shown():
    reason = Reason(rule="4a", text="`cli` is 40% likely.", labels=("cli",))
    text = summary_of((Related(3, 0.5, title="Older", closed=True, times_cited=4),), suggestion_reasons=(reason,))
    assert "- `cli`: `cli` is 40% likely." in text
    assert "`Older` (closed, cited 4 times)" in text


@pytest.mark.parametrize("is_pytorchs", [True, False])
def test_the_playbooks_ids_are_shown_only_under_pytorchs_configuration(is_pytorchs, tmp_path, capsys):
    config = load_config() if is_pytorchs else other_repository(tmp_path)
    verdict = assemble(config, ClassifierSettings("local"), None, print).plan(Issue(7, "It ends in a segfault", CRASH))
    print_verdicts([verdict], "text")
    for text in (capsys.readouterr().out, run_summary(RunReport([Result(verdict)]), "", [], dry_run=False)):
        assert "reports a crash" in text and (" 5a " in text) == is_pytorchs
