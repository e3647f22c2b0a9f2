"""What a language model can never do, under `auto` or `llm`: close an issue by itself, or bury a grave report."""

from typing import Any

from triage.assessment import Assessment, Finding, Kind
from triage.classify.llm.grounding import doubted
from triage.config import Config

_NOT_CONFIRMED = "the local classifier and the language model do not both find this"
_IS_GRAVE = "the local classifier finds the report grave"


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
