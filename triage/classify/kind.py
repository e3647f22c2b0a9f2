"""Question, bug or request (step 1), from the evidence and from what history taught the model."""

import re

from triage.assessment import Choice, Kind
from triage.classify.evidence import Weights
from triage.read.parts import Parts

_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]{1,2}|[^\W\d_][\w.]*")
# Words that say nothing about what the issue is.
_EMPTY_WORDS = frozenset(
    """a about after again all am an and any anyone are as asap at be been bug but by can cant code could do does doesnt
    dont error errors fail failed fails fix for from get getting got happen happening happens has have hello help here
    hey hi how i idea ideas if im in is isnt issue it its just know me my need new no not now of on or please pls plz
    problem question run running see so some someone something still test thank thanks that the there thing this title
    to today try trying up urgent use using very was we weird what when why will with wont work working works wrong you
    broken strange odd anymore above below same other one too also like really hmm look take check stuff
    clear concise description describe""".split()  # noqa: SIM905
)
_SENTENCE = re.compile(r"(?:[^.?!\n]|[.?!](?=\w))+[.?!]?")
_ABOUT_THE_ASKER = re.compile(
    r"^\W*(?:\S+\s+){0,2}(?:i|im|we|my|our|sorry|excuse|thanks?|hello|hi|dear|just need|whats?|how)\b"
    r"|\b(?:appreciated?|welcome|in advance|help me|would (?:\w+ )?(?:help|be))\b"
)
_FAINT, _DOUBT_LEFT, _OBSERVATION = 0.09, 0.28, 0.2
_SHORT_QUESTION = 500  # characters
_LEAST_WORDS = 3
_SHORT_REPORT = 45  # telling words; a longer report gives a maintainer something to go on
NO_SIGN = 0.5  # the confidence when nothing points to a kind; most such issues are bug reports


def judge_kind(parts: Parts, signals: Weights, learned: dict[str, float], project_names: set[str]) -> Choice[Kind]:
    def chance(kind: Kind) -> float:
        weight = signals[kind]
        return max(weight.support, learned.get(kind, 0.0)) * (1 - weight.against)

    def choice(kind: Kind, confidence: float) -> Choice[Kind]:
        return Choice[Kind](value=kind, confidence=confidence, evidence=signals[kind].evidence)

    chances = {kind: chance(kind) for kind in (Kind.FEATURE, Kind.DOCS, Kind.BUG, Kind.TASK)}
    # Whoever asks for something new often shows what fails today, and a broken page is still about the docs.
    chances[Kind.BUG] *= 1 - max(signals[Kind.FEATURE].value, signals[Kind.DOCS].value) / 3
    best = max(chances, key=chances.__getitem__)
    asking = signals[Kind.QUESTION].value
    question = 1 - (1 - chance(Kind.QUESTION)) * (1 - signals["just_asking"].value * bool(asking))
    if question > max(chances[best], 0.6) and signals[Kind.FEATURE].value < 0.8:
        return choice(Kind.QUESTION, _surely_a_question(question, parts, signals))
    if (unclear := _unclear(parts, signals, project_names)) is not None:
        return unclear
    if chances[best] < NO_SIGN:
        return choice(Kind.BUG, NO_SIGN)
    return choice(best, chances[best])


def _surely_a_question(chance: float, parts: Parts, signals: Weights) -> float:
    """Closing rests on this figure, so any sign of a defect or a request counts against it."""
    rival = max(signals[kind].value for kind in (Kind.BUG, Kind.FEATURE, Kind.DOCS, Kind.TASK))
    length = len(parts.prose) + len(parts.code) + len(parts.output)
    if rival < _FAINT and 0 < length <= _SHORT_QUESTION:  # no complaint and no wish, in a text that is read whole
        chance = 1 - (1 - chance) * _DOUBT_LEFT
    hidden_complaint = min(length / _SHORT_QUESTION - 1, 4) * 0.04  # the cues miss more of a longer text
    if not signals["just_asking"].value and any(map(_is_observation, _SENTENCE.findall(parts.prose.lower()))):
        hidden_complaint = max(hidden_complaint, _OBSERVATION)
    return chance * (1 - max(rival, hidden_complaint))


def _is_observation(sentence: str) -> bool:
    """Who asks for advice speaks of themselves. A statement about anything else may describe a defect, in any words."""
    return not sentence.endswith("?") and len(sentence.split()) > 3 and not _ABOUT_THE_ASKER.search(sentence)


def _unclear(parts: Parts, signals: Weights, project_names: set[str]) -> Choice[Kind] | None:
    if parts.code or parts.output or parts.errors or len(parts.prose) > 2000:
        return None
    text = f"{parts.title} {parts.prose}".lower().replace("'", "").replace("’", "")
    telling = {word.rstrip(".") for word in _WORD.findall(text)} - _EMPTY_WORDS - project_names
    names_something = max(signals[kind].value for kind in (Kind.BUG, Kind.FEATURE, Kind.DOCS, Kind.TASK)) >= 0.6
    names_symbol = any("." in word or "_" in word for word in telling)
    says_nothing = not any(signals[kind].value > 0.3 for kind in Kind if kind is not Kind.UNCLEAR) and not names_symbol
    if len(telling) < _LEAST_WORDS + says_nothing * (3 if parts.prose else 0) and not (
        names_something and (names_symbol or len(telling) > 1)
    ):
        return Choice[Kind](value=Kind.UNCLEAR, confidence=0.9, evidence="it names nothing in particular")
    vague = signals[Kind.UNCLEAR]
    brevity = 0.6 if len(telling) < 3 * _LEAST_WORDS else 0.0
    confidence = 1 - (1 - vague.value) * (1 - brevity)
    if vague.value and confidence >= 0.7 and len(telling) < _SHORT_REPORT and not (names_symbol and names_something):
        return Choice[Kind](value=Kind.UNCLEAR, confidence=confidence, evidence=vague.evidence)
    return None
