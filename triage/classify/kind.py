"""Tells what an issue is (step 1): a bug, a request, a question, unclear, or spam."""

from triage.assessment import Choice, Finding, Kind, Severity
from triage.classify.clauses import COURTESY, GRAMMAR
from triage.classify.question import request_for_advice
from triage.config.labels import kind_named
from triage.model.cues import CueTotals
from triage.read.facts import Facts
from triage.read.parts import Parts
from triage.support.patterns import regex

_SURE = 0.9  # the confidence in a kind whose label is on the issue, and that an issue which names nothing is unclear
_BY_ITS_WORDING = 0.6  # the confidence that an issue is a question when only its wording says so
_FAINT_CUE = 0.45  # the bug form alone stays below this
_PLAIN_CUE = 0.8  # a failure in the title or a stated wish reaches this, and the request form alone does not
_LEAST_WORDS = 3  # an issue with fewer telling words is unclear
_SHORT_REPORT = 9  # so is a vague complaint with fewer than these

_WORD = regex(r"[\u3040-\u9fff\uac00-\ud7af]{1,2}|[^\W\d_][\w.]*")
_ASKS_HOW = regex(
    r"(?:\[[^\]]*\]|question|[^\w\[])*(?:how|what|whats|which|where|(?:best|right|correct|proper) (?:way|usage)"
    r"|(?:any |some |need )?(?:tips|advice|tricks?|guidance|pointers)) "
)
_ASKS_WHETHER = regex(r"\W*(?:(?:is|are|does|can) (?!not)|(?:am|do|should|will|why|any\w*) .*\?)")
# Beside grammar and courtesy, these words say nothing about what the issue is.
_EMPTY_WORDS = frozenset(
    """again asap bug cant code doesnt dont error errors fail failed fails fix get getting got happen happening happens
    idea ideas im isnt issue know need no not plz pls problem run running see something still test thing title today try
    trying up urgent use using weird why wont work working works wrong broken strange odd anymore above below same other
    too hmm look take check stuff clear concise description describe recording video screenshot screen gif clip
    picture image attached attachment watch shown shows""".split()  # noqa: SIM905
)

_SPAM_CONFIDENCE = 0.8
_MOST_READ = 2000  # characters of prose
# Spam sends the reader somewhere else, and shows at least two of the signs below.
_WAY_OUT = regex(r"https?://(?![\w.]*github)|www\.|@(?<=\w@)\w+\.\w|\+\d[\d -]{8}|whatsapp|telegram")
_SIGNS_OF_SPAM = (
    # It flatters, or speaks to the owner of the project.
    regex(r"\byour (?:\S+ )?(?:project|repo|readme|doc|(?:web)?site|business|brand|wallet|listing)|congratulations"),
    # It speaks for a seller.
    regex(r"\bwe (?:offer|provide|help|noticed|are an?)\b|\bour (?:\S+ ){0,2}(?:service|platform|site|agency)"),
    regex(r"\b(?:(?:listed|featured|selected|ranked) (?:in|on|for)|our (?:\S+ )?(?:director|newsletter|list))"),
    regex(r"\bour (?:\S+ )?(?:sales|experts|specialists|consultants)\b"),
    # It calls for action.
    regex(r"\b(?:claim|buy|sign up|subscribe|visit|contact us|(?:order|call|join|apply|register) (?:now|today))\b"),
    regex(r"\b(?:hire|free (?:quote|estimate|consultation)|(?:affordable|unbeatable|competitive) (?:rate|price))"),
    # It names a reward or a ware.
    regex(r"\b(?:discount|cheap|for free|free trial|bonus|exclusive|earn|prize|pay\b)|[$€]\d|\d% off"),
    regex(r"\b(?:casino|seo|airdrop|followers|backlinks?|badge|sponsor\w*|promot\w+|traffic)\b"),
)


def judge_kind(
    facts: Facts, signals: CueTotals, general: dict[Kind, float], taught: dict[Kind, float], only_asks: Finding
) -> Choice[Kind]:
    """`general` is each kind's chance by the general model, and `taught` by the repository's own history."""
    parts, playbook = facts.parts, facts.playbook
    is_a_wish = signals[Kind.FEATURE].value >= _PLAIN_CUE
    if only_asks.confidence and (not is_a_wish or _asks_how(parts.title)):
        return Choice[Kind](value=Kind.QUESTION, confidence=only_asks.confidence, evidence=only_asks.evidence)

    labelled = [Kind(kind) for kind, names in playbook.labels.kinds.items() if any(map(facts.issue.has_label, names))]
    if of_its_type := kind_named(facts.issue.peoples_type or ""):
        labelled = [Kind(of_its_type)]
    # Where nobody would be asked for more, history's sure view of the kind spares a person the look.
    is_known = not playbook.questions.ask_when_unclear and max(taught.values(), default=0) >= _SURE
    if not (labelled or is_known) and (vagueness := _vagueness(facts, signals)):
        crash = signals[Severity.CRASH]
        if crash.value >= playbook.certainty.finding:  # a report of a crash is a bug, however short (1b)
            return Choice[Kind](value=Kind.BUG, confidence=crash.value, evidence=crash.evidence)
        return Choice[Kind](value=Kind.UNCLEAR, confidence=_SURE, evidence=vagueness)
    if not is_a_wish and (question := _leading_question(parts, signals)):
        return Choice[Kind](value=Kind.QUESTION, confidence=_BY_ITS_WORDING, evidence=question[:100])

    chances = {kind: max(chance, taught.get(kind, 0) * (1 - signals[kind].against)) for kind, chance in general.items()}
    # Maintainers label as a question many a report that turns out to be the reporter's mistake. Nobody knows that yet.
    if parts.errors or not signals[Kind.QUESTION].value:
        chances[Kind.BUG] = min(chances[Kind.BUG] + general[Kind.QUESTION], 1)
        del chances[Kind.QUESTION]
    chances |= {kind: max(chances.get(kind, 0), _SURE) for kind in labelled}
    # A bug that is taken for a request is never flagged, so a cue has to confirm a request that shows code.
    if parts.code and not (labelled or signals[Kind.FEATURE].value or Kind.BUG in taught):
        del chances[Kind.FEATURE]
    tells_of_a_fault = any(signals[name].value > _FAINT_CUE for name in (Kind.BUG, *Severity))
    if not (labelled or tells_of_a_fault):  # a plainly worded request or task is taken at its word
        is_plain = {Kind.FEATURE: is_a_wish, Kind.TASK: signals[Kind.TASK].value > _FAINT_CUE}
        chances |= {kind: max(chances[kind], signals[kind].value) for kind in is_plain if is_plain[kind]}
    best = max(chances, key=chances.__getitem__)
    return Choice[Kind](value=best, confidence=chances[best], evidence=signals[best].evidence)


def _asks_how(title: str) -> bool:
    return _ASKS_HOW.match(title.lower().replace("'", "")) is not None


def _leading_question(parts: Parts, signals: CueTotals) -> str | None:
    """The question around which the issue is written, if there is one and no error message.

    Such an issue may well hide a defect. As a question without the proof of 1a, it goes to a person.
    """
    if parts.errors:
        return None
    title = parts.title.lower().replace("'", "")
    if _asks_how(title) or (_ASKS_WHETHER.match(title) and not parts.code):
        return parts.title
    if signals[Kind.BUG].value >= _PLAIN_CUE or signals[Kind.FEATURE].value or signals[Kind.DOCS].value:
        return None
    if title.endswith("?") and not parts.code:
        return parts.title
    return request_for_advice(parts) if "?" in title + parts.prose else None


def _vagueness(facts: Facts, signals: CueTotals) -> str | None:
    """Why the issue is unclear, if it is: it names nothing in particular, or is short and complains vaguely (1b)."""
    parts, project = facts.parts, facts.playbook.project
    if parts.code or parts.output or parts.errors:
        return None
    words = _WORD.findall(f"{parts.title} {parts.prose}".lower().replace("'", "").replace("’", ""))
    telling = {word.rstrip(".") for word in words} - _EMPTY_WORDS - GRAMMAR - COURTESY
    telling -= {project.name.lower(), *project.packages}
    has_a_cue = any(signals[kind].value > _FAINT_CUE for kind in (Kind.BUG, Kind.FEATURE, Kind.DOCS, Kind.TASK))
    if has_a_cue and any("." in word or "_" in word for word in telling):  # it names a symbol, such as `torch.add`
        return None
    if len(telling) < (1 if _asks_how(parts.title) else _LEAST_WORDS - has_a_cue):
        return "it names nothing in particular"
    is_vague = signals[Kind.UNCLEAR].value and not signals[Kind.QUESTION].value
    return signals[Kind.UNCLEAR].evidence if is_vague and len(telling) < _SHORT_REPORT else None


def judge_spam(parts: Parts, body: str) -> Finding:
    """Whether the issue is an advertisement. `body` is the text as written, since the parts hold no addresses."""
    if parts.code or parts.output or not _WAY_OUT.search(body.lower()):
        return Finding()
    text = f"{parts.title}\n{parts.prose[:_MOST_READ]}".lower()
    signs = [found[0] for sign in _SIGNS_OF_SPAM if (found := sign.search(text))]
    return Finding(confidence=_SPAM_CONFIDENCE, evidence="; ".join(signs)) if len(signs) > 1 else Finding()
