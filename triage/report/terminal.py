"""Plans on a terminal, or as JSON Lines."""

import sys
from collections import Counter
from collections.abc import Iterable

from triage.pipeline import Verdict
from triage.plan import Outcome
from triage.report.actions import describe_test, other_actions
from triage.report.escape import json_line, plain
from triage.support.errors import WarnOnce

_COLOURS = {
    Outcome.SKIPPED: "bright_black",
    Outcome.CLOSED: "red",
    Outcome.TRANSFERRED: "magenta",
    Outcome.WAITING: "cyan",
    Outcome.REDIRECTED: "blue",
    Outcome.REVIEW: "yellow",
    Outcome.TRIAGED: "green",
    Outcome.LABELLED: "green",
}
_MARGIN = " " * 7


def print_verdicts(verdicts: Iterable[Verdict], output_format: str) -> None:
    """Each plan as it comes. Warnings go to standard error, each once."""
    outcomes: Counter[Outcome] = Counter()
    warn = WarnOnce(lambda warning: print(f"Warning: {plain(warning)}", file=sys.stderr))
    for verdict in verdicts:
        warn(*verdict.warnings)
        outcomes[verdict.plan.outcome] += 1
        if output_format == "json":
            print(json_line(verdict.as_json()))
        else:
            _print_text(verdict)
    if output_format != "json" and outcomes.total() != 1:
        tally = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
        print(f"{outcomes.total()} issues: {tally}" if tally else "No issues.")


def _print_text(verdict: Verdict) -> None:
    from rich import get_console  # here, so that JSON is printed without the time that this takes
    from rich.text import Text

    def step_id(rule: str) -> str:
        return f" {rule.partition(':')[0]:<6}" if verdict.shows_step_ids else " "

    plan, colour = verdict.plan, _COLOURS[verdict.plan.outcome]
    text = Text.assemble((f"#{plan.number} {plain(verdict.issue.title, 100)}\n", "bold"))
    text.append(f" {plan.outcome} ", f"bold reverse {colour}")
    text.append(f"  {' · '.join(map(plain, [*plan.add_labels, *other_actions(plan)]))}".rstrip() + "\n", colour)
    reasons = [reason for reason in plan.reasons if reason.rule != "6" or not plan.changes_issue]
    for reason in (*reasons, *plan.suggestion_reasons):
        text.append(step_id(reason.rule), "dim")
        if reason in plan.suggestion_reasons:
            text.append(f"suggested: {plain(reason.labels[0])}  ", "italic")
        elif reason.labels:
            text.append(f"{plain(', '.join(reason.labels))}  ", "bold")
        text.append(plain(reason.text))
        text.append(f"  ← {plain(reason.evidence, 150)}\n" if reason.evidence else "\n", "dim")
    for test in verdict.tests:
        first, *rest = describe_test(test)
        text.append(step_id("T2"), "dim").append(f"{first}\n" + "".join(f"{_MARGIN}{line}\n" for line in rest))
    if plan.related:
        related = (f"#{number}{' (likely duplicate)' * (number in plan.duplicates)}" for number in plan.related)
        text.append(step_id("A10"), "dim").append(f"Related: {', '.join(related)}\n")
    get_console().print(text, soft_wrap=True)
