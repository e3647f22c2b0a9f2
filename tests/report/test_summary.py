import pytest

from triage.issue import Issue
from triage.live import Result, RunReport
from triage.pipeline import Verdict
from triage.plan import Plan, Reason
from triage.report.summary import run_summary


def summary_of(**fields):
    verdict = Verdict(Issue(7, "A title"), Plan(number=7, outcome="labelled", **fields))
    return run_summary(RunReport([Result(verdict)]), "https://github.invalid/a/b", [], dry_run=False)


def test_every_kind_of_change_is_shown_and_mentions_nobody():
    text = summary_of(mentions=("a/team",), assignees=("cat",), issue_type="Bug", remove_labels=("wait",), reopen=True)
    assert "`mention a/team`, `reopen`, `assign cat`, `set the type Bug`, `take off wait`" in text


@pytest.mark.parametrize(
    ("reason", "cell"),
    [
        ("`area: a_b` is 90% likely.", "`area: a_b` is 90% likely."),
        ("`a`` @cat `b`", "``` `a`` @cat `b` ```"),
        ("`a | b` fits", "`` `a ¦ b` fits ``"),
        ("\\`@cat`", "`` \\`@cat` ``"),
    ],
)
def test_a_reason_stays_prose_only_while_it_can_hold_no_markup(reason, cell):
    assert f"| {cell} |" in summary_of(reasons=(Reason(rule="4a", text=reason),))
