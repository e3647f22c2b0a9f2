"""The words of English that say nothing by themselves, and where a sentence ends."""

import re
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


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

_SENTENCE = re.compile(r"(?:[^.?!\n]+|[.?!](?=[\w(]))++[.?!]*")
_ABBREVIATION = re.compile(r"\b(vs|e\.g|i\.e|etc|approx)\.", re.I)


@lru_cache(maxsize=8)  # the prose of one issue is asked for several times
def sentences(text: str) -> tuple[str, ...]:
    whole = _ABBREVIATION.sub(lambda found: found[1].replace(".", ""), text)
    return tuple(sentence.strip() for sentence in _SENTENCE.findall(whole) if any(map(str.isalnum, sentence)))
