"""Names the likely duplicates of an issue (A10)."""

from triage.config import templates
from triage.decide.case import Case
from triage.decide.draft import Draft


def likely_duplicates(case: Case) -> tuple[int, ...]:
    least = max(case.playbook.related.duplicate_similarity or 0.6, 0.01)
    return tuple(other.number for other in case.related if other.similarity >= least)


def name_duplicates(case: Case, draft: Draft) -> Draft:
    if not (case.playbook.related.comment and likely_duplicates(case)) or draft.stopped or len(draft.templates) > 1:
        return draft
    return draft.comment("A10", "Likely duplicates are named, as the configuration asks.", templates.DUPLICATE)
