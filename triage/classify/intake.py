"""What the local classifier finds for the first steps: spam, the kind, and whether there is proof for a close."""

import re
from dataclasses import dataclass, replace

from triage.assessment import Choice, Finding, Kind
from triage.classify import closing
from triage.classify.kind import judge_kind
from triage.classify.results.differences import Differences, read_differences
from triage.classify.results.wrong import complains_of_a_value, large_error, wrong_pair
from triage.model.cues import CueTotals
from triage.model.language import judge_foreign
from triage.read.facts import Facts
from triage.read.parts import Parts

_CONFIDENCE = 0.8
_MOST_READ = 2000  # characters of prose
_LEAST_SIGNS_OF_SPAM = 2
# Spam sends the reader somewhere else, and shows at least two of the signs below.
_WAY_OUT = re.compile(r"https?://(?![\w.]*github)|www\.|@(?<=\w@)\w+\.\w|\+\d[\d -]{8}|whatsapp|telegram")
_SIGNS_OF_SPAM = (
    # It flatters, or speaks to the owner of the project.
    re.compile(
        r"\byour (?:\S+ )?(?:project|repo|readme|doc|(?:web)?site|business|brand|wallet|listing)|congratulations"
    ),
    # It speaks for a seller.
    re.compile(r"\bwe (?:offer|provide|help|noticed|are an?)\b|\bour (?:\S+ ){0,2}(?:service|platform|site|agency)"),
    re.compile(r"\b(?:(?:listed|featured|selected|ranked) (?:in|on|for)|our (?:\S+ )?(?:director|newsletter|list))"),
    re.compile(r"\bour (?:\S+ )?(?:sales|experts|specialists|consultants)\b"),
    # It calls for action.
    re.compile(
        r"\b(?:claim|buy|sign up|subscribe|visit|contact us|(?:order|call|join|apply|register) (?:now|today))\b"
    ),
    re.compile(r"\b(?:hire|free (?:quote|estimate|consultation)|(?:affordable|unbeatable|competitive) (?:rate|price))"),
    # It names a reward or a ware.
    re.compile(r"\b(?:discount|cheap|for free|free trial|bonus|exclusive|earn|prize|pay\b)|[$€]\d|\d% off"),
    re.compile(r"\b(?:casino|seo|airdrop|followers|backlinks?|badge|sponsor\w*|promot\w+|traffic)\b"),
)


def judge_spam(parts: Parts, body: str) -> Finding:
    """`body` is the text as written, since the parts hold no addresses."""
    if parts.code or parts.output or not _WAY_OUT.search(body.lower()):
        return Finding()
    text = f"{parts.title}\n{parts.prose[:_MOST_READ]}".lower()
    signs = [found[0] for sign in _SIGNS_OF_SPAM if (found := sign.search(text))]
    if len(signs) >= _LEAST_SIGNS_OF_SPAM:
        return Finding(confidence=_CONFIDENCE, evidence="; ".join(signs))
    return Finding()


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
