"""Splits a sentence into clauses of plain words, and tells a question from a statement."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import dropwhile
from pathlib import Path
from typing import Literal, NamedTuple

from triage.support.patterns import regex


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The words of English that say nothing by themselves.
PEOPLE = _words("i we you one people folks others someone somebody anyone anybody everyone he she")
QUESTION_WORDS = _words("how what which where when whether who")
AUXILIARIES = _words("""
    am is are was were be been do does did have has had can could should would will shall must may might ought""")
DETERMINERS = _words("""
    a an the my our your its their his her this that these those some any each every both all another several many
    few much most either such two three four five six eight ten twenty hundred thousand""")
PRONOUNS = _words("it they there them me us myself itself mine")
PREPOSITIONS = _words("""
    of in on at to for from with by about into over between through per as like than via across along around before
    after vs versus onto inside within during under among besides regarding""")
JOINERS = _words("and or but so if because since while whereas then that")
FILLERS = _words("""
    just only also now really currently basically actually simply finally recently here well ok okay please very
    quite bit guys mostly ever probably usually normally generally typically personally maybe perhaps today soon
    later eventually ideally fairly pretty totally rather yet anyway btw specifically honestly roughly mainly often
    sure""")
GRAMMAR = PEOPLE | QUESTION_WORDS | AUXILIARIES | DETERMINERS | PRONOUNS | PREPOSITIONS | JOINERS | FILLERS
COURTESY = _words("""
    hi hello hey dear good morning afternoon evening day greetings friends team community everyone folks thanks
    thank thx ty tia cheers regards best kind advance lot lots sorry excuse apologies english bad poor appreciate
    appreciated welcome grateful help helpful great nice question questions quick simple basic silly stupid dumb
    beginner newbie noob student newcomer new curious general usage more long time reading form template lurker
    answer reply maintainers devs sir obvious naive trivial total complete absolute awesome amazing wonderful lovely
    love library work asked asking bother title says possible style wishes sincerely first forgive pardon native
    speaker""")

# What a clause is: a question, another phrase in a question, a part of the title, or a statement.
Setting = Literal["question", "phrase", "title", "statement"]

NAME = "<name>"  # stands for a piece of code, an identifier or an address
NUMBER = "<number>"

_CODE = regex(r"`[^`\s]{1,80}`|https?://\S+|(?<![\w.])[\w.]{1,80}\([^()\n]{0,80}\)")
_TOKEN = regex(r"<name>|[^\W_][\w]*(?:[.=/]\w+|,\d{3}\b)*|[,;:()]| -+ |[—–]")
_NAME_MARK = regex(r"[._=\d]")
_SHAPE = regex(r"\(\w{1,9},(?: ?\w{1,9},?){0,6}\)")
_CAMEL_CASE = regex(r"\b[A-Z][a-z]*[A-Z]+[a-z]{2}\w*")
_TAGS = regex(r"^(?:\s*\[[^\]]{0,40}\])*")
_SUBJECTS = PEOPLE | PRONOUNS | {NAME, "the", "a", "an", "this", "that", "these", "my", "our", "your"}
# The words after which a question needs no question mark, as in "I wonder how" and "Advice on which".
_LEADS_TO_A_QUESTION = regex(
    r"\b(?:know|understand|(?<!does )(?<!is )unsure|wonder(?:ing)?|curious|confused|ask(?:ing)?|learn|decide"
    r"|to (?:see|figure out|find out)|(?:tell|show|teach) me|(?:please|you|someone) explain"
    r"|question|advice|tips|guidance)(?: (?:about|on|of|as to|is))?$"
)


class WordClasses(NamedTuple):
    """The lists of words.toml, which says what each is for."""

    sources: frozenset[str]
    advice: frozenset[str]
    choice: frozenset[str]
    wanting: frozenset[str]
    knowing: frozenset[str]
    working: frozenset[str]
    materials: frozenset[str]
    outcomes: frozenset[str]
    trouble: frozenset[str]
    comparing: frozenset[str]
    expecting: frozenset[str]
    computing: frozenset[str]
    digressing: frozenset[str]
    rewritten: dict[re.Pattern[str], str]


@dataclass(frozen=True)
class Clause:
    joiner: str  # the word or mark that ties it to the clause before, or "" at the start of a sentence
    words: tuple[str, ...]  # in lower case, with contractions spelled out
    before: str  # the first word of the clause before it in the sentence, or "^"
    setting: Setting
    look: Setting  # what its first words alone suggest, which is what the learned score goes by

    @cached_property
    def text(self) -> str:
        return " ".join(self.words)


def clauses(sentence: str, *, is_title: bool = False) -> Iterator[Clause]:
    """The clauses of a sentence, each marked as a question or not."""
    has_question_mark = "?" in sentence[-3:]
    otherwise: Setting = "phrase" if has_question_mark else "title" if is_title else "statement"
    tags = " ".join(_tokens(_TAGS.findall(sentence)[0]))
    previous = None
    for joiner, words, runs_on in _split(sentence):
        opening = (*dropwhile(FILLERS.__contains__, words), "", "", "")[:3]
        looks_asked = _opens_like_a_question(opening, joiner, otherwise)
        lead = previous if previous and previous.text != tags else None
        is_indirect = opening[0] in QUESTION_WORDS and lead and _LEADS_TO_A_QUESTION.search(lead.text)
        asks = is_indirect or (looks_asked and (has_question_mark or _asks(opening, lead, runs_on=runs_on)))
        before = previous.words[0] if previous else "^"
        previous = Clause(
            joiner, words, before, "question" if asks else otherwise, "question" if looks_asked else otherwise
        )
        yield previous


def _opens_like_a_question(opening: tuple[str, ...], joiner: str, otherwise: Setting) -> bool:
    first, second, _ = opening
    if first in AUXILIARIES:
        return otherwise != "statement" or second in ("i", "you", "there")
    # "When do I" asks, but "when it reboots" and "F.pad, which pads the other side" tell.
    tells = first == "when" or (first in ("which", "where") and joiner and otherwise != "phrase")
    return first in QUESTION_WORDS and (not tells or second in ("to", "do", "should", "would", "is", "one"))


def _asks(opening: tuple[str, ...], lead: Clause | None, *, runs_on: bool) -> bool:
    """Whether a clause that opens like a question is one, with no question mark. `lead` is the clause before it."""
    first, second, third = opening
    if first in AUXILIARIES:  # "Should be a way" and "Have a way" are wishes
        return first not in ("be", "have") and (first in ("is", "are", "does") or second in _SUBJECTS)
    if (lead and lead.setting == "question") or (second in AUXILIARIES and third in ("i", "you")):
        return True
    # These tell: "a long tensor, which is new", "that is how it looks" and "what I get is a long tensor".
    is_relative = lead is not None and (runs_on or first not in ("how", "what"))
    return not is_relative and second not in _SUBJECTS


def _split(sentence: str) -> Iterator[tuple[str, tuple[str, ...], bool]]:
    """A clause ends at punctuation or a joiner. A question word begins one, and so does the "I" of a statement.

    Each comes with its joiner, and with whether it runs on from the clause before with nothing between them.
    """
    joiner, runs_on = "", False
    words: list[str] = []
    for token in _tokens(sentence):
        is_led_up_to = not words or words[-1] in AUXILIARIES or words[-1] in PREPOSITIONS
        is_break = not token[-1].isalnum() and token not in (NAME, NUMBER)
        is_joiner = token in JOINERS and not (token == "that" and is_led_up_to)
        is_new_subject = token in ("i", "we") and not is_led_up_to and words[0] not in QUESTION_WORDS
        if is_break or is_joiner or is_new_subject or (token in QUESTION_WORDS and words):
            if words:
                yield joiner, tuple(words), runs_on
            joiner, words, runs_on = (token if is_joiner else ","), [], not (is_break or is_joiner)
        if not (is_break or is_joiner):
            words.append(token)
    if words:
        yield joiner, tuple(words), runs_on


@lru_cache(maxsize=256)  # the proof and the kind ask about the same sentences, and most have no tags
def _tokens(sentence: str) -> tuple[str, ...]:
    text = _CODE.sub(f" {NAME} ", sentence.replace("’", "'"))
    text = _SHAPE.sub("size", _CAMEL_CASE.sub(NAME, text).lower())
    for pattern, plain in word_classes().rewritten.items():
        text = pattern.sub(plain, text)
    return tuple(map(_as_word, _TOKEN.findall(text)))


def _as_word(token: str) -> str:
    if token[0].isdigit():
        return token if token == "0" else NUMBER
    return token if token.isalpha() or not _NAME_MARK.search(token) else NAME


@cache
def word_classes() -> WordClasses:
    lists = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
    rewritten = {re.compile(rf"\b(?:{pattern})\b"): plain for pattern, plain in lists.pop("rewritten").items()}
    for name in ("sources", "advice", "wanting", "knowing", "working", "materials"):
        endings = ("es",) if name in ("sources", "materials") else ("es", "ed", "ing")
        lists[name] = " ".join(_with_endings(word, endings) for word in lists[name].split())
    return WordClasses(rewritten=rewritten, **{name: frozenset(words.split()) for name, words in lists.items()})


def _with_endings(word: str, endings: tuple[str, ...]) -> str:
    """The word with every regular ending. Some of the forms are not English, which does no harm."""
    stems = (word.removesuffix("e"), word + word[-1], re.sub("y$", "i", word))
    return " ".join([word, f"{word}s", *(stem + ending for stem in stems for ending in endings)])
