"""Step 4: adds the areas, the type and the labels that are always checked, and suggests likely ones."""

from collections.abc import Iterable

from triage.assessment import MORE_LIKELY_THAN_NOT, Choice, Severity
from triage.config import Config
from triage.decide.case import WHOLE_PASSES, Case
from triage.decide.draft import TYPE_RULE, Action, Draft
from triage.decide.escalation import SEVERITY_IN_WORDS
from triage.issue import Issue
from triage.plan import Outcome, Plan, Reason
from triage.read.standing import overrules_chosen_type
from triage.support.wording import percent

_MOST_SUGGESTED = 3


def chosen_labels(case: Case) -> list[Choice[str]]:
    """The proposals that stand: a specific label displaces its general one (4a), and there is one type (4b)."""
    config, issue = case.config, case.issue
    proposals = [label for label in case.proposals if not issue.lost_label(label.value)]
    dropped = _displaced(case, (label.value for label in proposals))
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
    # In a repository without a `triaged` label, an area that a maintainer chose shows that triage is done.
    is_placed = case.playbook.labels.triaged is None and any(map(case.config.is_area, case.issue.maintainers_labels))
    areas_apply = stays_here and case.queue_is_certain and not is_placed
    for chosen in chosen_labels(case):
        if areas_apply or not case.config.is_area(chosen.value):
            draft = draft.label(_rule_for(case, chosen.value), why_chosen(case, chosen), chosen.value, chosen.evidence)
    return _always_checked(case, draft) if stays_here else draft


def issue_type(case: Case, draft: Draft) -> Draft:
    """Set the issue type that maintainers would (4b), unless a rule has set one or a label says otherwise."""
    chosen, issue = case.assessment.issue_type, case.issue
    is_off = not {"labelling", "issue_types"}.isdisjoint(case.playbook.off)
    if chosen is None or is_off or issue.issue_type or any(action.issue_type for action in draft.actions):
        return draft
    if any(case.config.contradicts(name, chosen.value) for name in (*issue.labels, *draft.labels)):
        return draft
    text = f"The issue type {chosen.value} is {chosen.confidence:.0%} likely."
    return draft.add(Action(Reason(rule=TYPE_RULE, text=text, evidence=chosen.evidence), issue_type=chosen.value))


def missing_area(case: Case, draft: Draft) -> Draft:
    """Ask a person for an area where the issue would otherwise be called triaged without one (4a).

    A compiler issue also gets the area of last resort (2.5b).
    """
    config, playbook = case.config, case.playbook
    labels = (*draft.labels, *case.issue.labels)
    if "labelling" in playbook.off or (any(map(config.is_area, labels)) if playbook.labels.areas else labels):
        return draft
    if playbook.compiler and playbook.compiler.queue in draft.labels:
        text = "Every compiler issue gets an area, and no component of the compiler is likely enough."
        draft = draft.label("2.5b", text, playbook.compiler.last_resort)
    if playbook.labels.triaged is None or (draft.in_doubt and draft.needs_review):
        return draft
    return draft.review("4a", f"No {'area' if playbook.labels.areas else 'label'} is likely enough to add.")


def suggestions(case: Case, plan: Plan) -> tuple[Reason, ...]:
    """The likely labels that the plan leaves to a person, if the issue stays here. They obey A1, A2 and A4 too."""
    config, issue = case.config, case.issue
    leaves = plan.close or plan.transfer_to or plan.outcome is Outcome.REDIRECTED
    if "labelling" in case.playbook.off or leaves or case.duty not in WHOLE_PASSES:
        return ()
    settled = set(map(config.canonical, plan.add_labels))
    is_typed = case.verdict or not settled.isdisjoint(config.types)
    for name in config.types:
        is_open = may_suggest_type(name, issue, config, case.assessment.scores.get(name, 0))
        if is_typed or not is_open or config.contradicts(name, plan.issue_type):
            settled.add(name)
    settled |= _displaced(case, plan.add_labels)
    if any(config.is_area(name) for each in plan.reasons if each.is_from_a_rule for name in each.labels):
        guesses = (each.value for each in (*case.proposals, *case.assessment.suggestions) if each.is_guess)
        settled.update(filter(config.is_area, guesses))
    reasons: dict[str, Reason] = {}
    # Proposals count too, since a step may have held one back, as when the form gave the issue another type.
    for choice in sorted((*case.proposals, *case.assessment.suggestions), key=lambda choice: -choice.confidence):
        name = config.canonical(choice.value)
        spelling = issue.repository.spelling(name) if name in config.proposable else None
        if spelling and name not in settled and not issue.has_or_lost_label(name):
            text = why_chosen(case, choice)
            reasons[name] = Reason(rule=_rule_for(case, name), text=text, labels=(spelling,), evidence=choice.evidence)
            settled.update(config.types if name in config.types else [name])  # an issue has one type
    return tuple(reasons.values())[:_MOST_SUGGESTED]


def may_suggest_type(name: str, issue: Issue, config: Config, score: float) -> bool:
    """A maintainer's type is never questioned, and a form's only when another is more likely than not."""
    is_typed = any(map(issue.has_label, config.types))
    return not overrules_chosen_type(name, issue, config) and (not is_typed or score > MORE_LIKELY_THAN_NOT)


def why_chosen(case: Case, choice: Choice[str]) -> str:
    """The reason for a label. A percentage is given only if the label rests on its score."""
    score = case.assessment.scores.get(choice.value, choice.confidence)
    return choice.because or f"`{choice.value}` is {percent(score)} likely."


def _displaced(case: Case, added: Iterable[str]) -> set[str]:
    """The general labels that more specific ones replace (4a)."""
    entries = map(case.config.label, [*case.issue.labels, *added])
    return {case.config.canonical(entry.displaces) for entry in entries if entry and entry.displaces}


def _rule_for(case: Case, name: str) -> str:
    if name in case.config.types:
        return TYPE_RULE
    if case.in_compiler_queue and case.playbook.compiler and name in case.playbook.compiler.components:
        return "2.5c"
    return "4a" if case.config.is_area(name) else "4c"


def _always_checked(case: Case, draft: Draft) -> Draft:
    """Add the label that `labels.signals` names for a reported harm or a clear kind (4c)."""
    for signal, name in case.playbook.labels.signals.items():
        if not case.config.label(name) or signal in case.assessment.disputed:
            continue
        if signal in case.severity:
            harm = Severity(signal)
            # Reporters also call an exception a crash. That is worth a person's look (5a), but not a segfault's label.
            if harm is Severity.CRASH and case.severity[harm].confidence < case.playbook.certainty.cue:
                continue
            text, evidence = f"The issue reports {SEVERITY_IN_WORDS[harm]}.", case.severity[harm].evidence
        elif signal == case.kind and case.is_clearly(case.kind):
            text, evidence = f"The issue is of the kind `{signal}`.", case.assessment.kind.evidence
        else:
            continue
        draft = draft.label("4c", text, case.config.canonical(name), evidence)
    return draft
