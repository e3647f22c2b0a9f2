"""What the local classifier finds for steps 1 to 1.6: the kind, and the proofs that closing needs."""

import re
from dataclasses import dataclass, replace

from triage.assessment import Choice, Finding, Kind
from triage.classify import closing
from triage.classify.kind import judge_kind
from triage.classify.results.differences import Differences, read_differences
from triage.classify.results.wrong import complains_of_a_value, large_error, wrong_pair
from triage.model.cues.reader import CueTotals
from triage.model.language import judge_foreign
from triage.read.facts import Facts
from triage.read.parts import Parts

_BESIDE_WRONG_VALUES = 0.6  # a plainly wrong value is no matter of precision, so only strong cues outlast this factor
_STATES_RESULTS = 0.7  # how surely stated results make a bug report, unless a cue is as sure of another kind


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
    facts: Facts, signals: CueTotals, general_kinds: dict[Kind, float], taught_kinds: dict[Kind, float]
) -> IntakeFindings:
    """The kinds are each kind's chance by the general model, and by the repository's own history."""
    # Where results are not numbers, a stated number is a version, a date or a size.
    computes = facts.playbook.numerics is not None
    states_results = computes and not facts.parts.errors  # an error is not silent
    parts = _with_versions_named(facts) if states_results else facts.parts
    stated = read_differences(parts) if states_results else Differences()
    only_asks, within_rounding = closing.only_asks(facts), closing.within_rounding(facts, stated, parts)
    wrong_values = wrong_pair(stated, parts)
    kind = judge_kind(facts, signals, general_kinds, taught_kinds, only_asks)
    edge_case = signals["edge_case"].finding(_BESIDE_WRONG_VALUES if wrong_values.confidence else 1)
    expected = signals["expected_numerics"].finding()
    if within_rounding.confidence and expected.confidence > edge_case.confidence:
        edge_case = expected  # a difference that the docs expect is a matter of precision, whatever words it is told in
    is_about_precision = within_rounding.confidence or edge_case.confidence >= facts.playbook.certainty.finding
    wrong_result = wrong_values if wrong_values.confidence else large_error(stated, parts)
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
