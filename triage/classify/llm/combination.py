"""How `auto` combines both classifiers: firm local evidence overrules the model wherever an error would do harm."""

from triage.assessment import Assessment, Choice, Finding, Kind
from triage.classify.llm.grounding import UNQUOTED, doubted
from triage.classify.llm.quotes import names_repository
from triage.config import Config, templates
from triage.read.facts import Facts

_FIRM = 0.8  # a local kind of this confidence stands against the model
_FIRM_QUEUE = 0.9  # a local queue of this confidence makes the model's other queue doubtful
_LEAST_SCORE_UNQUOTED = 0.05  # the local score that a label needs when the model quotes nothing for it
_SHORTEST_SCRIPT = 50  # with this many characters of code, the model alone cannot ask for a reproduction
_LONGEST_UNCLEAR_PROSE = 300  # with more characters of prose, the model alone cannot call an issue unclear
_DISAGREES = "the local classifier disagrees"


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
