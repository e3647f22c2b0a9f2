"""What the local classifier finds for steps 1 to 1.6: the kind, and the proofs that closing needs."""

import re
from dataclasses import dataclass, replace

from triage.assessment import Choice, Finding, Kind
from triage.classify.advice import prove_only_asks
from triage.classify.english import clauses, has_verb, word_classes
from triage.classify.kind import judge_kind
from triage.classify.outcome import complains_of_a_value
from triage.classify.rounding import judge_rounding
from triage.model.cues.reader import Weights
from triage.model.language import judge_foreign
from triage.read.facts import Facts
from triage.read.parts import Parts

_BESIDE_WRONG_VALUES = 0.6  # a plainly wrong value is no matter of precision, so only strong cues outlast this factor
_STATES_RESULTS = 0.7  # how surely stated results make a bug report, unless a cue is as sure of another kind

# What is left out of an issue's prose may tell of a fault: a picture, an attachment, a quotation or "Works on GPU: no".
_LEFT_OUT = re.compile(r"!\[|<img|<video|/user-attachments/|/files/\d|^ {0,3}>|[:?][ *]{0,4}no\b\W{0,4}$", re.I)
_WORDS_OF_FORMS = frozenset({"bug", "issue", "problem", "fix", "error"})


@dataclass(frozen=True)
class IntakeFindings:
    """All but `wrong_result` are the `Assessment` fields of the same name."""

    kind: Choice[Kind]
    only_asks: Finding
    foreign: Finding
    edge_case: Finding
    expected_numerics: Finding
    within_rounding: Finding
    wrong_result: Finding  # a stated difference that rounding cannot explain (5a)


def judge_intake(
    facts: Facts, signals: Weights, general_kinds: dict[Kind, float], taught_kinds: dict[Kind, float]
) -> IntakeFindings:
    """The kinds are each kind's chance by the general model, and by the repository's own history."""
    parts = _with_versions_named(facts)
    rounding = judge_rounding(parts)
    only_asks = _unless_unread(prove_only_asks(facts.parts), facts)
    within_rounding = _unless_unread(rounding.within_rounding, facts)
    kind = judge_kind(facts, signals, general_kinds, taught_kinds, only_asks)
    edge_case = signals["edge_case"].finding(_BESIDE_WRONG_VALUES if rounding.shows_wrong_values else 1)
    expected = signals["expected_numerics"].finding()
    if within_rounding.confidence and expected.confidence > edge_case.confidence:
        edge_case = expected  # a difference that the docs expect is a matter of precision, whatever words it is told in
    is_about_precision = within_rounding.confidence or edge_case.confidence >= facts.playbook.certainty.finding
    # Where results are not numbers, a stated number is a version, a date or a size.
    computes = facts.playbook.numerics is not None
    wrong_result = rounding.wrong_result if computes else Finding()
    is_plainly_no_bug = kind.value not in (Kind.BUG, Kind.QUESTION) and signals[kind.value].value >= _STATES_RESULTS
    if computes and not (is_plainly_no_bug or only_asks.confidence):
        if not (wrong_result.confidence or is_about_precision):
            wrong_result = complains_of_a_value(parts)
        if (wrong_result.confidence or is_about_precision) and kind.value is not Kind.BUG:
            kind = Choice[Kind](value=Kind.BUG, confidence=_STATES_RESULTS, evidence="it states results")
    return IntakeFindings(
        kind=kind,
        only_asks=only_asks,
        foreign=judge_foreign(facts.parts),
        edge_case=edge_case,
        expected_numerics=expected,
        within_rounding=within_rounding,
        wrong_result=wrong_result,
    )


def _with_versions_named(facts: Facts) -> Parts:
    """Write "version 2.1" for the project's name and a number, which would otherwise be read as a result."""
    names = "|".join(map(re.escape, facts.playbook.project.packages)) or "version"
    return replace(facts.parts, prose=re.sub(rf"(?i)\b(?:{names})(?=:? \d)", "version", facts.parts.prose))


def _unless_unread(proof: Finding, facts: Facts) -> Finding:
    """A proof rests on the title, prose, code and output, so it falls when the issue says something elsewhere."""
    if not proof.confidence:
        return proof
    texts = [facts.issue.body, *(comment.body for comment in facts.issue.comments if not comment.by_bot)]
    lines = (line for text in texts for line in text.splitlines())
    if any(_LEFT_OUT.search(line) and line.strip() not in facts.parts.environment for line in lines):
        return Finding(evidence="it holds a picture, a quotation or an answer that was not read")
    for heading in facts.parts.form.splitlines():
        for clause in clauses(heading):
            if has_verb(clause.words[1:]) or word_classes().trouble.intersection(clause.words) - _WORDS_OF_FORMS:
                return Finding(evidence=f"it also says: {heading}")
    return proof
