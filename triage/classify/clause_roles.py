"""Tells what a clause does in a request for advice. It knows only harmless roles: any other clause has none."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import dropwhile, pairwise

from triage.classify.english import NAME, NUMBER, Clause, clauses, has_verb, head, word_classes

_NOTHING_IS_WRONG = re.compile(
    r"(?:(?:this|it) is |there (?:is|are) |i am )?(?:not|no) (?:really )?(?:an? )?"
    r"(?:bug|error|problem|issue|fix|feature|request)s?(?: report| request| here| sorry)*"
    r"|nothing is (?:broken|wrong)|(?:i )?have not (?:hit|had|seen) any \w+|more of a \w* ?question than a bug"
    r"|(?:everything|both|either|it all)(?: of \w+)? works?(?: for me)?"
)
# "CPU works fine" and "2.1 runs well" hint that something else does not, so such subjects are ruled out.
_IT_WORKS = re.compile(
    r"(?!.*\b(?:not?|never|nothing|none|only|cpu|gpu|old\w*|previous|number)\b)(?:\S+ ){1,4}"
    r"(?:(?:works?|working|runs?|running|trains|goes|went) (?:fine|well|great|ok|without errors?)|gives good \w+)"
    r"(?: for me| here)?"
)
_ASKER_DOES_NOT_KNOW = re.compile(
    r"^(?:i |we )?(?:\w+ly |just )?(?:(?:am|are|do|can|could|have) )?(?:not|never|no) (?:\w+ly |quite )?"
    r"(?:get$|(?:know|understand|sure|decide|idea|figure out|familiar|started|written|done|used|tried)\b)"
)
_ABOUT_THE_FORM = re.compile(
    r"(?:(?:sorry|i|there|this) (?:\w+ ){0,6})?(?:form|template|category|(?:right|wrong) place)"
    r"(?: for questions| to ask| for lack of a better one)?"
)
# "How do I make it finish?" and "How do I keep it from rebooting?" take a fault for granted.
_TAKES_A_FAULT_FOR_GRANTED = re.compile(
    r"(?<!^i )\b(?:make|makes|making) (?!an? |predictions?\b|my own)|\bget (?:\S+ ){1,4}(?:to|working|running)\b"
    r"|\bkeep .*\bfrom\b|\bwork around|\bhow come|\bgoing on|\bnormal (?:for|to)\b|\bsame (?:result|output)"
    r"|\bshould (?:i|we) (?:be )?(?:get|see|expect|worr)|\b(?:each|every) (?:time|call|run)\b"
)
_HARMLESS = re.compile(r"(?:same|different) (?:length|size|shape|scale)s?|first time|time series")
_LINKING_VERBS = frozenset({"have", "has", "got", "is", "are", "contain", "contains", "consists", "expects", "range"})
_PARTICIPLE = re.compile(r"\w{2,}(?:(?<!th)(?<!str)ing|[^e]ed)")
# These openings say nothing by themselves: "first time training a CNN", "in Keras I would use".
_OPENING = re.compile(
    r"^(?:(?:this is )?(?:my )?first (?:time|day|week)(?: with)?|this is (?:my|our) first"
    r"|(?:finally )?getting (?:round to|started with|into)|in \S+(?= i would))\b"
)
# "I am going to" is a goal, and "I am going out of memory" is not. "I would like an option" is a request.
_NO_GOAL = re.compile(
    r"\b(?:going|about|looking) (?!to|for)|\b(?:option|argument|flag|kernel|api|re(?:start|boot))s?\b"
)


class Role(Enum):
    ADVICE = auto()  # a question that asks what to do or what something means
    ASIDE = auto()  # a question that may go with one, such as "Is there a built-in for this?"
    GOAL = auto()
    BACKGROUND = auto()
    COURTESY = auto()
    WORKS = auto()


_OPEN_ENDED = (Role.ADVICE, Role.ASIDE, Role.GOAL)  # these speak of what is yet to be done


def roles(sentence: str, *, is_title: bool = False) -> Iterator[Role | None]:
    """What each clause of a sentence does, or None where it is not understood."""
    previous: Role | None = None
    is_question = "?" in sentence[-3:]
    for clause in clauses(sentence):
        previous = _role(clause, previous, is_question=is_question, is_title=is_title)
        yield previous


def _role(clause: Clause, previous: Role | None, *, is_question: bool, is_title: bool) -> Role | None:
    english = word_classes()
    if _NOTHING_IS_WRONG.fullmatch(clause.text) or _IT_WORKS.fullmatch(clause.text):
        return Role.WORKS
    if _is_courtesy(clause.words) or _ABOUT_THE_FORM.fullmatch(clause.text):
        return Role.COURTESY
    text = _ASKER_DOES_NOT_KNOW.sub("i know ", re.sub(r"\b(i|we) supposed to", r"\1", clause.text))
    words = tuple(dropwhile(english.fillers.__contains__, _OPENING.sub("", text).split()))
    if not words or (clause.joiner == "or" and words == ("not",)):
        return previous or Role.COURTESY
    if english.trouble.intersection(words) or _TAKES_A_FAULT_FOR_GRANTED.search(text):
        return None
    if _is_question(words, previous, is_question):
        return _open_question(words) if words[0] in english.question_words else _yes_or_no_question(words)
    if clause.joiner in ("but", "since") and words[0] not in english.askers:
        return None
    if (clause.joiner in ("if", "so") or words[0] == "when") and _is_supposition(words):
        return Role.GOAL
    if role := _about_the_asker(words) or _about_their_material(words):
        return role
    if words[0] in english.askers | {"it", "they", "there", "when"}:
        return None
    if any(word in english.auxiliaries and before != "to" for before, word in pairwise(("", *words))):
        # In "which book or course do you recommend", the question goes on after the "or".
        goes_on = previous is Role.ADVICE and clause.joiner in ("and", "or") and english.people.intersection(words)
        return previous if goes_on and not _tells_an_outcome(words) else None
    if is_question or is_title or previous in _OPEN_ENDED:
        return _part_of_a_question(clause.joiner, words, previous, is_question)
    return _part_of_the_background(words)


def _is_courtesy(words: tuple[str, ...]) -> bool:
    english = word_classes()
    is_complaint = "bad" in words and "english" not in words
    telling = set(words) - english.grammar
    return bool(telling) and telling <= english.courtesy and not is_complaint and words[0] not in english.question_words


def _is_question(words: tuple[str, ...], previous: Role | None, has_question_mark: bool) -> bool:
    english = word_classes()
    first, second = words[0], words[1] if words[1:] else ""
    if first == "when":  # "when do I" asks, and "when it reboots" tells
        return second in english.auxiliaries or second == "to"
    if first in ("which", "where") and previous is Role.BACKGROUND and not has_question_mark:
        return bool(english.people.intersection(words))  # otherwise it tells more of the thing before it
    if first in english.auxiliaries:
        return second in english.people or (first != "have" and (has_question_mark or second in ("it", "there")))
    return first in english.question_words


def _open_question(words: tuple[str, ...]) -> Role | None:
    """A question about what a person should do asks for advice. One about what the software does may not."""
    english = word_classes()
    second = "".join(words[1:2])
    if second == "about" or "we" in words[1:3]:  # "how about" and "how do we" are how contributors propose things
        return Role.ASIDE
    if {"handle", "deal", "about"}.intersection(words) and _has_participle(words):  # "deal with workers dying"
        return None
    if words[0] == "how" and second not in english.determiners - {"many", "much"}:
        # "How does it work?" asks for an explanation, but "How can the variance be negative?" tells of a fault.
        is_about_a_thing = second in english.auxiliaries and words[2:3] != () and words[2] not in english.people
        is_a_method = words[1:3] == ("can", "do") or words[-1] in ("work", "done", "used", "way")
        return None if is_about_a_thing and not is_a_method else Role.ADVICE
    is_about_a_person = bool(english.people.intersection(words)) or second == "to" or "should" in words
    if is_about_a_person or (english.advice | english.choice).intersection(words) or not has_verb(head(words)):
        return Role.ADVICE
    return Role.ASIDE if words[:3] == ("what", "is", "the") and len(words) == 4 else None  # "what is the syntax"


def _yes_or_no_question(words: tuple[str, ...]) -> Role | None:
    """Whether something exists or can be done is an aside, since the answer may be a request for it."""
    english = word_classes()
    verb, subject = words[0], "".join(words[1:2])
    offers_a_choice = bool((english.advice | english.choice).intersection(words))
    if subject == "there":
        return Role.ADVICE if offers_a_choice and "way" not in words else Role.ASIDE
    if subject in english.people:
        if english.outcomes.intersection(words[2:3]) or "else" in words:  # "does anyone else see"
            return None
        is_about_habit = verb in ("do", "would") and subject in ("you", "people", "folks")
        is_about_duty = subject == "i" and verb not in ("can", "could")
        return Role.ADVICE if offers_a_choice or is_about_habit or is_about_duty else Role.ASIDE
    if _tells_an_outcome(tuple(word for word in words if word != "after")) or words[-1] in ("correct", "right"):
        return None
    if offers_a_choice or (verb == "should" and english.materials.intersection(words[1:4])):
        return Role.ADVICE
    asks_for_a_helper = verb == "does" and "".join(words[2:3]) in ("have", "provide", "offer")
    return Role.ASIDE if verb == "should" or asks_for_a_helper or len(words) <= 2 else None


def _is_supposition(words: tuple[str, ...]) -> bool:
    """Whether the clause tells of nothing that has happened, like "if I use two cards" and "so that I can plot it"."""
    english = word_classes()
    if words[-1] in english.choice | {"needed"}:
        return True
    is_a_person = bool(english.people.intersection(words[:3])) or "".join(words[1:2]) in english.working
    return is_a_person and not _tells_an_outcome(words[:4]) and not _has_participle(words)


def _about_the_asker(words: tuple[str, ...]) -> Role | None:
    """What the askers or their acquaintances want, know or are working on. The "I" may be left out."""
    english = word_classes()
    is_an_acquaintance = words[0] in ("my", "our", "a") and bool(english.people.intersection(words[1:2]))
    skipped = english.people | english.auxiliaries | english.fillers | {"a", "an"}
    verb, *rest = tuple(dropwhile(skipped.__contains__, words[is_an_acquaintance:])) or ("",)
    if english.advice.intersection(words) and verb not in english.working | english.knowing:
        is_wanted = verb in english.wanting or not {"any", "some", "would", "welcome", "wanted"}.isdisjoint(words)
        if is_wanted or (words[0] in english.advice and not (has_verb(words[1:]) or _tells_an_outcome(words))):
            return Role.ADVICE
    if verb in english.wanting:
        return None if _NO_GOAL.search(" ".join((verb, *rest))) else Role.GOAL
    if _tells_an_outcome(words) or english.auxiliaries.intersection(rest) or _has_participle(rest):
        return None
    if verb in english.knowing and has_verb(tuple(rest)):  # "I think my Mac reboots"
        return None
    says_who = words[:2] == ("i", "am") and words[-1] in english.working and len(rest) <= 2
    return Role.BACKGROUND if says_who or verb in english.knowing | english.working else None


def _about_their_material(words: tuple[str, ...]) -> Role | None:
    """What the askers have, or what that consists of: "my data set has two classes"."""
    english = word_classes()
    link = next((place for place, word in enumerate(words) if word in _LINKING_VERBS), None)
    if link is None or _tells_an_outcome(words[:link] + words[link + 1 :]) or _has_participle(words):
        return None
    subject, rest = words[:link], words[link + 1 :]
    if has_verb(subject) or english.choice.intersection(rest[:1]):  # "it is fine on CPU" hints at a fault elsewhere
        return None
    is_counted = NUMBER in rest[:-1]
    names_material = bool(english.materials.intersection(head(rest)))
    if not subject or (english.people - {"one"}).intersection(subject):
        is_plain = names_material or (words[link] != "got" and (is_counted or NAME in rest))
    elif english.materials.intersection(subject):
        is_plain = names_material or is_counted or rest in (("done",), ("ready",))
        is_plain |= subject[-1] in ("size", "length") and rest == (NUMBER,)
    else:
        is_plain = names_material and subject[0] in ("it", "they", "mine", "one", "x", "y")
    return Role.BACKGROUND if is_plain else None


def _part_of_a_question(joiner: str, words: tuple[str, ...], previous: Role | None, is_question: bool) -> Role | None:
    """A clause with no subject in a title, a question or a goal: a topic, one of several choices, or a next step."""
    english = word_classes()
    is_choice = joiner == "or" and (is_question or previous is Role.ADVICE)
    sets_the_scene = is_question and joiner in ("", ",") and (words[0] in english.prepositions or len(words) == 1)
    # A verb in first place is an infinitive here, as in "load the file and split it".
    is_infinitive = not words[0].endswith(("s", "ed")) and words[0] not in english.determiners
    rest = tuple(word for word in words[is_infinitive:] if word != "it")
    if has_verb(rest) and not (is_choice or sets_the_scene):
        return None
    if previous is not None and not is_choice and words[0] in english.outcomes:
        return None
    if previous is not Role.GOAL and (is_choice or english.choice.intersection(words if is_question else words[:2])):
        return Role.ADVICE
    if previous in _OPEN_ENDED:
        return previous
    # A topic may hold one word for an outcome, as "Get the output of a layer" does.
    return None if _tells_an_outcome(words[1:], least=2) else Role.ASIDE


def _part_of_the_background(words: tuple[str, ...]) -> Role | None:
    """A string of nouns, such as "3 layer LSTM" or the rest of a list."""
    english = word_classes()
    if _tells_an_outcome(words) or has_verb(words) or _has_participle(words):
        return None
    is_one_word = len([word for word in words if word not in english.grammar | {NUMBER}]) <= 1
    return Role.BACKGROUND if is_one_word or english.materials.intersection(head(words)) else None


def _has_participle(words: Sequence[str]) -> bool:
    """A participle can hide a statement, as in "with memory climbing" and "scrambled weights"."""
    english = word_classes()
    harmless = english.working | english.knowing | english.wanting | english.materials | english.choice
    return any(_PARTICIPLE.fullmatch(word) and word not in harmless for word in words)


def _tells_an_outcome(words: tuple[str, ...], least: int = 1) -> bool:
    return len(word_classes().outcomes.intersection(_HARMLESS.sub("", " ".join(words)).split())) >= least
