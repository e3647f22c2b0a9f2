"""Reads what the words around a version say of it: that the problem occurs there, that it does not, or neither."""

import re
from enum import Enum, auto

_CLAUSE_END = re.compile(
    r"[.!?;(](?:\s|$)|(?<!\d), |, (?!v?\d|$)|\n| (?:but|while|whereas|however|yet|although|though) "
)
# A number with no package before it is the project's version only after words like these, and no other subject.
_BARE_BEFORE = re.compile(
    r"(?:^|(?:[(\[:,→]|->)\s*|\b(?:in|on|with|since|to|from|and|or|under|using|the|of|release|stable|as)\s+)"
    r"[`*]*(?:version\s+|v)?$"
)
_OTHER_SOFTWARE = "python|cuda|glibc|nccl|cudnn|rocm|numpy|triton|gcc|driver|transformers"
_FAILS = re.compile(
    r"fail|broke|break|crash|segfault|error|rais|throw|hang|slow|regress|wrong|incorrect|reproduc|repros?\b|happen|occur"
    r"|persist|affect|\bsince\b|start|(?:not|n't|no longer|stopped|never) work|\bbug\b|\bsame\b|\bsee[ns]?\b|\bhit\b"
)
_WORKS = re.compile(
    r"(?<!not )(?<!n't )(?<!longer )(?<!never )"
    r"\b(?:work(?:s|ed)?|fine|ok(?:ay)?|pass(?:es|ed)|succeed\w*|correct(?:ly)?|good)\b"
    r"|without (?:\w+ )?(?:trouble|problem|error|issue|complaint)|gets? \w+ right|all (?:is|was) well"
    r"|\bunaffected|go(?:es|ne)? away|went away|(?:downgrad|revert|roll|go)\w* (?:back )?to\b"
    r"|(?:not|n't|cannot|never|no)\s(?:\w+\s){0,3}"
    r"(?:reproduc|happen|occur|affect|fail|crash|see|problem|issue|error|rais)"
)
_MENDED = (
    r"(?:fix(?:e[sd])?|(?:re)?solve[sd]|addresse[sd]|patched|repaired|corrected|cure[sd]|mended|gone|disappear\w*)"
)
_SAID_TO_BE_MENDED = re.compile(
    rf"(?<!\ba )\b{_MENDED}\b(?![ -](?:seed|size|shape|length|point))"
    r"|no longer (?:\w+ ){0,2}(?:present|there|an? |occur|happen|fail|crash|rais)"
)
_NOT_MENDED = re.compile(rf"(?:not|n't|never|no)\s(?:\w+\s){{0,3}}{_MENDED}\b|\bun(?:fixed|(?:re)?solved)|\bstill\b")
# A guess, a plan or hearsay: the reporter has not run this version.
_UNTRIED = re.compile(
    r"(?:not|n't|never|cannot|unable to)\s(?:\w+\s){0,2}(?:tr[yi]|test|check|upgrad|updat|install|know|sure)"
    r"|\bwill\b|\bwould\b|\bmay\b|\bmight\b|probably|presum|\bguess|\bplease\b|\bhope|\bplan|\bship|backport"
    r"|supposed|\bhear[ds]?\b|\btold\b|reportedly|said to|changelog|release notes"
    r"|cherry|milestone|\bdocs?\b|documentation|\bif\b"
)
# "Slower than 2.12" and "from 2.12 to 2.13" name the version that was good.
_CONTRASTED = re.compile(r"\b(?:from|than|vs\.?|relative to|not (?:on|in|with)|compared (?:to|with))\s+(?:\w+\s+)?v?$")
_USING = re.compile(
    r"\b(?:i'?m|i am|we'?re|we are) on|\bus(?:e|ing)\b|running|installed|tested"
    r"|(?:upgrad|updat|mov)\w+ .{0,40}to\b|→|->|\b(?:on|under) v?$"
)


class Stance(Enum):
    FAILS = auto()
    WORKS = auto()
    IN_USE = auto()  # the reporter runs it
    DUMPED = auto()  # the environment dump lists it
    NAMED = auto()  # it is spoken of, with no verdict


def prose_stance(before: str, after: str, packages: str, *, named: bool) -> Stance | None:
    """Read what a sentence says of the version between `before` and `after`.

    `packages` is a pattern for the project's package names, and `named` says that one stands beside the version.
    Returns None if the version may be something else's, or the reporter has not run it.
    """
    lead, tail = clause_before(before), clause_after(after)
    other_subject = rf"\b(?:{_OTHER_SOFTWARE}|(?:{packages})\w+)\b"  # a longer name is a companion library's
    if not named and (not _BARE_BEFORE.search(lead) or re.search(other_subject, lead[-30:])):
        return None
    if _CONTRASTED.search(lead) or re.match(r"\s*(?:->|→|to v?\d)", tail):
        return Stance.WORKS
    # "Works on 2.12 and fails on 2.13": the verdict nearest to the version is the one about it.
    near_lead, near_tail = lead.rpartition(" and ")[2], tail.partition(" and ")[0]
    for words in (near_lead, near_tail, lead, tail):
        if _UNTRIED.search(words):
            return None
        if says_it_works(words):
            return Stance.WORKS
        if _FAILS.search(words) or _NOT_MENDED.search(words):
            return Stance.FAILS
    stands_alone = not (lead + tail).strip(" v`*.")
    if stands_alone or _USING.search(lead):
        return Stance.IN_USE
    return Stance.NAMED if named else None


def clause_before(before: str) -> str:
    return _CLAUSE_END.split(before)[-1]


def clause_after(after: str) -> str:
    return _CLAUSE_END.split(after)[0]


def says_it_works(words: str) -> bool:
    return bool(_WORKS.search(words) or (_SAID_TO_BE_MENDED.search(words) and not _NOT_MENDED.search(words)))
