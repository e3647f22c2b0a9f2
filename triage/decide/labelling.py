"""Step 4, with 2.5b: the areas, the type and the labels that are always checked."""

from triage.assessment import Choice, Kind
from triage.decide.case import Case
from triage.decide.draft import Draft


def chosen_labels(case: Case) -> list[Choice[str]]:
    """The proposals that stand: a specific label displaces its general one (4a), and there is one type (4b)."""
    config, issue = case.config, case.issue
    proposals = [label for label in case.proposals if not issue.lost_label(label.value)]
    entries = map(config.label, [*issue.labels, *(label.value for label in proposals)])
    dropped = {config.canonical(entry.displaces) for entry in entries if entry and entry.displaces}
    types = config.types
    proposed_types = [name for name in types if any(label.value == name for label in proposals)]
    kept_type = [] if any(map(issue.has_label, types)) else proposed_types[:1]
    dropped |= set(types).difference(kept_type)
    return [label for label in proposals if label.value not in dropped]


def label(case: Case, draft: Draft) -> Draft:
    """4."""
    config = case.config
    # An area is certain only with its queue, because a redirected issue gets none.
    stays_here = case.queue is None or case.in_compiler_queue
    areas_apply = stays_here and case.queue_is_certain
    for chosen in chosen_labels(case):
        if areas_apply or not config.is_area(chosen.value):
            rule = _rule_for(case, chosen.value)
            draft = draft.label(rule, f"It fits ({chosen.confidence:.0%}).", chosen.value, chosen.evidence)
    return _always_checked(case, draft) if stays_here else draft


def missing_area(case: Case, draft: Draft) -> Draft:
    """2.5b and 4a: an issue that no area fits is not done."""
    config, playbook = case.config, case.playbook
    labels = (*draft.labels, *case.issue.labels)
    if not playbook.labels.areas or any(map(config.is_area, labels)):
        return draft if labels else draft.review("A8", "No label is certain.")
    if playbook.compiler and playbook.compiler.queue in draft.labels:
        draft = draft.label("2.5b", "No component is clear.", playbook.compiler.last_resort)
    elif case.is_clearly(Kind.FEATURE) and set(map(config.canonical, labels)) & set(config.types):
        return draft  # what does not exist yet may well have no area
    return draft if draft.in_doubt else draft.review("A8", "No area is certain.")


def _rule_for(case: Case, name: str) -> str:
    if name in case.config.types:
        return "4b"
    if case.in_compiler_queue and case.playbook.compiler and name in case.playbook.compiler.components:
        return "2.5c"
    return "4a" if case.config.is_area(name) else "4c"


def _always_checked(case: Case, draft: Draft) -> Draft:
    findings = {criterion.value: finding for criterion, finding in case.severity.items()}
    if case.is_clearly(case.kind):
        findings[case.kind.value] = case.assessment.kind
    for signal, name in case.playbook.labels.signals.items():
        if signal in findings and case.config.label(name):
            text = f"It reports: {signal.replace('_', ' ')}."
            draft = draft.label("4c", text, case.config.canonical(name), findings[signal].evidence)
    return draft
