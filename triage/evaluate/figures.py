"""Counts how often the plans agree with the maintainers, overall and for each label."""

from collections import Counter
from collections.abc import Sequence, Set

from triage.assessment import Frozen, Usage
from triage.config.playbook import LanguageModel
from triage.evaluate.comparison import Comparison, Guess, Subject
from triage.evaluate.shares import Mean, Point, Share, curve

MOST_MISSES = 25  # that an evaluation lists


class LabelFigures(Frozen):
    name: str
    precision: Share  # counted as `agreed` is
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


def agreement(compared: Sequence[Comparison]) -> dict[str, Share]:
    """Count the figures that `certainty.target_precision` trades against each other."""
    return {
        "agreed": Share.of(was_given for each in compared for was_given in each.judged.values()),
        "recall": Share.of(name in each.ours.labels for each in compared for name in each.wanted),
        "type_agreed": Share.of(each.type_agreed for each in compared if each.type_agreed is not None),
    }


def headline(compared: Sequence[Comparison]) -> dict[str, Share | Mean]:
    """Count the main figures. docs/evaluate.md says what each one means."""
    plans = [each.verdict.plan for each in compared]
    labelled = [each for each in compared if each.labelled.labels]
    return {
        **agreement(compared),
        "stated": Mean.of(each.verdict.plan.scores.get(name, 0) for each in compared for name in each.judged),
        "taken": Share.of(was_given for each in compared for was_given in each.taken.values()),
        "offered": Share.of(
            name in each.ours.labels or name in each.verdict.plan.suggest_labels
            for each in compared
            for name in each.wanted
        ),
        "typed": Share.of(each.typed for each in compared if each.wanted_type),
        "labelled": Share.of(each.was_labelled for each in compared if each.was_labelled is not None),
        "precision": Share.of(
            was_given
            for each in compared
            for name, was_given in each.judged.items()
            if name in each.ours.subjects and each.wanted & each.theirs.subjects
        ),
        "suggested": Mean.of(len(plan.suggest_labels) for plan in plans),
        "top1": Share.of(each.subject.is_right for each in compared if each.subject),
        "queue": Share.of(each.queue.is_right for each in compared if each.queue),
        "type": Share.of(each.type.is_right for each in compared if each.type),
        "routed": Share.of(each.routed for each in labelled),
        "right": Share.of(each.right for each in labelled if each.routed),
        "ejected": Share.of(bool(plan.close or plan.transfer_to) for plan in plans),
        "wrongly_closed": Share.of(each.wrongly_ejected and each.verdict.plan.close for each in labelled),
        "wrongly_transferred": Share.of(bool(each.verdict.plan.transfer_to) for each in labelled),
    }


def related(compared: Sequence[Comparison], known: Set[int]) -> dict[str, Share]:
    """How often the plans point where the maintainers did. `known` are the issues that the index holds."""
    pairs = [(each.verdict.plan, each.labelled.pointed_to) for each in compared]
    if not (known and any(pointed for _, pointed in pairs)):
        return {}
    return {
        "cited3": Share.of(not pointed.isdisjoint(plan.related[:3]) for plan, pointed in pairs if pointed & known),
        "named": Share.of(bool(plan.duplicates) for plan, _ in pairs),
        "confirmed": Share.of(not pointed.isdisjoint(plan.duplicates) for plan, pointed in pairs if plan.duplicates),
    }


def by_label(compared: Sequence[Comparison]) -> tuple[LabelFigures, ...]:
    """Count `agreed` and `recall` for each label, commonest first."""
    added, right, given, found = (Counter[str]() for _ in range(4))
    for each in compared:
        theirs = each.theirs.labels.difference(each.labelled.opening_labels)
        added.update(each.judged.keys())
        right.update(name for name, is_right in each.judged.items() if is_right)
        given.update(theirs)
        found.update(theirs & each.ours.labels)
    return tuple(
        LabelFigures(
            name=name,
            precision=Share(hits=right[name], total=added[name]),
            recall=Share(hits=found[name], total=given[name]),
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
    labelled = (each for each in compared if each.labelled.labels)
    wrong = [each for each in labelled if each.wrongly_ejected or (each.routed and not each.right)]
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
