"""`auto`: the model describes the issue, and firm local evidence holds against whatever would do harm."""

import re

from triage.assessment import Assessment, Choice, Finding, Kind
from triage.classify.llm.grounding import doubted, without_expected_numerics
from triage.config import Config, templates
from triage.read.facts import Facts

_FIRM = 0.8  # local evidence from here on overrules the model
_FIRM_QUEUE = 0.9
_MODEL_SHARE = 2 / 3  # of a score
_SCRIPT_LINES = 3
_DISAGREES = "the local classifier disagrees"


def combine_views(view: Assessment, local: Assessment, facts: Facts, config: Config) -> Assessment:
    kind = _kind(view, local, facts, config)
    firm_harm = {name: finding for name, finding in local.severity.items() if finding.confidence >= _FIRM}
    changes = {
        "classifier": "auto",
        "kind": kind,
        "queue": _queue(view, local, config),
        "labels": _labels(view, local, kind.value, config),
        "scores": _scores(view, local),
        "severity": view.severity | firm_harm,
        "transfer": _transfer(view, local, config),
        "lacks_reproduction": _lacks_reproduction(view, local, facts, config),
        "works_on_release": max(view.works_on_release, local.works_on_release, key=lambda veto: veto.confidence),
    }
    combined = view.model_copy(update=changes)
    return combined if _may_be_expected(local, config) else without_expected_numerics(combined, config, _DISAGREES)


def _reports_harm(local: Assessment, config: Config) -> bool:
    return any(finding.confidence >= config.playbook.certainty.finding for finding in local.severity.values())


def _kind(view: Assessment, local: Assessment, facts: Facts, config: Config) -> Choice[Kind]:
    kind, ours, certainty = view.kind, local.kind, config.playbook.certainty
    if kind.value is ours.value:
        return kind
    is_report = ours.value not in (Kind.QUESTION, Kind.UNCLEAR)
    if kind.value is Kind.QUESTION:
        objects = (is_report and ours.confidence >= certainty.finding) or _reports_harm(local, config)
        return doubted(kind, certainty.close, _DISAGREES) if objects else kind
    if kind.value is Kind.UNCLEAR:
        return ours if is_report and ours.confidence >= certainty.request else kind
    # As anything but a bug, a report could keep its links and lose its severity.
    if kind.value is Kind.BUG or not (facts.downloads or _reports_harm(local, config)):
        return kind
    surely_a_bug = ours.value is Kind.BUG and ours.confidence >= _FIRM
    return ours if surely_a_bug else doubted(kind, certainty.request, _DISAGREES)


def _queue(view: Assessment, local: Assessment, config: Config) -> Choice[str | None]:
    named, ours = (choice.value and config.queue_of(choice.value) for choice in (view.queue, local.queue))
    if named == ours or local.queue.confidence < _FIRM_QUEUE:
        return view.queue
    why = f"the local classifier is sure of {ours or 'the general queue'}"
    return doubted(view.queue, config.playbook.certainty.queue, why)


def _labels(view: Assessment, local: Assessment, kind: Kind, config: Config) -> tuple[Choice[str], ...]:
    labels = view.labels
    if kind is not view.kind.value:  # the model's type goes with its kind
        types = set(map(config.canonical, config.playbook.labels.types))
        labels = (
            *(label for label in labels if label.value not in types),
            *(label for label in local.labels if label.value in types),
        )
    if any(config.is_area(label.value) for label in labels):
        return labels
    return (*labels, *(label for label in local.labels if config.is_area(label.value) and label.confidence >= _FIRM))


def _scores(view: Assessment, local: Assessment) -> dict[str, float]:
    return {
        name: round(_MODEL_SHARE * view.scores.get(name, 0) + (1 - _MODEL_SHARE) * local.scores.get(name, 0), 4)
        for name in view.scores | local.scores
    }


def _transfer(view: Assessment, local: Assessment, config: Config) -> Choice[str] | None:
    home, ours = view.transfer, local.transfer
    if home is None or (ours and ours.value.casefold() == home.value.casefold()):
        return home
    # With no local sign of that repository, the quotation has to name it, and nothing may place the issue here.
    is_named = re.search(rf"{re.escape(home.value.partition('/')[2])}\b", home.evidence, re.I)
    places = (score for name, score in local.scores.items() if config.is_area(name) or config.queue_of(name))
    belongs_here = max(places, default=0) >= config.playbook.certainty.finding
    if is_named and ours is None and not belongs_here:
        return home
    return doubted(home, config.playbook.certainty.transfer, _DISAGREES)


def _lacks_reproduction(view: Assessment, local: Assessment, facts: Facts, config: Config) -> Finding:
    certainty = config.playbook.certainty
    has_script = len(facts.parts.code.splitlines()) >= _SCRIPT_LINES
    asked_before = templates.REPRODUCTION in facts.issue.history.templates_sent
    if has_script and not asked_before and local.lacks_reproduction.confidence < certainty.finding:
        return doubted(view.lacks_reproduction, certainty.request, "the issue holds a script")
    return view.lacks_reproduction


def _may_be_expected(local: Assessment, config: Config) -> bool:
    """Whether the local classifier, too, sees a harmless numerical edge case outside the compiler."""
    certainty, compiler = config.playbook.certainty, config.playbook.compiler
    compiled = compiler is not None and local.scores.get(compiler.queue, 0) > 1 - certainty.queue
    return local.edge_case.confidence >= certainty.finding and not (compiled or _reports_harm(local, config))
