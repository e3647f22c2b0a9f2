"""Counts how often the plans agree with the maintainers, overall and for each label."""

from collections import Counter
from collections.abc import Sequence

from triage.assessment import Frozen, Usage
from triage.config.playbook import LanguageModel
from triage.evaluate.comparison import Comparison, Guess, Subject
from triage.evaluate.shares import Point, Share, curve

MOST_MISSES = 25  # that an evaluation lists


class LabelFigures(Frozen):
    name: str
    precision: Share
    recall: Share


class Miss(Frozen):
    number: int
    title: str
    url: str
    fault: str
    confidence: float | None  # in the wrong queue, or the best-scored wrong label
    ours: tuple[str, ...]
    theirs: tuple[str, ...]
    evidence: str


class Spending(Usage):
    dollars: float
    fallbacks: int  # the issues for which the local classifier stood in


def headline(compared: Sequence[Comparison]) -> dict[str, Share]:
    """Count the main figures. `Evaluation.explained_figures` says what each one means."""
    plans = [each.verdict.plan for each in compared]
    return {
        "top1": Share.of(each.subject.is_right for each in compared if each.subject),
        "queue": Share.of(each.queue.is_right for each in compared if each.queue),
        "type": Share.of(each.type.is_right for each in compared if each.type),
        "routed": Share.of(each.routed for each in compared),
        "right": Share.of(each.right for each in compared if each.routed),
        "precision": Share.of(
            label in each.theirs.subjects for each in compared if each.theirs.subjects for label in each.ours.subjects
        ),
        "ejected": Share.of(bool(plan.close or plan.transfer_to) for plan in plans),
        "wrongly_closed": Share.of(each.wrongly_ejected and each.verdict.plan.close for each in compared),
        "wrongly_transferred": Share.of(bool(plan.transfer_to) for plan in plans),
    }


def by_label(compared: Sequence[Comparison], subjects: frozenset[str]) -> tuple[LabelFigures, ...]:
    """Count each label's precision and recall, commonest first. Areas are judged only where people gave one."""
    added, given, both = Counter[str](), Counter[str](), Counter[str]()
    for each in compared:
        ours = each.ours.labels if each.theirs.subjects else each.ours.labels - subjects
        added.update(ours)
        given.update(each.theirs.labels)
        both.update(ours & each.theirs.labels)
    return tuple(
        LabelFigures(
            name=name,
            precision=Share(hits=both[name], total=added[name]),
            recall=Share(hits=both[name], total=given[name]),
        )
        for name in sorted(added | given, key=lambda name: (-given[name], -added[name], name))
    )


def curves(compared: Sequence[Comparison]) -> dict[str, tuple[Point, ...]]:
    guesses: dict[str, list[Guess]] = {
        "top1": [each.subject for each in compared if each.subject],
        "queue": [each.queue for each in compared if each.queue],
    }
    return {name: curve(own) for name, own in guesses.items() if own}


def worst_misses(compared: Sequence[Comparison], subject: Subject) -> tuple[Miss, ...]:
    """List closes and transfers, then wrong queues, then the rest. Within each, the surest mistake is first."""
    wrong = [each for each in compared if each.wrongly_ejected or (each.routed and not each.right)]
    misses = [((not each.wrongly_ejected, each.same_queue), _miss(each, subject)) for each in wrong]
    misses.sort(key=lambda ranked: (ranked[0], -(ranked[1].confidence or 0), ranked[1].number))
    return tuple(miss for _, miss in misses[:MOST_MISSES])


def spending(compared: Sequence[Comparison], prices: LanguageModel) -> Spending:
    assessments = [each.verdict.assessment for each in compared if each.verdict.assessment]
    totals = {name: sum(getattr(found.usage, name) for found in assessments) for name in Usage.model_fields}
    dollars = (totals["input_tokens"] * prices.input_price + totals["output_tokens"] * prices.output_price) / 1e6
    return Spending(**totals, dollars=dollars, fallbacks=sum(found.classifier == "local" for found in assessments))


def _miss(each: Comparison, subject: Subject) -> Miss:
    plan, issue, ours, theirs = each.verdict.plan, each.verdict.issue, each.ours, each.theirs
    mistaken = ours.subjects if each.same_queue else ours.queues or ours.subjects
    surest = max(sorted(mistaken), key=lambda name: plan.scores.get(name, 0), default="")
    confidence = plan.scores.get(surest)
    if each.wrongly_ejected:
        fault, surest, confidence = "closed" if plan.close else f"transferred to {plan.transfer_to}", "", None
    elif each.same_queue:
        fault = f"wrong {subject}"
    else:
        fault, confidence = "wrong queue", each.verdict.assessment.queue.confidence if each.verdict.assessment else None
    grounds = (reason.evidence for reason in reversed(plan.reasons) if not surest or surest in reason.labels)
    return Miss(
        number=issue.number,
        title=issue.title,
        url=issue.url,
        fault=fault,
        confidence=confidence,
        ours=(*sorted(ours.queues), *sorted(ours.subjects)),
        theirs=(*sorted(theirs.queues), *sorted(theirs.subjects)),
        evidence=next(filter(None, grounds), ""),
    )
