"""The proof that 1a needs: the issue asks for advice, and tells of no outcome except that all works.

Every clause must be understood as a question for advice, a goal, background, a courtesy or "all works". One clause
that is not understood keeps the issue open, so a fault is safe in whatever words it is told.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import dropwhile

from triage.assessment import Finding
from triage.classify.english import NAME, NUMBER, Clause, clauses, has_verb, sentences, word_classes
from triage.read.parts import Parts

PROVEN = 0.95  # the confidence of a proof
_LONGEST_PROSE = 1200  # characters; a longer text is worth a person's look, and is not read
_LONGEST_FRAGMENT = 3  # words in a string of nouns that a statement may hold without naming any material

_ALL_WORKS = re.compile(
    r"(?:(?:this|it) is |there (?:is|are) |i am )?(?:not|no) (?:really )?(?:an? )?"
    r"(?:bug|error|problem|issue|fix|feature|request)s?(?: report| request| here| sorry)*"
    r"|nothing is (?:broken|wrong)|(?:i )?have not (?:hit|had|seen) any \w+|more of a \w* ?question than a bug"
    r"|(?:\S+ ){1,4}(?:works?|working|runs?|running|trains|goes|went) (?:fine|well|great|ok|without errors?)(?: for me| here)?"
    r"|(?:\S+ ){1,3}gives good \w+|(?:everything|both|either|it all)(?: of \w+)? works?(?: for me)?"
)
_ASKER_DOES_NOT_KNOW = re.compile(
    r"^(?:i |we )?(?:\w+ly |just )?(?:(?:am|are|do|can|could|have) )?(?:not|never|no) (?:\w+ly |quite )?"
    r"(?:get$|(?=sure|know|understand|decide|idea|figure|familiar|start|written|done|used|tried))"
)
_ABOUT_THE_FORM = re.compile(
    r"(?:(?:sorry|i|there|this) (?:\w+ ){0,6})?(?:form|template|category|(?:right|wrong) place)"
    r"(?: for questions| to ask| for lack of a better one)?"
)
# "How do I make it finish?" and "How do I keep it from rebooting?" take a fault for granted.
_TAKES_A_FAULT_FOR_GRANTED = re.compile(
    r"(?<!^i )\b(?:make|makes|making) (?!an? |predictions?\b|my own)|\bget (?:\S+ ){1,4}(?:to|working|running)\b"
    r"|\bkeep .*\bfrom\b|\bwork around|\bhow come|\bgoing on|\bnormal (?:for|to)\b|\bsame (?:result|output)"
    r"|\bshould (?:i|we) (?:be )?(?:get|see|expect|worr)"
)
_HARMLESS = re.compile(
    r"(?:same|different) (?:length|size|shape)s?|first time|time series|getting (?:round|started|into)"
)
_LINKING_VERBS = frozenset({"have", "has", "got", "is", "are", "contain", "contains", "consists", "expects", "range"})
_WHOLE_QUESTION = re.compile(r"\W*(?:how|what|which|should)\b(?: \S+){4}", re.I)
_CODE_COMMENT = re.compile(r"(?:^|\s)(?:#|//)")


class Role(Enum):
    ADVICE = auto()  # a question that asks what to do or what something means
    ASIDE = auto()  # a question that may go with one, such as "Is there a built-in for this?"
    GOAL = auto()
    BACKGROUND = auto()
    COURTESY = auto()
    WORKS = auto()


_OPEN_ENDED = (Role.ADVICE, Role.ASIDE, Role.GOAL)  # these speak of what is yet to be done


def prove_only_asks(parts: Parts) -> Finding:
    """The proof, or no confidence and the first thing that stands in its way."""
    if parts.output or parts.errors:
        return Finding(evidence="it shows a program's output")
    if len(parts.prose) > _LONGEST_PROSE:
        return Finding(evidence="it is long")
    read = [(parts.title, role) for sentence in sentences(parts.title) for role in roles(sentence, is_title=True)]
    read += [(sentence, role) for sentence in sentences(parts.prose) for role in roles(sentence)]
    first = {role: sentence for sentence, role in reversed(read)}
    if None in first:
        return Finding(evidence=f"it also says: {first[None][:100]}")
    # A title with nothing below it is only proof when it is a whole question.
    if Role.ADVICE not in first or not (parts.prose or _WHOLE_QUESTION.match(parts.title)):
        return Finding(evidence="it does not ask for advice")
    if parts.code and (Role.WORKS not in first or _CODE_COMMENT.search(parts.code)):
        return Finding(evidence="it shows code that may not work")
    return Finding(confidence=PROVEN, evidence=first[Role.ADVICE][:100])


def roles(sentence: str, *, is_title: bool = False) -> Iterator[Role | None]:
    """What each clause of a sentence does, or None where it is not understood."""
    previous: Role | None = None
    is_question = "?" in sentence[-3:]
    for clause in clauses(sentence):
        previous = _role(clause, previous, is_question=is_question, is_title=is_title)
        yield previous


def _role(clause: Clause, previous: Role | None, *, is_question: bool, is_title: bool) -> Role | None:
    english = word_classes()
    if _ALL_WORKS.fullmatch(clause.text):
        return Role.WORKS
    if _is_courtesy(clause.words) or _ABOUT_THE_FORM.fullmatch(clause.text):
        return Role.COURTESY
    text = _ASKER_DOES_NOT_KNOW.sub("i know ", re.sub(r"\b(i|we) supposed to", r"\1", clause.text))
    words = tuple(dropwhile(english.fillers.__contains__, text.split()))
    if not words or (clause.joiner == "or" and words == ("not",)):
        return previous or Role.COURTESY
    if english.trouble.intersection(words) or _TAKES_A_FAULT_FOR_GRANTED.search(text):
        return None
    if _is_question(words, previous, is_question):
        return _question(words)
    if clause.joiner == "but" and words[0] not in english.askers:
        return None
    if (clause.joiner in ("if", "so") or words[0] == "when") and _is_supposition(clause.joiner, words, previous):
        return Role.GOAL
    if role := _about_the_asker(words) or _about_their_material(words):
        return role
    if words[0] in english.askers | {"it", "they", "there", "when"} or english.auxiliaries.intersection(words):
        return None
    if is_question or is_title or previous in _OPEN_ENDED:
        return _part_of_a_question(clause.joiner, words, previous, is_question)
    return _part_of_the_background(clause.joiner, words)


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


def _question(words: tuple[str, ...]) -> Role | None:
    """A question about what a person should do asks for advice. One about what the software does may not."""
    english = word_classes()
    asks_for_a_choice = bool((english.advice | english.choice).intersection(words))
    if words[0] in english.question_words:
        about_a_person = bool(english.people.intersection(words)) or "to" in words[1:4] or "should" in words
        about_a_method = words[0] == "how" and (words[-1] in ("work", "works", "done") or "does" not in words)
        return Role.ADVICE if asks_for_a_choice or about_a_person or about_a_method or not has_verb(words) else None
    subject = words[1] if words[1:] else ""
    if subject == "there":
        return Role.ADVICE if asks_for_a_choice and "way" not in words else Role.ASIDE
    if subject in english.askers:
        return Role.ASIDE if words[0] in ("can", "could") else Role.ADVICE
    if subject in english.people:
        if english.outcomes.intersection(words[2:4]) or "else" in words:
            return None
        return Role.ADVICE if asks_for_a_choice or subject in ("you", "people", "folks") else Role.ASIDE
    if asks_for_a_choice and not english.outcomes.intersection(words) and not {"correct", "right"} & {words[-1]}:
        return Role.ADVICE
    return Role.ASIDE if words[0] == "should" or len(words) <= 2 else None


def _is_supposition(joiner: str, words: tuple[str, ...], previous: Role | None) -> bool:
    """Whether the clause tells of nothing that has happened, like "if I use two cards" and "so that it fits"."""
    english = word_classes()
    if joiner == "so" and previous in _OPEN_ENDED:
        return True
    is_a_person = bool(english.people.intersection(words[:3])) or "".join(words[1:2]).endswith("ing")
    if words[-1] in english.choice | {"possible", "needed"}:
        return True
    return is_a_person and not _tells_an_outcome(words) and not any(word.endswith("ed") for word in words[1:3])


def _about_the_asker(words: tuple[str, ...]) -> Role | None:
    """What the askers or their acquaintances want, know or are working on. The "I" may be left out."""
    english = word_classes()
    is_an_acquaintance = words[0] in ("my", "our", "a") and bool(english.people.intersection(words[1:2]))
    skipped = english.people | english.auxiliaries | english.fillers | {"a", "an"}
    verb, *rest = tuple(dropwhile(skipped.__contains__, words[is_an_acquaintance:])) or ("",)
    if english.advice.intersection(words) and verb not in english.working | english.knowing:
        is_wanted = (
            verb in english.wanting
            or words[0] in ("any", "some")
            or not {"would", "welcome", "wanted"}.isdisjoint(words)
        )
        if is_wanted or not (has_verb(words[1:]) or _tells_an_outcome(words)):
            return Role.ADVICE
    if verb in english.wanting or (verb == "to" and "have" in words[:3]):
        return Role.GOAL
    if _tells_an_outcome(words) or english.auxiliaries.intersection(rest):
        return None
    # "With memory climbing" is a statement in disguise.
    hides_a_statement = any(word.endswith("ing") for word in dropwhile("with".__ne__, rest))
    is_activity = verb in english.knowing or verb in english.working or verb.endswith("ing")
    return Role.BACKGROUND if is_activity and not hides_a_statement else None


def _about_their_material(words: tuple[str, ...]) -> Role | None:
    """What the askers have, or what that consists of: "my data set has two classes"."""
    english = word_classes()
    link = next((place for place, word in enumerate(words) if word in _LINKING_VERBS), None)
    if link is None:
        return None
    subject, rest = words[:link], words[link + 1 :]
    is_a_person = not subject or bool(english.people.intersection(subject))
    if _tells_an_outcome((*subject, *rest)) or (words[link] == "got" and subject[-1:] == ("i",)):
        return None
    if is_a_person:
        return Role.BACKGROUND if english.materials.intersection(rest) or {NAME, NUMBER} & set(rest) else None
    is_material = bool(english.materials.intersection(subject))
    is_theirs = is_material or subject[0] in ("it", "they", "x", "y")
    is_counted = is_material and NUMBER in rest[:-1]
    return Role.BACKGROUND if is_counted or (is_theirs and english.materials.intersection(rest)) else None


def _part_of_a_question(joiner: str, words: tuple[str, ...], previous: Role | None, is_question: bool) -> Role | None:
    """A clause with no subject in a title, a question or a goal: a topic, one of several choices, or a next step."""
    english = word_classes()
    is_choice = joiner == "or" and (is_question or previous is Role.ADVICE)
    sets_the_scene = is_question and (words[0] in english.prepositions or len(words) == 1)
    # A verb in first place is an infinitive here, as in "load the file and split it".
    is_infinitive = not words[0].endswith(("s", "ed")) and words[0] not in english.determiners
    rest = tuple(word for word in words[is_infinitive:] if word != "it")
    if has_verb(rest) and not (is_choice or sets_the_scene):
        return None
    if previous is not None and not is_choice and words[0] in english.outcomes:
        return None
    if previous is not Role.GOAL and (is_choice or english.choice.intersection(words)):
        return Role.ADVICE
    if previous in _OPEN_ENDED:
        return previous
    return None if _tells_an_outcome(words[1:], least=2) else Role.ASIDE


def _part_of_the_background(joiner: str, words: tuple[str, ...]) -> Role | None:
    """A string of nouns, such as "3 layer LSTM" or the rest of a list."""
    english = word_classes()
    if _tells_an_outcome(words) or has_verb(words):
        return None
    is_short = len([word for word in words if word not in english.grammar]) <= _LONGEST_FRAGMENT
    is_listed = is_short and (bool(joiner) or len(words) == 1)
    return Role.BACKGROUND if is_listed or english.materials.intersection(words) else None


def _tells_an_outcome(words: tuple[str, ...], least: int = 1) -> bool:
    return len(word_classes().outcomes.intersection(_HARMLESS.sub("", " ".join(words)).split())) >= least
