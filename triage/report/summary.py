"""The job summary: for each issue, what was done and which rule said so."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from triage.assessment import Severity
from triage.live.selection import Result, RunReport
from triage.pipeline import Verdict
from triage.plan import Reason
from triage.report.actions import MAY_BE_GRAVE, describe_test, other_actions, standing
from triage.report.escape import markdown, plain, prose

_MAX_BYTES = 900_000  # the runner drops a summary of over 1 MiB
_MOST_NOTES = 100  # errors or warnings shown
_HARMLESS_STEPS = ("2", "6")  # their reasons name only the target of a transfer, and the signature label


def run_summary(
    report: RunReport, repository_url: str, warnings: Sequence[str], *, dry_run: bool, is_sweep: bool = False
) -> str:
    """Failures and flags lead, and then other changes. A sweep only counts the issues that it skipped."""
    listed = (each for each in report.results if not is_sweep or each.error or each.verdict.plan.changes_issue)
    results = sorted(listed, key=lambda each: (not each.error, not each.verdict.plan.is_flagged))
    outcomes = Counter("failed" if result.error else result.verdict.plan.outcome for result in report.results)
    tally = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.most_common())
    blocks = [f"## Issue triage{' (dry run: nothing was changed)' * dry_run}", f"{tally or 'No issue was triaged'}."]
    blocks += _notes("Error", report.errors) + _notes("Warning", warnings)
    blocks += _notes("Stopped early", [str(report.left)] if report.left else [])
    size = sum(len(block.encode()) for block in blocks)
    for shown, result in enumerate(results):
        section = "\n".join(_issue_section(result, repository_url))
        size += len(section.encode()) + 2
        if size > _MAX_BYTES:
            blocks.append(f"The other {len(results) - shown:,} issues do not fit here. The log lists them.")
            break
        blocks.append(section)
    return _joined(blocks)


def lines_summary(heading: str, lines: Sequence[str], warnings: Sequence[str]) -> str:
    code_block = "\n".join(f"    {plain(line, 500)}" for line in lines[:1000])  # indented, so no text can end it
    return _joined([f"## {heading}", code_block, *_notes("Warning", warnings)])


def failure_summary(message: str) -> str:
    return _joined(["## Issue triage failed", markdown(message, 2000)])


def public_verdict(verdict: Verdict) -> Verdict:
    """The verdict for a summary or a log, which anyone may read. Of a vulnerability it tells only what was changed."""
    if verdict.assessment is None or Severity.VULNERABILITY not in verdict.assessment.severity:
        return verdict
    plan = verdict.plan
    reasons = [Reason(rule="5a", text=MAY_BE_GRAVE)] if plan.is_flagged else []
    reasons += [each.model_copy(update={"evidence": ""}) for each in plan.reasons if each.rule in _HARMLESS_STEPS]
    plan = plan.model_copy(update={"reasons": tuple(reasons), "suggest_labels": (), "suggestion_reasons": ()})
    return replace(verdict, plan=plan, related=())


def _issue_section(result: Result, repository_url: str) -> Iterator[str]:
    verdict = public_verdict(result.verdict)
    plan = verdict.plan

    def link(number: int) -> str:
        return f"[#{number}]({repository_url}/issues/{number})"

    yield f"### {link(plan.number)} {markdown(verdict.issue.title, 150)}\n"
    done = ", ".join(map(markdown, [*plan.add_labels, *other_actions(plan)]))
    heading = f"not finished; the plan was {plan.outcome}" if result.error else plan.outcome
    yield f"**{heading}**{': ' * bool(done)}{done}\n"
    rows = [["Rule", "Adds", "Why", "Evidence"], ["---"] * 4, *map(_reason_cells, plan.reasons)]
    yield from (f"| {' | '.join(row if verdict.shows_step_ids else row[1:])} |" for row in rows)
    if plan.suggestion_reasons:
        yield "\nSuggested, but not added:\n"
        for reason in plan.suggestion_reasons:
            yield f"- {markdown(reason.labels[0])}: {prose(reason.text, 300)} {markdown(reason.evidence, 200)}".rstrip()
    for test in verdict.tests:
        first, *rest = (markdown(line, 600) for line in describe_test(test))
        yield f"\n{first}{' (T2)' * verdict.shows_step_ids}\n"
        yield from (f"- {line}" for line in rest)
    if verdict.related:
        yield "\nRelated issues:\n"
        for other in verdict.related:
            is_likely = other.number in plan.duplicates
            note = standing(closed=other.closed, times_cited=other.times_cited, is_likely_duplicate=is_likely)
            yield f"- {link(other.number)} {markdown(other.title, 150)}{f' ({note})' * bool(note)}"


def _reason_cells(reason: Reason) -> list[str]:
    labels = " ".join(map(markdown, reason.labels))
    return [prose(reason.rule, 300), labels, prose(reason.text, 300), markdown(reason.evidence, 200)]


def _notes(kind: str, messages: Sequence[str]) -> list[str]:
    return [f"> **{kind}:** {markdown(message, 500)}" for message in messages[:_MOST_NOTES]]


def _joined(blocks: Sequence[str]) -> str:
    return "\n\n".join(blocks) + "\n"
