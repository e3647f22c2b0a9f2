"""Step 5: puts a grave issue in front of a person, and a bug in the latest release in front of its manager."""

from triage.assessment import Kind, Severity
from triage.decide.case import Case
from triage.decide.draft import Draft
from triage.read.standing import has_priority_from_a_person
from triage.read.versions import stated_failure_on

SEVERITY_IN_WORDS = {
    Severity.CRASH: "a crash",
    Severity.SILENTLY_WRONG: "a wrong result or lost data, with no error",
    Severity.REGRESSION: "that something used to work",
    Severity.INTERNAL_ASSERT: "a failed internal assertion",
    Severity.VULNERABILITY: "a security vulnerability",
    Severity.WIDESPREAD: "a fault that affects many users",
    Severity.MULTI_NODE_HANG: "a hang across several machines",
    Severity.CORRUPT_CHECKPOINT: "a corrupted checkpoint",
}


def flag_for_review(case: Case, draft: Draft) -> Draft:
    """Ask a person to look at an issue that reports grave harm, or that resembles those found grave before (5a)."""
    if "escalation" in case.playbook.off:
        return draft
    for criterion, finding in case.escalations.items():
        draft = draft.review("5a", f"The issue reports {SEVERITY_IN_WORDS[criterion]}.", finding.evidence)
    gravity = case.assessment.gravity
    if gravity and case.looks_grave and not case.escalations:
        text = (
            f"Going by earlier issues, maintainers are {gravity.confidence:.0%} likely to find this one grave. "
            f"Review starts at {case.playbook.certainty.grave:.0%}."
        )
        return draft.review("5a", text, gravity.evidence)
    return draft


def flag_for_release(case: Case, draft: Draft) -> Draft:
    """Flag a defect that a person gave priority to, or that is reported on the latest release (5b, 5c)."""
    settings, release = case.playbook.release, case.release
    if settings is None or release is None or not _is_defect(case, draft):
        return draft
    if has_priority_from_a_person(case.issue, case.playbook):
        text = f"A person marked the issue `{settings.priority_label}`, so the release manager should see it."
        return draft.label("5b", text, settings.label)
    if case.kind is not Kind.BUG or case.holds(case.assessment.works_on_release):
        return draft
    words = stated_failure_on(release, case.facts.parts, case.playbook.project.packages)
    text = f"The bug is reported on {release}, the latest release."
    return draft.label("5b", text, settings.label, words) if words else draft


def _is_defect(case: Case, draft: Draft) -> bool:
    requests = case.playbook.labels.kinds.get("feature", ())
    is_request = any(case.issue.has_label(name) or name in draft.labels for name in requests)
    return not is_request and case.kind not in (Kind.FEATURE, Kind.DOCS, Kind.QUESTION)
