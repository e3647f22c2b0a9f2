"""Counts how often the plans agree with the maintainers, overall and for each label."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import groupby

from triage.assessment import Frozen, Usage
from triage.classify.local import LocalClassifier, with_labels
from triage.config.playbook import LanguageModel
from triage.decide import Case, decide
from triage.evaluate.comparison import Comparison, Guess, Subject
from triage.evaluate.shares import Mean, Point, Share
from triage.model import Model
from triage.pipeline import Pipeline, Verdict
from triage.plan import Plan
from triage.read.facts import Facts
from triage.support.names import same_name
from triage.support.parallel import on_every_core

MOST_MISSES = 25  # mistakes that an evaluation lists
_MOST_POINTS = 100  # points on one curve

_SETTINGS = (0.7, 0.6, 0.5, 0.4, 0.3)  # the lower values of `certainty.target_precision` that are tried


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


class Target(Frozen):
    """The local classifier's figures with `certainty.target_precision` at this setting."""

    setting: float
    agreed: Share
    recall: Share
    type_agreed: Share


def agreement(compared: Sequence[Comparison]) -> dict[str, Share]:
    """Count the figures that `certainty.target_precision` trades against each other."""
    return {
        "agreed": Share.of(was_given for each in compared for was_given in each.judged.values()),
        "recall": Share.of(name in each.ours.labels for each in compared for name in each.wanted),
        "type_agreed": Share.of(each.type_agreed for each in compared if each.type_agreed is not None),
    }


def headline(compared: Sequence[Comparison]) -> dict[str, Share | Mean]:
    """Count the main figures. docs/figures.md says what each one means."""
    labelled = [each for each in compared if each.labelled.labels]
    return {
        **agreement(compared),
        "stated": Mean.of(each.plan.scores.get(name, 0) for each in compared for name in each.judged),
        "taken": Share.of(was_given for each in compared for was_given in each.taken.values()),
        "offered": Share.of(
            name in each.ours.labels or name in each.plan.suggest_labels for each in compared for name in each.wanted
        ),
        "typed": Share.of(same_name(each.plan.issue_type, each.wanted_type) for each in compared if each.wanted_type),
        "labelled": Share.of(each.was_labelled for each in compared if each.was_labelled is not None),
        "precision": Share.of(
            was_given
            for each in compared
            for name, was_given in each.judged.items()
            if name in each.ours.subjects and each.wanted & each.theirs.subjects
        ),
        "suggested": Mean.of(len(each.plan.suggest_labels) for each in compared),
        "top1": Share.of(each.subject.is_right for each in compared if each.subject),
        "queue": Share.of(each.queue.is_right for each in compared if each.queue),
        "type": Share.of(each.type.is_right for each in compared if each.type),
        "routed": Share.of(each.routed for each in labelled),
        "right": Share.of(each.right for each in labelled if each.routed),
        "ejected": Share.of(bool(each.plan.close or each.plan.transfer_to) for each in compared),
        "wrongly_closed": Share.of(each.wrongly_ejected and each.plan.close for each in labelled),
        "wrongly_transferred": Share.of(bool(each.plan.transfer_to) for each in labelled),
    }


def related(compared: Sequence[Comparison], known: Set[int]) -> dict[str, Share]:
    """How often the plans point where the maintainers did. `known` are the issues that the index holds."""
    pairs = [(each.plan, each.labelled.pointed_to) for each in compared]
    if not (known and any(pointed for _, pointed in pairs)):
        return {}
    return {
        "cited3": Share.of(not pointed.isdisjoint(plan.related[:3]) for plan, pointed in pairs if pointed & known),
        "named": Share.of(bool(plan.duplicates) for plan, _ in pairs),
        "confirmed": Share.of(not pointed.isdisjoint(plan.duplicates) for plan, pointed in pairs if plan.duplicates),
    }


def by_label(compared: Sequence[Comparison]) -> tuple[LabelFigures, ...]:
    """Count `agreed` and `recall` for each label, commonest first."""
    added: dict[str, list[bool]] = defaultdict(list)  # each time that a plan adds it, whether maintainers gave it
    given: dict[str, list[bool]] = defaultdict(list)  # each time that they gave it, whether the plan adds it
    for each in compared:
        for name, was_given in each.judged.items():
            added[name].append(was_given)
        for name in each.theirs.labels.difference(each.labelled.opening_labels):
            given[name].append(name in each.ours.labels)
    return tuple(
        LabelFigures(name=name, precision=Share.of(added[name]), recall=Share.of(given[name]))
        for name in sorted({*added, *given}, key=lambda name: (-len(given[name]), -len(added[name]), name))
    )


def lower_targets(compared: Sequence[Comparison], pipeline: Pipeline, model: Model) -> tuple[Target, ...]:
    """Count the present setting, and then each lower one. A language model is left out, since asking again costs."""
    config = pipeline.config
    present = config.playbook.certainty.target_precision
    settings = [present, *(setting for setting in _SETTINGS if setting < present)]
    classifier, cutoffs = LocalClassifier(config, model), [model.scorer.cutoffs(setting) for setting in settings]

    def plans(batch: list[Verdict]) -> Iterator[list[Plan]]:
        """Each issue is read and scored once, and then planned at every setting."""
        all_facts = [Facts(verdict.issue, config.playbook, pipeline.checkout) for verdict in batch]
        read = classifier.read(all_facts, [verdict.related for verdict in batch])
        for verdict, facts, (found, chooser) in zip(batch, all_facts, read, strict=True):
            assessments = (with_labels(found, replace(chooser, cutoffs=each)) for each in cutoffs)
            cases = (Case(facts, each, config, pipeline.release, related=verdict.related) for each in assessments)
            yield list(map(decide, cases)) if verdict.assessment else [verdict.plan] * len(settings)

    handled = [each for each in compared if each.labelled.was_handled]
    planned = list(on_every_core(plans, (each.verdict for each in handled)))
    targets = []
    for place, setting in enumerate(settings):
        at_setting = [each.with_plan(its_plans[place]) for each, its_plans in zip(handled, planned, strict=True)]
        targets.append(Target(setting=setting, **agreement(at_setting)))
    return tuple(targets)


def curves(compared: Sequence[Comparison]) -> dict[str, tuple[Point, ...]]:
    guesses: dict[str, list[Guess]] = {
        "top1": [each.subject for each in compared if each.subject],
        "queue": [each.queue for each in compared if each.queue],
    }
    return {name: curve(own) for name, own in guesses.items() if own}


def curve(guesses: list[Guess]) -> tuple[Point, ...]:
    """Trace precision against coverage, from the surest guesses down to all of them.

    Guesses of equal confidence enter together, since no cut-off can part them.
    """
    points: list[Point] = []
    hits = total = last = 0
    ranked = sorted(guesses, key=lambda guess: -guess.confidence)
    for confidence, equals in groupby(ranked, lambda guess: guess.confidence):
        for guess in equals:
            hits, total = hits + guess.is_right, total + 1
        if total - last >= len(guesses) / _MOST_POINTS or total == len(guesses):
            share, last = Share(hits=hits, total=total), total
            points.append(Point(confidence=round(confidence, 4), coverage=total / len(guesses), precision=share))
    return tuple(points)


def worst_misses(compared: Sequence[Comparison], subject: Subject) -> tuple[Miss, ...]:
    """List closes and transfers, then wrong queues, then the rest. Within each, the surest mistake is first."""
    labelled = (each for each in compared if each.labelled.labels)
    wrong = [each for each in labelled if each.wrongly_ejected or (each.routed and not each.right)]
    misses = [((not each.wrongly_ejected, each.same_queue), _miss(each, subject)) for each in wrong]
    misses.sort(key=lambda ranked: (ranked[0], -(ranked[1].confidence or 0), ranked[1].number))
    return tuple(miss for _, miss in misses[:MOST_MISSES])


def _miss(each: Comparison, subject: Subject) -> Miss:
    plan, issue, ours, theirs = each.plan, each.verdict.issue, each.ours, each.theirs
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


def spending(compared: Sequence[Comparison], prices: LanguageModel) -> Spending:
    assessments = [each.verdict.assessment for each in compared if each.verdict.assessment]
    usage, fallbacks = Usage.total(assessments), sum(found.classifier == "local" for found in assessments)
    return Spending(**dict(usage), dollars=usage.cost(prices.input_price, prices.output_price), fallbacks=fallbacks)
