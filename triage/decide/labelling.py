"""Step 4: adds the areas, the type and the labels that are always checked."""

from triage.assessment import Choice, Kind, Severity
from triage.decide.case import Case
from triage.decide.draft import Draft
from triage.decide.escalation import SEVERITY_IN_WORDS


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
    """Add the proposed labels (4). An area needs a settled queue, because a redirected issue gets none."""
    if "labelling" in case.playbook.off:
        return draft
    stays_here = case.queue is None or case.in_compiler_queue
    areas_apply = stays_here and case.queue_is_certain
    for chosen in chosen_labels(case):
        if areas_apply or not case.config.is_area(chosen.value):
            draft = draft.label(_rule_for(case, chosen.value), how_likely(chosen), chosen.value, chosen.evidence)
    return _always_checked(case, draft) if stays_here else draft


def missing_area(case: Case, draft: Draft) -> Draft:
    """Ask a person when no area fits (4a). A compiler issue also gets the area of last resort (2.5b)."""
    config, playbook = case.config, case.playbook
    if "labelling" in playbook.off:
        return draft
    labels = (*draft.labels, *case.issue.labels)
    if not playbook.labels.areas or any(map(config.is_area, labels)):
        return draft if labels else draft.review("A8", "No label is likely enough to add.")
    if playbook.compiler and playbook.compiler.queue in draft.labels:
        text = "Every compiler issue gets an area, and no component of the compiler is likely enough."
        draft = draft.label("2.5b", text, playbook.compiler.last_resort)
    elif case.is_clearly(Kind.FEATURE) and set(map(config.canonical, labels)) & set(config.types):
        return draft  # what does not exist yet may well have no area
    return draft if draft.in_doubt else draft.review("A8", "No area of the project is likely enough to add.")


def how_likely(choice: Choice[str]) -> str:
    return f"`{choice.value}` is {min(choice.confidence, 0.99):.0%} likely."


def _rule_for(case: Case, name: str) -> str:
    if name in case.config.types:
        return "4b"
    if case.in_compiler_queue and case.playbook.compiler and name in case.playbook.compiler.components:
        return "2.5c"
    return "4a" if case.config.is_area(name) else "4c"


def _always_checked(case: Case, draft: Draft) -> Draft:
    """Add the label that `labels.signals` names for a reported harm or a clear kind (4c)."""
    for signal, name in case.playbook.labels.signals.items():
        if not case.config.label(name):
            continue
        if signal in case.severity:
            harm = Severity(signal)
            text, evidence = f"The issue reports {SEVERITY_IN_WORDS[harm]}.", case.severity[harm].evidence
        elif signal == case.kind and case.is_clearly(case.kind):
            text, evidence = f"The issue is of the kind `{signal}`.", case.assessment.kind.evidence
        else:
            continue
        draft = draft.label("4c", text, case.config.canonical(name), evidence)
    return draft
