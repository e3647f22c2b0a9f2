"""Bug, request, question or unclear (step 1): the general model's view, the repository's own, and the grammar's."""

import re

from triage.assessment import Choice, Finding, Kind, Severity
from triage.classify.closing.question import request_for_advice
from triage.classify.english import COURTESY, GRAMMAR
from triage.config.labels import kind_named
from triage.model.cues import CueTotals
from triage.read.facts import Facts
from triage.read.parts import Parts

_BY_ITS_WORDING = 0.6  # the confidence that an issue is a question when only its wording says so
_UNCONFIRMED_REQUEST = 0.65  # the least chance of a request that only the models see
_LABELLED = 0.9  # the confidence in a kind whose label a form or a person has put on the issue
_SAYS_NOTHING = 0.9  # the confidence that an issue which names nothing is unclear
_CLEAR_CUE = 0.6  # from here on, a cue names the kind plainly
_PLAIN_FAILURE = 0.8  # the least that the cues say for a bug whose title names a failure
_BUG_FORM_ALONE = 0.45  # the most that the bug form says for a bug by itself
_REQUEST_FORM_ALONE = 0.75  # the most that the request form, or an order in the title, says for a request by itself
_LONGEST_UNCLEAR = 2000  # characters of prose
_LEAST_WORDS = 3  # telling words that a title needs when it stands alone
_LEAST_WORDS_WITHOUT_A_CUE = 6  # and that an issue with a body needs when no cue points to any kind
_LEAST_WORDS_BESIDE_A_RECORDING = 4  # and that "it does not work" needs when a picture is to tell the rest
_VAGUE_REPORT = 9  # telling words below which a vague complaint leaves nothing to go on
_SHORT_REPORT = 45  # telling words; a longer report gives a maintainer something to go on, however unsure it is

_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]{1,2}|[^\W\d_][\w.]*")
_CAMEL_CASE = re.compile(r"[A-Z][a-z]{2,}[A-Z][a-z]{2}")
_SAYS_ONLY_THAT_IT_FAILS = re.compile(r"(?:not|n['’]?t) (?:work|run)|\bbroken\b|\b(?:problem|issue|help)\b", re.I)
_RECORDING = re.compile(
    r"/user-attachments/assets/|<video|<img|!\[|\.(?:mp4|mov|webm|gif)\b|youtu\.?be|loom\.com", re.I
)
_ASKS_HOW = re.compile(
    r"(?:\[[^\]]*\]|question|[^\w\[])*(?:how|what|whats|which|where|(?:best|right|correct|proper) (?:way|usage)"
    r"|(?:any |some |need )?(?:tips|advice|tricks?|guidance|pointers)) "
)
_ASKS_WHETHER = re.compile(r"\W*(?:(?:is|are|does|can) (?!not)|(?:am|do|should|will|why|any\w*) .*\?)")
# Beside grammar and courtesy, these words say nothing about what the issue is.
_EMPTY_WORDS = frozenset(
    """again asap bug cant code doesnt dont error errors fail failed fails fix get getting got happen happening happens
    idea ideas im isnt issue know need no not plz pls problem run running see something still test thing title today try
    trying up urgent use using weird why wont work working works wrong broken strange odd anymore above below same other
    too hmm look take check stuff clear concise description describe recording video screenshot screen gif clip
    picture image attached attachment watch shown shows""".split()  # noqa: SIM905
)


def judge_kind(
    facts: Facts, signals: CueTotals, general: dict[Kind, float], taught: dict[Kind, float], only_asks: Finding
) -> Choice[Kind]:
    """`general` is each kind's chance by the general model, and `taught` by the repository's own history."""
    parts, playbook = facts.parts, facts.playbook
    project_names = {playbook.project.name.lower(), *playbook.project.packages}
    labelled: list[str] = [
        kind for kind, names in playbook.labels.kinds.items() if any(map(facts.issue.has_label, names))
    ]
    if of_its_type := kind_named(facts.issue.peoples_type or ""):
        labelled = [of_its_type]
    chances = {kind: max(chance, taught.get(kind, 0) * (1 - signals[kind].against)) for kind, chance in general.items()}
    is_a_wish = _says_a_wish(signals)
    if only_asks.confidence and (not is_a_wish or _ASKS_HOW.match(parts.title.lower().replace("'", ""))):
        return Choice[Kind](value=Kind.QUESTION, confidence=only_asks.confidence, evidence=only_asks.evidence)
    # Where nobody would be asked for more, history's sure view of the kind spares a person the look.
    is_known = not playbook.questions.ask_when_unclear and max(taught.values(), default=0) >= _LABELLED
    if not (labelled or is_known) and (unclear := _unclear(facts, signals, project_names)):
        crash = signals[Severity.CRASH]
        if crash.value >= playbook.certainty.finding:  # a report of a crash is a bug, however short (1b)
            return Choice[Kind](value=Kind.BUG, confidence=crash.value, evidence=crash.evidence)
        return unclear
    if not is_a_wish and (question := _leading_question(parts, signals)):
        return Choice[Kind](value=Kind.QUESTION, confidence=_BY_ITS_WORDING, evidence=question[:100])
    # Maintainers label as a question many a report that turns out to be the reporter's mistake. Nobody knows that yet.
    if parts.errors or not signals[Kind.QUESTION].value:
        chances[Kind.BUG] = min(chances[Kind.BUG] + general[Kind.QUESTION], 1)
        del chances[Kind.QUESTION]
    chances |= {Kind(kind): max(chances.get(Kind(kind), 0), _LABELLED) for kind in labelled}
    if not labelled and Kind.BUG not in taught and not _may_be_a_request(parts, signals, chances[Kind.FEATURE]):
        del chances[Kind.FEATURE]
    if not (labelled or _tells_of_a_fault(signals)):  # a plainly worded request or task is taken at its word
        is_plain = {Kind.FEATURE: is_a_wish, Kind.TASK: signals[Kind.TASK].value >= _CLEAR_CUE}
        chances |= {kind: max(chances[kind], signals[kind].value) for kind in is_plain if is_plain[kind]}
    best = max(chances, key=chances.__getitem__)
    return Choice[Kind](value=best, confidence=chances[best], evidence=signals[best].evidence)


def _may_be_a_request(parts: Parts, signals: CueTotals, chance: float) -> bool:
    """A bug that is taken for a request is never flagged, so a request that no cue confirms must be a plain one."""
    return bool(signals[Kind.FEATURE].value) or (chance >= _UNCONFIRMED_REQUEST and not parts.code)


def _says_a_wish(signals: CueTotals) -> bool:
    """Whether the cues for a request say more than that it is on the request form, where questions also land."""
    return signals[Kind.FEATURE].value > _REQUEST_FORM_ALONE


def _tells_of_a_fault(signals: CueTotals) -> bool:
    return any(signals[name].value > _BUG_FORM_ALONE for name in (Kind.BUG, *Severity))


def _leading_question(parts: Parts, signals: CueTotals) -> str | None:
    """The question around which the issue is written, if there is one and no error message.

    Such an issue may well hide a defect. As a question without the proof of 1a, it goes to a person.
    """
    if parts.errors:
        return None
    title = parts.title.lower().replace("'", "")
    if _ASKS_HOW.match(title) or (_ASKS_WHETHER.match(title) and not parts.code):
        return parts.title
    if signals[Kind.BUG].value >= _PLAIN_FAILURE or signals[Kind.FEATURE].value or signals[Kind.DOCS].value:
        return None
    if title.endswith("?") and not parts.code:
        return parts.title
    return request_for_advice(parts) if "?" in title + parts.prose else None


def _unclear(facts: Facts, signals: CueTotals, project_names: set[str]) -> Choice[Kind] | None:
    """An issue is unclear when it names nothing in particular, or is short and complains vaguely (1b)."""
    parts = facts.parts
    if parts.code or parts.output or parts.errors or len(parts.prose) > _LONGEST_UNCLEAR:
        return None
    prose = parts.prose.strip()
    words = _WORD.findall(f"{parts.title} {prose}".lower().replace("'", "").replace("’", ""))
    telling = {word.rstrip(".") for word in words} - _EMPTY_WORDS - GRAMMAR - COURTESY - project_names
    names_a_symbol = any("." in word or "_" in word for word in telling) or _CAMEL_CASE.search(parts.title) is not None
    strongest_cue = max(signals[kind].value for kind in (Kind.BUG, Kind.FEATURE, Kind.DOCS, Kind.TASK))
    has_a_cue = strongest_cue > _BUG_FORM_ALONE or signals[Kind.QUESTION].value
    is_plain = strongest_cue >= _CLEAR_CUE
    if is_plain and names_a_symbol:
        return None
    if _ASKS_HOW.match(parts.title.lower()):
        needed = 1
    elif _SAYS_ONLY_THAT_IT_FAILS.search(parts.title) and _RECORDING.search(facts.issue.body):
        needed = _LEAST_WORDS_BESIDE_A_RECORDING
    elif is_plain:
        needed = _LEAST_WORDS - 1
    else:
        needed = _LEAST_WORDS_WITHOUT_A_CUE if prose and not (names_a_symbol or has_a_cue) else _LEAST_WORDS
    if len(telling) < needed:
        return Choice[Kind](value=Kind.UNCLEAR, confidence=_SAYS_NOTHING, evidence="it names nothing in particular")
    vague = signals[Kind.UNCLEAR]
    is_short = len(telling) < (_SHORT_REPORT if vague.value >= _CLEAR_CUE else _VAGUE_REPORT)
    if vague.value and is_short and not signals[Kind.QUESTION].value:
        return Choice[Kind](value=Kind.UNCLEAR, confidence=max(vague.value, _SAYS_NOTHING), evidence=vague.evidence)
    return None
