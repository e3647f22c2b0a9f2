"""Names the likely duplicates of an issue, in a comment or with a label. It never closes one (A10)."""

from collections.abc import Sequence

from triage.assessment import Finding, Severity
from triage.config import templates
from triage.config.related import RelatedIssues
from triage.decide.case import Case
from triage.decide.draft import Action, Draft
from triage.issue import Related
from triage.plan import Reason

_MOST_NAMED = 3  # likely duplicates of one issue
_LIKELY_VULNERABILITY = 0.5  # from this confidence on, no comment draws attention to the issue (5a)
_USUAL_CHANCE = 0.45
_USUAL_CHANCE_IF_CHOSEN = 0.25  # maintainers point to fewer than half even of those that a model is sure of
_LOWEST_THRESHOLD = 0.01  # so that a setting of 0 does not name an issue that nothing speaks for


def likely(related: Sequence[Related], settings: RelatedIssues) -> tuple[Related, ...]:
    """Those of the related issues that are likely the same report."""
    return tuple(other for other in related if _is_likely(other, settings))[:_MOST_NAMED]


def _is_likely(other: Related, settings: RelatedIssues) -> bool:
    if other.is_named:
        return False
    if settings.duplicate_similarity is not None:
        return other.similarity >= max(settings.duplicate_similarity, _LOWEST_THRESHOLD)
    usual = _USUAL_CHANCE_IF_CHOSEN if other.is_chosen else _USUAL_CHANCE
    least = usual if settings.duplicate_chance is None else settings.duplicate_chance
    return not other.is_sibling and (other.is_copy or other.chance >= max(least, _LOWEST_THRESHOLD))


def likely_duplicates(case: Case) -> tuple[int, ...]:
    return tuple(other.number for other in likely(case.related, case.playbook.related))


def name_duplicates(case: Case, draft: Draft) -> Draft:
    """Add the comment and the label that the configuration asks for, unless the issue is leaving this repository."""
    settings = case.playbook.related
    originals = likely(case.related, settings)
    if not originals or draft.close or draft.transfer_to or any(each.original for each in draft.actions):
        return draft
    text = f"This issue is likely a duplicate of {' or '.join(f'#{other.number}' for other in originals)}."
    if settings.label:
        draft = draft.label("A10", text, settings.label)
    is_posted = case.issue.history.may_have_posted(templates.DUPLICATE)
    vulnerability = case.assessment.severity.get(Severity.VULNERABILITY, Finding())
    is_full = len(draft.templates) > 1  # a comment joins at most two templates (A6)
    if not settings.comment or is_posted or is_full or vulnerability.confidence >= _LIKELY_VULNERABILITY:
        return draft
    listed = tuple(map(_with_state, originals))
    return draft.add(Action(Reason(rule="A10", text=text), template=templates.DUPLICATE, listed=listed))


def _with_state(other: Related) -> str:
    return f"#{other.number}" + {None: "", False: " (open)", True: " (closed)"}[other.closed]
