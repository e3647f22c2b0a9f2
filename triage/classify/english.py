"""Just enough English to split prose into clauses and to tell a statement from a string of nouns."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import takewhile

from triage.classify.general_model import general_model
from triage.config.folder import BUNDLED

NAME = "<name>"  # stands for a piece of code, an identifier or an address
NUMBER = "<number>"

_SENTENCE = re.compile(r"(?:[^.?!\n]|[.?!](?=[\w(]))+[.?!]*")
_ABBREVIATION = re.compile(r"\b(vs|e\.g|i\.e|etc|approx)\.", re.I)
_CODE = re.compile(r"`[^`\s]{1,80}`|https?://\S+|(?<![\w.])[\w.]{1,80}\([^()\n]{0,80}\)")
_TOKEN = re.compile(r"<name>|[^\W_][\w]*(?:[.=/]\w+)*|[,;:()]| -+ |[—–]")
# Contractions are spelled out, and idioms that the grammar would misread get a plain word.
_SPELLED_OUT = {
    r"\b(?:can'?t|cannot)\b": "can not",
    r"\bwon'?t\b": "will not",
    r"\b(do|does|did|is|are|was|have|has|could|should|would)n'?t\b": r"\1 not",
    r"\bi'?m\b": "i am",
    r"\bi(?:'?ve| have)(?: got)?\b": "i have",
    r"\b(what|how|where|there|that)'?s\b|\b(it)'s\b": r"\1\2 is",
    r"'re\b": " are",
    r"'ve\b": " have",
    r"'d\b|'ll\b": " would",
    r"'s\b": "",
    r"\(\w{1,9},(?: ?\w{1,9},?){0,6}\)": "size",
    r"\b(do (?:you|people)) still\b": r"\1",
    r"\bsince (?:one|two|a few|\d) (?:week|month)s?\b": "recently",
    r"\ball but\b": "all",
    r"\bso far\b": "here",
    r"\bat most\b": "about",
    r"\bsignificant (?=digit|figure)": "",
    r"\bu\b": "you",
    r"\bpl[sz]\b": "please",
    r"\bfine[ -]tun": "finetun",
    r"\bone-(?=\w)": "one",
    r"\b(?:between )?\d+ ?(?:-|to|and) ?\d+\b|\b\d+(?:x\d+)+\b": "size",  # a range or a shape describes an input
    r"\b(mean \w+(?: percentage)?|squared|absolute) error": "loss",
    r"\b(class|label|dim|axis) 0\b": r"\1 1",  # this zero is a name, and no result
}


@dataclass(frozen=True)
class WordClasses:
    """The lists of bundled/english.toml, which says what each is for."""

    askers: frozenset[str]
    people: frozenset[str]
    question_words: frozenset[str]
    auxiliaries: frozenset[str]
    determiners: frozenset[str]
    pronouns: frozenset[str]
    prepositions: frozenset[str]
    joiners: frozenset[str]
    fillers: frozenset[str]
    courtesy: frozenset[str]
    advice: frozenset[str]
    choice: frozenset[str]
    wanting: frozenset[str]
    knowing: frozenset[str]
    working: frozenset[str]
    materials: frozenset[str]
    trouble: frozenset[str]
    outcomes: frozenset[str]
    rounding: frozenset[str]
    gross: frozenset[str]

    @property
    def grammar(self) -> frozenset[str]:
        small_words = self.auxiliaries | self.determiners | self.pronouns | self.prepositions | self.joiners
        return small_words | self.people | self.question_words | self.fillers


@cache
def word_classes() -> WordClasses:
    lists = tomllib.loads((BUNDLED / "english.toml").read_text("utf-8"))
    return WordClasses(**{name: frozenset(words.split()) for name, words in lists.items()})


@dataclass(frozen=True)
class Clause:
    joiner: str  # the word or mark that ties it to the clause before, or "" at the start of a sentence
    words: tuple[str, ...]  # in lower case, with contractions spelled out

    @property
    def text(self) -> str:
        return " ".join(self.words)


def sentences(text: str) -> list[str]:
    whole = _ABBREVIATION.sub(lambda found: found[1].replace(".", ""), text)
    return [sentence.strip() for sentence in _SENTENCE.findall(whole) if any(map(str.isalnum, sentence))]


def clauses(sentence: str) -> Iterator[Clause]:
    """A clause ends at punctuation or a joiner, and a question word begins one."""
    english = word_classes()
    joiner = ""
    words: list[str] = []
    for token in _tokens(sentence):
        after_preposition = bool(words) and words[-1] in english.prepositions | english.auxiliaries
        is_break = not token[-1].isalnum() and token not in (NAME, NUMBER)
        is_joiner = token in english.joiners and not (token == "that" and (after_preposition or not words))
        if is_break or is_joiner or (token in english.question_words and words):
            if words:
                yield Clause(joiner, tuple(words))
            joiner, words = (token if is_joiner else ","), []
        if not (is_break or is_joiner):
            words.append(token)
    if words:
        yield Clause(joiner, tuple(words))


def has_verb(words: tuple[str, ...]) -> bool:
    """Whether the words may state something, as "Mac reboots" does and "loss for two classes" does not."""
    english, model = word_classes(), general_model()
    before_nouns = english.determiners | english.prepositions | {NUMBER}
    for before, word in zip(("", *words), words, strict=False):
        if word in english.auxiliaries or word in ("it", "they"):
            if before not in english.prepositions:
                return True
        elif before not in before_nouns and word not in english.materials | english.grammar and model.may_be_verb(word):
            return True
    return False


def head(words: tuple[str, ...]) -> tuple[str, ...]:
    """The words before the first preposition, which say what a phrase is about: "zeros" in "zeros on the GPU"."""
    return (*words[:1], *takewhile(lambda word: word not in word_classes().prepositions, words[1:]))


def _tokens(sentence: str) -> Iterator[str]:
    text = _CODE.sub(f" {NAME} ", sentence.replace("’", "'"))
    text = re.sub(r"\b[A-Z][a-z]+[A-Z]\w*", NAME, text).lower()
    for short, long in _SPELLED_OUT.items():
        text = re.sub(short, long, text)
    for token in _TOKEN.findall(text):
        if token[0].isdigit():
            yield token if token == "0" else NUMBER
        else:
            yield NAME if re.search(r"[._=\d]", token) else token
