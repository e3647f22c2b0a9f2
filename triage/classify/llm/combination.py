"""`auto`: the model describes the issue, and firm local evidence holds against whatever would do harm."""

from triage.assessment import Assessment, Choice, Finding, Kind
from triage.classify.kind import NO_SIGN
from triage.classify.llm.grounding import UNQUOTED, doubted, is_blocked
from triage.classify.llm.quotes import names_repository
from triage.config import Config, templates
from triage.read.facts import Facts

_FIRM = 0.8  # local evidence from here on overrules the model
_FIRM_QUEUE = 0.9
_SOME_CHANCE = 0.05  # the local score that a label needs when the model quotes nothing for it
_MODEL_SHARE = 2 / 3  # of a score
_SHORTEST_SCRIPT, _SHORT_PROSE = 50, 300  # characters
_QUESTION_MARKS = ("?", "\uff1f", "\u061f")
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
    if not _may_be_expected(local, config):
        changes["expected_numerics"] = doubted(view.expected_numerics, config.playbook.certainty.close, _DISAGREES)
    return view.model_copy(update=changes)


def _reports_harm(local: Assessment, config: Config) -> bool:
    return any(finding.confidence >= config.playbook.certainty.finding for finding in local.severity.values())


def _kind(view: Assessment, local: Assessment, facts: Facts, config: Config) -> Choice[Kind]:
    kind, ours, certainty = view.kind, local.kind, config.playbook.certainty
    if kind.value is Kind.QUESTION:
        may_close = _may_be_question(ours, facts, certainty.request) and not _reports_harm(local, config)
        return kind if may_close else doubted(kind, certainty.close, _DISAGREES)
    if kind.value in (ours.value, Kind.BUG):
        return kind
    if kind.value is Kind.UNCLEAR:
        if ours.value is not Kind.QUESTION and ours.confidence >= certainty.request:
            return ours
        return kind if len(facts.parts.prose) <= _SHORT_PROSE else doubted(kind, certainty.request, _DISAGREES)
    if kind.evidence == UNQUOTED:
        return ours if ours.value is Kind.BUG else doubted(kind, certainty.request, _DISAGREES)
    # As anything but a bug, a report could keep its links and lose its severity.
    if not (facts.downloads or _reports_harm(local, config)):
        return kind
    surely_a_bug = ours.value is Kind.BUG and ours.confidence >= _FIRM
    return ours if surely_a_bug else doubted(kind, certainty.request, _DISAGREES)


def _may_be_question(ours: Choice[Kind], facts: Facts, clear: float) -> bool:
    """Bug reports ask things too, so with no clear local sign either way it is the title that has to ask."""
    if ours.value is Kind.QUESTION and ours.confidence >= clear:
        return True
    no_sign = ours.value in (Kind.QUESTION, Kind.UNCLEAR) or ours.confidence <= NO_SIGN
    return no_sign and not facts.parts.errors and facts.parts.title.endswith(_QUESTION_MARKS)


def _queue(view: Assessment, local: Assessment, config: Config) -> Choice[str | None]:
    named, ours = (choice.value and config.queue_of(choice.value) for choice in (view.queue, local.queue))
    if named == ours or local.queue.confidence < _FIRM_QUEUE:
        return view.queue
    why = f"the local classifier is sure of {ours or 'the general queue'}"
    return doubted(view.queue, config.playbook.certainty.queue, why)


def _labels(view: Assessment, local: Assessment, kind: Kind, config: Config) -> tuple[Choice[str], ...]:
    labels = tuple(
        label
        for label in view.labels
        if label.evidence != UNQUOTED or local.scores.get(label.value, 0) >= _SOME_CHANCE or is_blocked(label, config)
    )
    if kind is not view.kind.value:  # the model's type goes with its kind
        labels = (
            *(label for label in labels if label.value not in config.types),
            *(label for label in local.labels if label.value in config.types),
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
    home, ours, certainty = view.transfer, local.transfer, config.playbook.certainty
    if home is None:
        return None
    if ours and ours.confidence >= certainty.finding:
        allowed = ours.value.casefold() == home.value.casefold()
    else:  # the quotation itself has to name the repository, and nothing may place the issue here
        places = (score for name, score in local.scores.items() if config.is_area(name) or config.queue_of(name))
        is_named = names_repository(home.evidence, home.value, config.playbook.project)
        allowed = is_named and max(places, default=0) < certainty.finding
    return home if allowed else doubted(home, certainty.transfer, _DISAGREES)


def _lacks_reproduction(view: Assessment, local: Assessment, facts: Facts, config: Config) -> Finding:
    certainty = config.playbook.certainty
    asked_before = templates.REPRODUCTION in facts.issue.history.templates_sent
    if asked_before or local.lacks_reproduction.confidence >= certainty.finding:
        return view.lacks_reproduction
    is_no_bug = local.kind.value is not Kind.BUG and local.kind.confidence >= certainty.request
    if is_no_bug or len(facts.parts.code) >= _SHORTEST_SCRIPT:
        return doubted(view.lacks_reproduction, certainty.request, _DISAGREES)
    return view.lacks_reproduction


def _may_be_expected(local: Assessment, config: Config) -> bool:
    """Whether the local classifier, too, sees a harmless numerical edge case that is no team's business."""
    certainty = config.playbook.certainty
    in_a_queue = any(local.scores.get(queue, 0) > 1 - certainty.queue for queue in config.playbook.queue_labels)
    return local.edge_case.confidence >= certainty.finding and not (in_a_queue or _reports_harm(local, config))
