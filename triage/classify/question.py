"""The proof that a close needs (1a): the issue asks for advice, and tells of no outcome except that all works.

Every clause must be understood as a question for advice, a goal, background, a courtesy or "all works". One clause
that is not understood keeps the issue open, so a fault need not be told in words that we know. Fixed rules reject the
usual ways to tell of a fault, and a learned score rejects whatever else is unlike the clauses of plain questions.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import dropwhile
from pathlib import Path

import numpy as np

from triage.assessment import Finding
from triage.classify.clauses import (
    AUXILIARIES,
    COURTESY,
    DETERMINERS,
    FILLERS,
    GRAMMAR,
    PEOPLE,
    PREPOSITIONS,
    QUESTION_WORDS,
    Clause,
    clauses,
    word_classes,
)
from triage.model.features import key_of
from triage.read.facts import Facts
from triage.read.parts import Parts
from triage.read.sentences import sentences
from triage.support.patterns import regex

PROVEN = 0.95  # the confidence of a proof
_LONGEST_PROSE = 1200  # characters; a longer text is worth a person's look, and is not read
# Without one of these, "Add docs and examples" would pass for a request for an example.
_SIGN_OF_ASKING = regex(r"\?|\b(?:how|what'?s?|which|whether|way|advice|tips|vs)\b", re.I)
_VERSION = regex(r"(?<![\d.])[1-9]\.\d+")
_CODE_COMMENT = regex(r"(?:^|\s)(?:#|//)")
# What is left out of an issue's prose may tell of a fault: a picture, an attachment, a quotation or "Works on GPU: no".
_LEFT_OUT = regex(r"!\[|<img|<video|/user-attachments/|/files/\d|^ {0,3}>|[:?][ *]{0,4}no\b\W{0,4}$", re.I)
_REMARK_AMONG_VERSIONS = regex(r"^(?![^\n]*[:=])[A-Za-z]\S*(?: [a-z]+){3}.*", re.M)
_WORDS_OF_FORMS = regex(
    r"\b(?:describe|bug|issue|problem|fix|error|logs|feature|motivation|pitch|alternatives|additional|context|versions)\b",
    re.I,
)

_NOTHING_IS_WRONG = regex(
    r"(?:(?:this|it) is |there (?:is|are) |i (?:am|have|get) )?(?:not|no) (?:really |reporting )?(?:an? )?"
    r"(?:bug|error|problem|issue|fix|feature|request)s?(?: report| request| here| sorry| now| to| at all)*"
    r"|nothing (?:is )?(?:broken|wrong|fails|crashes)(?: here)?|(?:i )?have not (?:hit|had|seen) any \w+"
    r"|.*\b(?:no|not find (?:an?|any)) (?:question )?(?:form|template|category)(?: for questions| for this)?"
    r"|(?:this is )?(?:more of )?a (?:\w+ )?question (?:rather )?than a bug(?: report)?"
)
# "CPU works fine" and "2.1 runs well" hint that something else does not, so such subjects are ruled out.
_IT_WORKS = regex(
    r"(?!.*\b(?:not?|never|nothing|none|only|cpu|gpu|old\w*|previous|number)\b)(?:\S+ ){0,5}"
    r"(?:(?:work|run|train|converge|compile|learn|goe|went|ran)(?:s|ed|n?ing)? "
    r"(?:just |perfectly )?(?:fine|well|great|ok|okay|nicely|correctly|perfectly|smoothly)"
    r"|(?<!to )(?<!at )works?|converges|gives good \w+|(?:everything|accuracy|results?) (?:is|are) (?:fine|good))"
    r"(?: for me| here| now| on my (?:pc|laptop|machine)| with the \w+ below)?"
)
# "How do I make it finish?" and "How do I keep my hooks after saving?" take a fault for granted.
_IMPLIES_A_FAULT = regex(
    r"(?<!^i )\b(?:make|makes|making) (?!an? |predictions?\b|my own|sense|more sense|use)|\bgoing on|\bdo about"
    r"|\bget (?:\S+ ){1,4}(?:(?<!respect )to|working|running)\b|\b(?:keep|stop|prevent) (?:\S+ ){1,3}from \w+ing"
    r"|\bnormal (?:for|to)\b|^is (?:it|this|that) normal|\bmeant to\b|\bsame (?:result|output|value|number|answer)"
    r"|\bshould (?:i|we) (?:be )?(?:get|see|expect|worr)|\b(?:each|every) (?:time|call|run)\b|\b(?:it|them) \w+ing\b"
    r"|\bkeep (?!track)(?:\S+ ){1,9}(?:after|across|through)\b|\b(?:preserve|retain|get back)\b"
    r"|\bwork around|\bhow come"
)
# "Can we" is a wish, and so is "How can I do the same for dropout?", since that function may lack what the first has.
_IMPLIES_A_WISH = regex(
    r"\b(?:can|could) we\b|^we (?:could|should)\b|\b(?:useful|new|this) feature\b|\b(?:roadmap|parity|documented)\b"
    r"|\b(?:do|for) the same (?:for|on|in|with)\b|\b(?:for|have) this .*\b(?:too|as well)$|\bwish\b(?! to)"
    r"|\b(?:i|we) (?:\S+ )?(?:suggest|propose|vote|nominate)\b|\b(?:my|our) (?:proposal|suggestion|request|vote)\b"
    r"|\b(?:want|need|like|love|for) an? (?:\S+ ){0,2}(?:version|variant|option|flag|argument|overload|api)\b"
    r"|^(?:please )?(?:consider|think about)\b|\byou (?:\S+ )?(?:thought|consider)|\b(?:how|what) about \w+ing\b"
    r"|\bfor you\b|\b(?:coming|future|next|later) (?:version|release)"
)
# "It has to be a float" names a limit, and "A flag would be great" or "It should take a list" asks to lift one.
_A_THING_SHOULD_OR_MUST = regex(
    r"(?!(?:\S+ )?(?:i|we|you) ).+ (?:should|could|would|ought|must|(?:has|have|needs?) to)\b"
)
# "I get 7", "it is 7", "torch.ones gives a long tensor" and "as soon as I run it" tell what happened.
_TELLS_WHAT_HAPPENED = regex(
    r"\b(?:i|we) (?:am |are |keep |would |\w+ly )?"
    r"(?:(?:expect|notic|receiv|observ)\w*|get(?:ting)?|see(?:ing)?|los[et]|given|handed)\b"
    r"|(?<!size )(?<!rate )(?<!length )\b(?:is|are|was|have|gives?|says|returns) <number>(?:$| (?:for|now|on|in)\b)"
    r"|<name> (?:by default |\w+ly )?(?:gives|returns|produces|yields|creates) an? "
    r"|\b(?:the moment|as soon as|whatever|wherever|had to|end\w* up with|0)\b"
)
# "I need an example" and "Any tips welcome" ask for one, but "I tried the example" does not.
_WANTS = regex(
    r"^(?:(?:i|we|am|are|would|just|\w+ly) )*(?:want|need|like|love|appreciate|(?:look|hop)ing for|after|any)\b"
    r"|\b(?:welcome|appreciated|would (?:be|help))\b"
)
# A title that is no question asks only if it begins with what is sought. "It uses way more" and "CPU vs GPU" do not.
_NAMES_ADVICE = regex(
    r"(?:(?:the|any|some|need|looking for) )*(?:advice|tips|guidance|pointers|recommendations?|choosing"
    r"|(?:best|right|correct|proper|recommended|idiomatic|preferred|usual|standard) (?:way|practices?|approach))\b"
)
_NEGATIONS = frozenset({"not", "no", "never", "nothing", "none", "nobody"})

# The learned score. `python -m benchmarks.suspicion` fits its weights to model-written, model-labelled examples.
SUSPICION_FILE = Path(__file__).with_name("suspicion.npz")
PRIOR = -4.0  # the log-odds of a word before its features are added
_MOST_SUSPICION = 0.17  # the highest score of a harmless clause
_MOST_SUSPICION_OF_A_QUESTION = 0.3  # a question may score higher, since it seldom tells an outcome
_PARTS_OF_SPEECH = {
    "AUXILIARIES": AUXILIARIES,
    "DETERMINERS": DETERMINERS,
    "PREPOSITIONS": PREPOSITIONS,
    "FILLERS": FILLERS,
}
_CLASSES = ("trouble", "outcomes", "wanting", "knowing", "advice", "choice", "sources", "materials", "working")
_ENDING = regex(r"(?:ing|ed|ly|s|)$")


class Role(Enum):
    ADVICE = auto()  # it asks what to do or what something means
    WORKS = auto()  # it says that nothing is wrong
    HARMLESS = auto()  # a goal, background, a courtesy, or a question such as "Is there a built-in for this?"


def prove_only_asks(parts: Parts) -> Finding:
    """The proof, or no confidence and the first thing that stands in its way."""
    if parts.output or parts.errors:
        return Finding(evidence="it shows a program's output")
    if not 0 < len(parts.prose) <= _LONGEST_PROSE:
        return Finding(evidence="it is long" if parts.prose else "it says nothing below its title")
    if not _SIGN_OF_ASKING.search(f"{parts.title} {parts.prose}"):
        return Finding(evidence="it does not ask for advice")
    if len(set(_VERSION.findall(f"{parts.title} {parts.prose}"))) > 1:
        return Finding(evidence="it names two versions, so something may have changed between them")
    first: dict[Role, str] = {}
    for sentence, is_title in _sentences(parts):
        for role in map(role_of, clauses(sentence, is_title=is_title)):
            if role is None:
                return Finding(evidence=f"it also says: {sentence[:100]}")
            first.setdefault(role, sentence)
    if Role.ADVICE not in first:
        return Finding(evidence="it does not ask for advice")
    if parts.code and (Role.WORKS not in first or _CODE_COMMENT.search(parts.code)):
        return Finding(evidence="it shows code that may not work")
    return Finding(confidence=PROVEN, evidence=first[Role.ADVICE][:100])


def unless_unread(proof: Finding, facts: Facts) -> Finding:
    """A proof rests on the title, prose, code and output, so it falls when the issue says something elsewhere."""
    if not proof.confidence:
        return proof
    texts = [facts.issue.body, *(comment.body for comment in facts.issue.comments if not comment.by_bot)]
    lines = (line for text in texts for line in text.splitlines())
    if any(_LEFT_OUT.search(line) and line.strip() not in facts.parts.environment for line in lines):
        return Finding(evidence="it holds a picture, a quotation or an answer that was not read")
    if remark := _REMARK_AMONG_VERSIONS.search(facts.parts.environment):
        return Finding(evidence=f"it also says: {remark[0][:100]}")
    for heading in facts.parts.form.splitlines():
        if not all(map(role_of, clauses(_WORDS_OF_FORMS.sub("", heading), is_title=True))):
            return Finding(evidence=f"it also says: {heading}")
    return proof


def request_for_advice(parts: Parts) -> str | None:
    """The first sentence of a short issue that asks for advice, whatever else the issue says."""
    if len(parts.prose) > _LONGEST_PROSE:
        return None
    for sentence, is_title in _sentences(parts):
        if is_title or _SIGN_OF_ASKING.search(sentence):
            worded_so = filter(_is_worded_as_advice, clauses(sentence, is_title=is_title))  # the score is costly
            if Role.ADVICE in map(role_of, worded_so):
                return sentence
    return None


def _sentences(parts: Parts) -> Iterator[tuple[str, bool]]:
    """Each sentence, and whether it is of the title."""
    yield from ((sentence, True) for sentence in sentences(parts.title[:_LONGEST_PROSE]))
    yield from ((sentence, False) for sentence in sentences(parts.prose))


@lru_cache(maxsize=256)
def role_of(clause: Clause) -> Role | None:
    """What the clause does in a request for advice, or None if it may tell of a fault or a wish."""
    most_suspicion = _MOST_SUSPICION_OF_A_QUESTION if clause.setting == "question" else _MOST_SUSPICION
    if _NOTHING_IS_WRONG.fullmatch(clause.text) or (clause.setting == "statement" and _IT_WORKS.fullmatch(clause.text)):
        return Role.WORKS
    # A relative clause only looks like a question, so it must also pass as the statement that it is.
    readings = {clause, replace(clause, look=clause.setting)}
    if _breaks_a_rule(clause) or max(map(_suspicion, readings)) > most_suspicion:
        return None
    return Role.ADVICE if _is_worded_as_advice(clause) else Role.HARMLESS


def _breaks_a_rule(clause: Clause) -> bool:
    words, setting = clause.words, clause.setting
    is_personal = words[0] in ("i", "we", "sorry", "have")  # as in "I do not own a GPU" and "have not started"
    return bool(
        word_classes().trouble.intersection(words)
        or _IMPLIES_A_FAULT.search(clause.text)
        or _IMPLIES_A_WISH.search(clause.text)
        or _NEGATIONS.intersection(words[3 if is_personal else 0 if clause.joiner == "but" else 1 :])
        or (setting == "title" and words[0] == "add")
        or (setting != "question" and _TELLS_WHAT_HAPPENED.search(clause.text))
        or (setting == "statement" and _A_THING_SHOULD_OR_MUST.match(clause.text))
    )


def _is_worded_as_advice(clause: Clause) -> bool:
    """Whether something exists or is possible is no such question, since the answer may be a request for it."""
    english, setting = word_classes(), clause.setting
    words = tuple(dropwhile(FILLERS.__contains__, clause.words))
    first, second, third = (*words, "", "", "")[:3]
    if setting == "statement":
        return _WANTS.search(clause.text) is not None and not english.advice.isdisjoint(words)
    if setting == "title":
        return _NAMES_ADVICE.match(clause.text) is not None
    seeks_the_best = "should" in words or any(word in english.advice or word in english.choice for word in words)
    if setting == "phrase":
        return seeks_the_best or clause.joiner == "or"
    if second == "about" or "we" in (second, third) or words[:4] == ("is", "there", "a", "way"):
        return "should" in words  # "how about" and "how do we" are how contributors propose things
    is_about_habit = second == "i" or (first in ("do", "would") and second in PEOPLE)
    return seeks_the_best or is_about_habit or (first in QUESTION_WORDS and first != "whether")


def _suspicion(clause: Clause) -> float:
    """The chance that at least one word tells of a fault or a wish. A harmless word never makes up for another."""
    weights = _weights()
    log_odds = (PRIOR + sum(weights.get(key_of(name), 0) for name in word) for word in features(clause))
    return 1 - math.prod(1 / (1 + math.exp(each)) for each in log_odds)


def features(clause: Clause) -> Iterator[list[str]]:
    """The names of each word's features: the word, its neighbours, and what the clause has said before it."""
    setting = clause.look
    words = ("^", f"^{clause.joiner}", *clause.words, "$")
    classes, shapes = zip(*map(_class_and_shape, words), strict=True)
    of_the_clause = [f"opens {setting} {classes[2]}", f"opens {setting} {shapes[2:4]}", f"joins {setting} {words[1]}"]
    of_the_clause.append(f"follows {_class_and_shape(clause.before)[1]} {words[1]} {shapes[2]}")
    for at in range(2, len(words) - 1):
        earlier = set(classes[2:at])
        told = "goal" if "WANTING" in earlier else "personal" if earlier & {"i", "we"} else setting
        mood = setting if setting == "question" else told
        names = [*of_the_clause, f"mood {mood}", f"mood {mood} {classes[at]}", f"mood {mood} {shapes[at - 1 : at + 1]}"]
        for view, row in (("word", words), ("class", classes)):
            names += (f"{view} {row[at]}", f"{view} {row[at - 1]} [{row[at]}]", f"{view} [{row[at]}] {row[at + 1]}")
        names += (f"around {shapes[at - 1 : at + 2]}", f"behind {shapes[at - 2 : at + 1]}")
        yield [*names, *(f"after {each}" for each in sorted(earlier))]


@lru_cache(maxsize=10_000)
def _class_and_shape(word: str) -> tuple[str, str]:
    """A word of grammar is its own class, and its shape is its part of speech. An unlisted word has only its ending."""
    if word in GRAMMAR or not word[0].isalpha():
        return word, next((name for name, words in _PARTS_OF_SPEECH.items() if word in words), word)
    listed = next((name.upper() for name in _CLASSES if word in getattr(word_classes(), name)), None)
    listed = listed or ("COURTESY" if word in COURTESY else None)
    return (listed or f"-{_ENDING.findall(word)[0]}",) * 2


@cache
def _weights() -> dict[int, float]:
    with np.load(SUSPICION_FILE, allow_pickle=False) as arrays:
        return dict(zip(arrays["features"].tolist(), arrays["weights"].tolist(), strict=True))
