"""Step 5: who else should see it?"""

from triage.assessment import Kind
from triage.decide.case import Case
from triage.decide.draft import Draft
from triage.decide.duty import has_priority_from_a_person
from triage.read.versions import stated_failure_on


def flag_for_review(case: Case, draft: Draft) -> Draft:
    """5a."""
    for criterion, finding in case.escalations.items():
        draft = draft.review("5a", f"It reports: {criterion.replace('_', ' ')}.", finding.evidence)
    return draft


def flag_for_release(case: Case, draft: Draft) -> Draft:
    """5b, within the bounds of 5c."""
    settings, release = case.playbook.release, case.release
    if settings is None or release is None or not _is_defect(case, draft):
        return draft
    if has_priority_from_a_person(case.issue, case.playbook):
        return draft.label("5b", f"Gate 2: a person marked it {settings.priority_label}.", settings.label)
    if case.kind is not Kind.BUG or case.holds(case.assessment.works_on_release):
        return draft
    words = stated_failure_on(release, case.facts.parts, case.playbook.project.packages)
    return draft.label("5b", f"Gate 1: it is reported on {release}.", settings.label, words) if words else draft


def _is_defect(case: Case, draft: Draft) -> bool:
    requests = case.playbook.labels.kinds.get("feature", ())
    is_request = any(case.issue.has_label(name) or name in draft.labels for name in requests)
    return not is_request and case.kind not in (Kind.FEATURE, Kind.DOCS, Kind.QUESTION)
