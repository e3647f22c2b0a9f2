"""What the local classifier finds for steps 1 to 1.6: the kind, and the proofs that closing needs."""

import re
from dataclasses import dataclass

from triage.assessment import Choice, Finding, Kind
from triage.classify.advice import prove_only_asks
from triage.classify.evidence import Weights
from triage.classify.foreign import judge_foreign
from triage.classify.kind import judge_kind
from triage.classify.rounding import judge_rounding
from triage.read.facts import Facts

# A plainly wrong result is no matter of precision. This factor leaves only the strongest cues for an edge case standing.
_BESIDE_A_WRONG_RESULT = 0.6
_STATES_RESULTS = 0.7  # the confidence that differing results make a bug report, where no cue names another kind
# Pictures, attachments and quotations may show what went wrong.
_UNREAD = re.compile(r"!\[|<img|<video|/user-attachments/|/files/\d|^ {0,3}>", re.M)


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


def judge_intake(facts: Facts, signals: Weights, taught_kinds: dict[str, float]) -> IntakeFindings:
    """`taught_kinds` is the chance of each kind that the repository's own history has taught the model."""
    parts = facts.parts
    foreign, rounding = judge_foreign(parts), judge_rounding(parts)
    only_asks = (
        Finding(evidence="it shows something that is not read")
        if _UNREAD.search(facts.issue.body)
        else prove_only_asks(parts)
    )
    kind = judge_kind(facts, signals, taught_kinds, only_asks)
    states_results = rounding.wrong_result.confidence or rounding.within_rounding.confidence
    if states_results and kind.value is not Kind.BUG and not signals[kind.value].value:
        kind = Choice[Kind](value=Kind.BUG, confidence=_STATES_RESULTS, evidence="it states results that differ")
    edge_case = signals["edge_case"].finding(_BESIDE_A_WRONG_RESULT if rounding.wrong_result.confidence else 1)
    expected = signals["expected_numerics"].finding()
    if rounding.within_rounding.confidence and expected.confidence > edge_case.confidence:
        edge_case = expected  # a difference that the docs expect is a matter of precision, whatever words it is told in
    return IntakeFindings(
        kind=kind,
        only_asks=only_asks,
        foreign=foreign,
        edge_case=edge_case,
        expected_numerics=expected,
        within_rounding=rounding.within_rounding,
        wrong_result=rounding.wrong_result,
    )
