"""Steps 1 to 1.6: can the report be worked on as it is?"""

from dataclasses import replace

from triage.assessment import Kind, Severity
from triage.config import templates
from triage.decide.case import Case
from triage.decide.draft import Draft
from triage.decide.duty import Duty
from triage.read.links import redact


def unanswered_request(case: Case, draft: Draft) -> Draft:
    """W2."""
    if case.duty is not Duty.UNANSWERED:
        return draft
    flagged = draft.review("W2", f"Our request has gone unanswered for {case.playbook.waiting.days} days.")
    return replace(flagged, unreproduced=True)


def usage_question(case: Case, draft: Draft) -> Draft:
    """1a."""
    kind = case.assessment.kind
    if case.kind is not Kind.QUESTION or not case.playbook.questions.close:
        return draft
    if kind.confidence < case.playbook.certainty.close or case.severity:
        return draft.doubt("It may be a usage question, but not surely enough to close it.", kind.evidence)
    if not case.may_remove:
        return draft.doubt("It reads as a usage question, but closing it is for a person to do.", kind.evidence)
    answered = draft.comment(
        "1a", "A usage question: it is pointed to the forum and closed.", templates.FORUM, kind.evidence
    )
    return replace(answered, close=True).stop()


def unclear_kind(case: Case, draft: Draft) -> Draft:
    """1b."""
    if case.kind is not Kind.UNCLEAR:
        return draft
    text, evidence = "It is unclear whether this is a bug, a request or a question.", case.assessment.kind.evidence
    if case.labels_only or not (case.playbook.questions.ask_when_unclear and case.is_clearly(Kind.UNCLEAR)):
        return draft.doubt(text, evidence)
    draft = _request(case, draft, "1b", text, templates.MORE_INFO, evidence)
    return draft if draft.unreproduced else _remove_links(case, draft).stop()


def external_files(case: Case, draft: Draft) -> Draft:
    """1.5."""
    draft = _remove_links(case, draft)
    if draft.new_body is None:
        return draft
    return _request(case, draft, "1.5c", "A self-contained script is asked for in their place.", templates.REPRODUCTION)


def no_reproduction(case: Case, draft: Draft) -> Draft:
    """1.55."""
    finding = case.assessment.lacks_reproduction
    applies = case.playbook.reproduction.ask and case.kind is Kind.BUG and not case.labels_only
    if not applies or finding.confidence < case.playbook.certainty.request:
        return draft
    if draft.new_body is not None or case.facts.tests:
        return draft
    text = "The report cannot be reproduced from what it gives."
    draft = _request(case, draft, "1.55", text, templates.REPRODUCTION, finding.evidence)
    if draft.unreproduced:
        return draft
    for criterion in (Severity.CRASH, Severity.SILENTLY_WRONG):
        if criterion in case.severity:
            text = "A crash or a silently wrong result needs a person even so."
            return draft.review("1.55", text, case.severity[criterion].evidence).stop()
    return draft.stop()


def edge_cases(case: Case, draft: Draft) -> Draft:
    """1.6."""
    settings, found = case.playbook.numerics, case.assessment
    from_fuzzer = case.holds(found.from_fuzzer)
    if settings is None or case.kind is not Kind.BUG or not (case.holds(found.edge_case) or from_fuzzer):
        return draft
    evidence = found.edge_case.evidence or found.from_fuzzer.evidence
    if case.holds(found.edge_case) or not case.in_compiler_queue:  # a compiler's fuzzer writes ordinary programs
        draft = draft.label("1.6b", "It is about extreme values or precision.", settings.label, evidence)
    if from_fuzzer and settings.fuzzer_label:
        draft = draft.label("1.6b", "A fuzzer found it.", settings.fuzzer_label, found.from_fuzzer.evidence)
    if case.labels_only or {Severity.CRASH, Severity.INTERNAL_ASSERT} & case.severity.keys():
        return draft
    if not case.holds(found.edge_case):  # a fuzzer's find that has nothing to do with floating point
        return draft
    draft = draft.comment("1.6b", "The note on numerical accuracy is linked.", templates.NUMERICS)
    if not (settings.close and case.holds(found.expected_numerics)):
        return draft
    if not _is_expected_behaviour(case, draft):
        return draft.review("A8", "It may be expected behaviour; a person decides.", found.expected_numerics.evidence)
    closed = draft.note(
        "1.6c", "The docs describe this as expected, so it is closed.", found.expected_numerics.evidence
    )
    return replace(closed, close=True).stop()


def _is_expected_behaviour(case: Case, draft: Draft) -> bool:
    compiler = case.playbook.compiler
    maybe_compiled = compiler is not None and (
        case.in_compiler_queue or case.assessment.scores.get(compiler.queue, 0) > 1 - case.playbook.certainty.queue
    )
    return (
        case.assessment.expected_numerics.confidence >= case.playbook.certainty.close
        and case.may_remove
        and not (maybe_compiled or case.escalations or draft.needs_review or draft.new_body is not None)
    )


def _remove_links(case: Case, draft: Draft) -> Draft:
    if draft.new_body is not None or case.labels_only or case.is_clearly(Kind.FEATURE) or not case.facts.downloads:
        return draft
    noted = draft.note("1.5b", "Links to files that one would have to download are removed.")
    return replace(noted, new_body=redact(case.issue.body, case.playbook.downloads))


def _request(case: Case, draft: Draft, rule: str, text: str, template: str, evidence: str = "") -> Draft:
    """Ask the reporter, or (W1) a person when the reporter has been asked this before."""
    if draft.unreproduced:
        return draft
    if template in case.issue.history.templates_sent:
        return replace(draft.review("W1", "It would get the same request again.", evidence), unreproduced=True)
    return draft.comment(rule, text, template, evidence)
