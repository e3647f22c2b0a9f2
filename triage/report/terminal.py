"""Plans on a terminal, or as JSON Lines."""

import sys
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from triage.pipeline import Verdict
from triage.plan import Outcome
from triage.report.actions import describe_test, other_actions, related_in_words
from triage.report.escape import json_line, plain
from triage.support.errors import WarnOnce

if TYPE_CHECKING:
    from rich.text import Text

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
    show = _print_json if output_format == "json" else _TextPrinter()
    for verdict in verdicts:
        for warning in verdict.warnings:
            warn(warning)
        outcomes[verdict.plan.outcome] += 1
        show(verdict)
    if output_format != "json" and outcomes.total() != 1:
        tally = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
        print(f"{outcomes.total()} issues: {tally}" if tally else "No issues.")


def _print_json(verdict: Verdict) -> None:
    print(json_line(verdict.as_json()))


class _TextPrinter:
    def __init__(self) -> None:
        from rich.console import Console

        self._console = Console(highlight=False, soft_wrap=True)

    def __call__(self, verdict: Verdict) -> None:
        self._console.print(_render(verdict))


def _render(verdict: Verdict) -> "Text":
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
        text.append(step_id("A10"), "dim").append(f"Related: {related_in_words(plan)}\n")
    return text
