"""Names the likely duplicates of an issue, in a comment and with a label. It never closes one (A10)."""

from collections.abc import Sequence

from triage.assessment import Finding, Severity
from triage.config import templates
from triage.config.playbook import RelatedIssues
from triage.decide.case import Case
from triage.decide.draft import Action, Draft
from triage.issue import Related
from triage.plan import Reason

_MOST_NAMED = 3  # at most this many older issues are named as an issue's likely originals
_LIKELY_VULNERABILITY = 0.5  # from this confidence on, no comment draws attention to the issue (5a)
_ADVICE = {"open": templates.ORIGINAL_OPEN, "closed as completed": templates.ORIGINAL_COMPLETED}
_USUAL_CHANCE = 0.45  # an issue is named from this chance on, unless `related.duplicate_chance` is set
# Maintainers cite fewer than half even of the issues that a language model is sure of, so its choices need less.
_USUAL_CHANCE_IF_CHOSEN = 0.25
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
    history = case.issue.history
    vulnerability = case.assessment.severity.get(Severity.VULNERABILITY, Finding())
    is_full = len(draft.templates) > 1  # a comment joins at most two templates (A6)
    must_be_silent = case.labels_only or is_full or vulnerability.confidence >= _LIKELY_VULNERABILITY
    comments = settings.comment and not (must_be_silent or history.may_have_posted(templates.DUPLICATE))
    was_named = templates.DUPLICATE in history.templates_sent and not history.comment_deleted
    if settings.label and (comments or was_named):  # the label alone would leave the reporter guessing
        draft = draft.label("A10", text, settings.label)
    if not comments:
        return draft
    listed = tuple(f"#{other.number} ({other.state})" if other.state else f"#{other.number}" for other in originals)
    return draft.add(Action(Reason(rule="A10", text=text), template=templates.DUPLICATE, listed=listed))


def advice(case: Case) -> tuple[str, ...]:
    """The templates that tell the reporter what follows from the states of the likely originals."""
    states = {other.state for other in likely(case.related, case.playbook.related)}
    return tuple(template for state, template in _ADVICE.items() if state in states)
