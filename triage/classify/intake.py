"""What the local classifier finds for steps 1 to 1.6: the kind, and the proofs that closing needs."""

from dataclasses import dataclass

from triage.assessment import Choice, Finding, Kind
from triage.classify.evidence import Weights
from triage.classify.kind import judge_kind
from triage.read.facts import Facts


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
    project = facts.playbook.project
    kind = judge_kind(facts.parts, signals, taught_kinds, {project.name.lower(), *project.packages})
    expected = signals["expected_numerics"].finding()
    return IntakeFindings(
        kind=kind,
        only_asks=Finding(confidence=kind.confidence * (kind.value is Kind.QUESTION), evidence=kind.evidence),
        foreign=Finding(),
        edge_case=signals["edge_case"].finding(),
        expected_numerics=expected,
        within_rounding=expected,
        wrong_result=Finding(),
    )
