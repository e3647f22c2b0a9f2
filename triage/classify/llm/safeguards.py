"""Where the local classifier overrules a language model: wherever the model's error would do harm."""

from typing import Any

from triage.assessment import Assessment, Choice, Finding, Kind
from triage.classify.llm.grounding import UNQUOTED, doubted, names_repository
from triage.config import Config, templates
from triage.read.facts import Facts
from triage.support.names import same_name

_FIRM = 0.8  # a local kind of this confidence stands against the model
_FIRM_QUEUE = 0.9  # a local queue of this confidence makes the model's other queue doubtful
_LEAST_SCORE_UNQUOTED = 0.05  # the local score that a label needs when the model quotes nothing for it
_SHORTEST_SCRIPT = 50  # with this many characters of code, the model alone cannot ask for a reproduction
_LONGEST_UNCLEAR_PROSE = 300  # with more characters of prose, the model alone cannot call an issue unclear
_DISAGREES = "the local classifier disagrees"
_NOT_CONFIRMED = "the local classifier and the language model do not both find this"
_IS_GRAVE = "the local classifier finds the report grave"


def combine_views(view: Assessment, local: Assessment, facts: Facts, config: Config) -> Assessment:
    """The model's view, with each part weighed against the local classifier's."""
    changes = {
        "classifier": "auto",
        "kind": _kind(view, local, facts, config),
        "queue": _queue(view, local, config),
        "labels": tuple(label for label in view.labels if _is_supported(label, local)),
        "transfer": _transfer(view, local, config),
        "lacks_reproduction": _lacks_reproduction(view, local, facts, config),
        "works_on_release": max(view.works_on_release, local.works_on_release, key=lambda veto: veto.confidence),
    }
    return view.model_copy(update=changes)


def _kind(view: Assessment, local: Assessment, facts: Facts, config: Config) -> Choice[Kind]:
    kind, ours, certainty = view.kind, local.kind, config.playbook.certainty
    if kind.value in (ours.value, Kind.BUG, Kind.QUESTION):  # the safeguards deal with a question
        return kind
    if kind.value is Kind.UNCLEAR:
        if ours.value is not Kind.QUESTION and ours.confidence >= certainty.request:
            return ours
        is_short = len(facts.parts.prose) <= _LONGEST_UNCLEAR_PROSE
        return kind if is_short else doubted(kind, certainty.request, _DISAGREES)
    if kind.evidence == UNQUOTED:
        return ours if ours.value is Kind.BUG else doubted(kind, certainty.request, _DISAGREES)
    if not facts.downloads:
        return kind
    # As anything but a bug, a report could keep its download links.
    surely_a_bug = ours.value is Kind.BUG and ours.confidence >= _FIRM
    return ours if surely_a_bug else doubted(kind, certainty.request, _DISAGREES)


def _queue(view: Assessment, local: Assessment, config: Config) -> Choice[str | None]:
    named, ours = (choice.value and config.queue_of(choice.value) for choice in (view.queue, local.queue))
    if named != ours and local.queue.value in local.demanded:
        return local.queue
    if named == ours or local.queue.confidence < _FIRM_QUEUE:
        return view.queue
    why = f"the local classifier is sure of {ours or 'the general queue'}"
    return doubted(view.queue, config.playbook.certainty.queue, why)


def _is_supported(label: Choice[str], local: Assessment) -> bool:
    return label.evidence != UNQUOTED or local.scores.get(label.value, 0) >= _LEAST_SCORE_UNQUOTED


def _transfer(view: Assessment, local: Assessment, config: Config) -> Choice[str] | None:
    home, ours, certainty = view.transfer, local.transfer, config.playbook.certainty
    if home is None:
        return None
    if ours and ours.confidence >= certainty.finding:
        allowed = same_name(ours.value, home.value)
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


def with_safeguards(view: Assessment, local: Assessment, config: Config) -> Assessment:
    """The model's view, corrected wherever it would close or bury what the local classifier would not."""
    view = view.model_copy(update=_keep_grave_report_in_sight(view, local, config))
    return view.model_copy(update=_question(view, local, config) | _expected_numerics(view, local, config))


def is_grave(local: Assessment, config: Config) -> bool:
    """Whether the assessment names a severity, or the issue resembles those that maintainers found grave."""
    certainty = config.playbook.certainty
    resembles_grave = local.gravity is not None and local.gravity.confidence >= certainty.grave
    return resembles_grave or any(finding.confidence >= certainty.finding for finding in local.severity.values())


def _keep_grave_report_in_sight(view: Assessment, local: Assessment, config: Config) -> dict[str, Any]:
    """A report would escape review (5a) if the model called it no bug, or sent it to another team or repository."""
    certainty = config.playbook.certainty
    by_confidence = sorted([*view.severity.items(), *local.severity.items()], key=lambda item: item[1].confidence)
    confirmed = {harm for harm, finding in view.severity.items() if finding.confidence >= certainty.cue}
    changes: dict[str, Any] = {"severity": dict(by_confidence), "disputed": frozenset(dict(by_confidence)) - confirmed}
    if not is_grave(local, config):
        return changes
    if view.kind.value is not Kind.BUG:
        changes["kind"] = local.kind
    if view.queue.value is not None and (
        view.queue.value != local.queue.value or local.queue.confidence < certainty.queue
    ):
        changes["queue"] = doubted(view.queue, certainty.queue, _IS_GRAVE)
    if view.transfer and (local.transfer is None or local.transfer.confidence < certainty.transfer):
        changes["transfer"] = doubted(view.transfer, certainty.transfer, _IS_GRAVE)
    return changes


def _question(view: Assessment, local: Assessment, config: Config) -> dict[str, Any]:
    """A question is closed (1a) on the local classifier's proof, and only when the model is sure as well."""
    close = config.playbook.certainty.close
    if view.kind.value is not Kind.QUESTION:
        return {"only_asks": Finding()}
    if local.kind.value is Kind.QUESTION and view.kind.confidence >= close:
        return {"kind": local.kind, "only_asks": local.only_asks}
    return {"kind": doubted(view.kind, close, _NOT_CONFIRMED), "only_asks": Finding()}


def _expected_numerics(view: Assessment, local: Assessment, config: Config) -> dict[str, Any]:
    """Expected behaviour is closed (1.6c) in the same way. What may be a team's business is left to a person."""
    certainty = config.playbook.certainty
    may_be_a_teams = any(local.scores.get(queue, 0) > 1 - certainty.queue for queue in config.playbook.queue_labels)
    is_edge_case = local.kind.value is Kind.BUG and local.edge_case.confidence >= certainty.finding
    if view.expected_numerics.confidence >= certainty.close and is_edge_case and not may_be_a_teams:
        return {"expected_numerics": local.expected_numerics}
    return {"expected_numerics": doubted(local.expected_numerics, certainty.close, _NOT_CONFIRMED)}
