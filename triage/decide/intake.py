"""Steps 1 to 1.6: whether the issue can be worked on as it is, needs more from its reporter, or may be closed."""

from dataclasses import replace

from triage.assessment import Kind, Severity
from triage.config import templates
from triage.decide.case import Case
from triage.decide.draft import Draft
from triage.decide.escalation import flag_for_review
from triage.read.links import redact

UNCLEAR_KIND = "It is unclear whether this is a bug, a request or a question."


def spam_or_unreadable(case: Case, draft: Draft) -> Draft:
    """Hand spam, and prose in a language that the classifier cannot read, to a person (A8)."""
    found = case.assessment
    if not case.holds(found.foreign):  # the signs of spam are English words
        is_spam = case.holds(found.spam)
        return draft.doubt("The issue reads as an advertisement.", found.spam.evidence) if is_spam else draft
    if found.is_own_language:
        text = "The issue is not in English, so it only gets the labels that this repository's history suggests."
        return replace(draft.note("A8", text), in_doubt=True)
    return draft.doubt("The issue is not in English, which is all that the classifier reads.", found.foreign.evidence)


def usage_question(case: Case, draft: Draft) -> Draft:
    """Close a question that is proven to ask only for advice (1a). A person sees any other."""
    kind, proof = case.assessment.kind, case.assessment.only_asks
    if case.kind is not Kind.QUESTION or not case.playbook.questions.close or draft.in_doubt:
        return draft
    if min(kind.confidence, proof.confidence) < case.playbook.certainty.close or case.severity:
        text = "The issue reads as a question, but it may also report a defect or ask for a feature."
        return draft.doubt(text, proof.evidence or kind.evidence)
    if not case.may_close_or_transfer:
        return draft.doubt("The issue is a usage question, but only a person may close it.", proof.evidence)
    text = "The issue only asks for advice, so it is pointed to the forum and closed."
    return replace(draft.comment("1a", text, templates.FORUM, proof.evidence), close="not planned").stop()


def unclear_kind(case: Case, draft: Draft) -> Draft:
    """Ask for more when nobody could tell what the issue is (1b)."""
    if case.kind is not Kind.UNCLEAR or case.assessment.is_own_language:
        return draft
    evidence = case.assessment.kind.evidence
    if not (case.playbook.questions.ask_when_unclear and case.is_clearly(Kind.UNCLEAR) and _may_ask(case)):
        return draft.doubt(UNCLEAR_KIND, evidence)
    draft = _request(case, draft, "1b", UNCLEAR_KIND, templates.MORE_INFO, evidence)
    return draft if draft.already_asked else _remove_links(case, draft).stop()


def external_files(case: Case, draft: Draft) -> Draft:
    """Remove links to files that one would have to download, and ask for a script in their place (1.5)."""
    draft = _remove_links(case, draft)
    if draft.new_body is None:
        return draft
    text = "The reporter is asked for a self-contained script in place of the links."
    return _request(case, draft, "1.5c", text, templates.REPRODUCTION)


def links_edited_in(case: Case, draft: Draft) -> Draft:
    """Remove links that the reporter has added since our pass (1.5). The report did without them, so nothing waits."""
    draft = _remove_links(case, draft)
    if draft.new_body is None or case.issue.history.link_restored:
        return draft
    return draft.comment("1.5c", "The reporter is told why the links are removed.", templates.REPRODUCTION)


def no_reproduction(case: Case, draft: Draft) -> Draft:
    """Ask for a script when a bug cannot be reproduced from the report (1.55). A grave one is flagged as well."""
    finding = case.assessment.lacks_reproduction
    applies = case.playbook.reproduction.ask and case.kind is Kind.BUG and _may_ask(case)
    if not applies or finding.confidence < case.playbook.certainty.request:
        return draft
    if draft.new_body is not None or case.facts.tests:  # 1.5 has asked already, and a named test is a reproduction
        return draft
    text = "The bug cannot be reproduced from what the report gives."
    draft = _request(case, draft, "1.55", text, templates.REPRODUCTION, finding.evidence)
    return draft if draft.already_asked else flag_for_review(case, draft).stop()


def edge_cases(case: Case, draft: Draft) -> Draft:
    """Label a bug about extreme values or precision, and link the note on numerical accuracy (1.6a, 1.6b).

    Both are dropped if a later step hands the issue to another team.
    """
    settings, found = case.playbook.numerics, case.assessment
    is_numerical, from_fuzzer = case.holds(found.edge_case), case.holds(found.from_fuzzer)
    if settings is None or case.kind is not Kind.BUG or not (is_numerical or from_fuzzer):
        return draft
    if is_numerical or not case.in_compiler_queue:  # a compiler's fuzzer writes ordinary programs
        evidence = found.edge_case.evidence or found.from_fuzzer.evidence
        draft = draft.label("1.6b", "The issue is about extreme values or precision.", settings.label, evidence)
    if from_fuzzer and settings.fuzzer_label:
        draft = draft.label("1.6b", "A fuzzer found the bug.", settings.fuzzer_label, found.from_fuzzer.evidence)
    crashes = Severity.CRASH in case.severity or Severity.INTERNAL_ASSERT in case.severity
    if crashes or not is_numerical or not _may_comment(case):
        return draft
    draft = draft.comment("1.6b", "The reporter is pointed to the note on numerical accuracy.", templates.NUMERICS)
    return _expected_behaviour(case, draft) if settings.close else draft


def _expected_behaviour(case: Case, draft: Draft) -> Draft:
    """Close the issue when the docs describe its situation and code has checked each difference in it (1.6c)."""
    described, proof = case.assessment.expected_numerics, case.assessment.within_rounding
    if not case.holds(described):
        return draft
    is_proven = min(described.confidence, proof.confidence) >= case.playbook.certainty.close
    is_contested = case.escalations or draft.needs_review or draft.new_body is not None or _may_be_compiled(case)
    if is_contested or not (is_proven and case.may_close_or_transfer):
        text = "The numerical difference may be expected, but that is not sure enough to close the issue."
        return draft.review("A8", text, proof.evidence or described.evidence)
    text = "The difference is one that the docs describe as expected, so the issue is closed."
    return replace(draft.note("1.6c", text, proof.evidence), close="not planned").stop()


def _may_be_compiled(case: Case) -> bool:
    """A difference between eager and compiled results is never expected."""
    compiler = case.playbook.compiler
    if compiler is None:
        return False
    return case.in_compiler_queue or case.assessment.scores.get(compiler.queue, 0) > 1 - case.playbook.certainty.queue


def _may_comment(case: Case) -> bool:
    """A reported vulnerability gets no comment (5a), least of all a request to publish the exploit."""
    return not case.labels_only and Severity.VULNERABILITY not in case.severity


def _may_ask(case: Case) -> bool:
    """Spam is never asked for more, nor is a report in another language, which may already say all that we need."""
    return _may_comment(case) and not (case.holds(case.assessment.foreign) or case.holds(case.assessment.spam))


def _remove_links(case: Case, draft: Draft) -> Draft:
    keeps_links = case.is_clearly(Kind.FEATURE) or not _may_comment(case)
    if draft.new_body is not None or keeps_links or not case.facts.downloads:
        return draft
    noted = draft.note("1.5b", "Links to files that one would have to download are removed.")
    return replace(noted, new_body=redact(case.issue.body, case.playbook.downloads))


def _request(case: Case, draft: Draft, rule: str, text: str, template: str, evidence: str = "") -> Draft:
    """Ask the reporter, or flag the issue for a person if the reporter has been asked the same before (W1)."""
    if draft.already_asked:
        return draft
    if case.issue.history.may_have_posted(template):
        return draft.give_up_asking("W1", "The reporter has been asked for this before, so a person decides.", evidence)
    return draft.ask(rule, text, template, evidence)
