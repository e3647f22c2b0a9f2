"""Reads the versions that an issue names, and what the words around each say of it."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from itertools import islice
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from triage.read.parts import Parts
from triage.read.sentences import CLAUSE_END
from triage.support.errors import InputError
from triage.support.patterns import regex

# What is a version, and what only looks like one.
# A pattern that begins with a digit, and looks behind afterwards, is searched for several times faster.
_NUMBER = r"\d(?<![\d.]\d)\d{0,3}\.\d{1,4}(?:\.(?:\d{1,4}|[x*]))?"
_VERSION = regex(rf"({_NUMBER})((?:[.-]?(?:a|b|rc|dev|post)\d{{0,12}}){{0,2}})(\+[a-z0-9.]{{0,40}})?")
_UNKNOWN = regex(r"unknown|unavailable|not (?:known|available)|(?:could ?n[o']t|failed to|unable to) \w+")
_CONTEXT = 120  # how far either side of a version its meaning is looked for
_MOST_MENTIONS = 200  # of the release in one text; more would only cost time
# `pip show` and `conda search --info` give a package's name and version on two lines.
_NAME_THEN_VERSION = regex(r"name(?<!\wname) *: *([\w.-]{1,60})\s{1,20}version *:")
_STATES_A_VERSION = regex(r"\binstall(?:ed|ing)? |version|#")  # in a line of code or output
_PRINTS_VERSION = regex(r"__version__\)?\n['\"]?$")  # at Python's prompt, with the answer on the next line
# What makes a number something other than one released version: a unit, a pre-release or a range.
_NOT_A_VERSION = regex(r"\.?\d|\.?[a-z_]|\s?(?:%|[mnµu]?s\b|sec|[kmg]i?b\b|times\b|x\b)")
_UNRELEASED = r"(?:nightl(?:y|ies)|rc\d*\b|release.candidate|pre-?release|dev\b|alpha|beta|main\b|master\b|branch)"
_UNRELEASED_AFTER = regex(rf"[\s(`'s-]{{0,4}}{_UNRELEASED}")
_RANGE_BEFORE = regex(r"(?:[<>≥≤]=?|[~!]=|\^|at least|before|older than|prior to|up to)\s*v?$")
_RANGE_AFTER = regex(r"\s*(?:or|and) (?:later|newer|above|higher|up|earlier|older|below)")

# What the clause around a version says of it.
_CLAUSE_END = regex(CLAUSE_END)
# A number with no package before it is the project's version only after words like these, and no other subject.
_BARE_BEFORE = regex(
    r"(?:^|(?:[(\[:,→]|->)\s*|\b(?:in|on|with|since|to|from|and|or|under|using|the|of|release|stable|as)\s+)"
    r"[`*]*(?:version\s+|v)?$"
)
_OTHER_SOFTWARE = "python|cuda|glibc|nccl|cudnn|rocm|numpy|triton|gcc|driver|transformers"
_FAILS = regex(
    r"fail|broke|break|crash|segfault|error|rais|throw|hang|slow|regress|wrong|incorrect|reproduc|repros?\b|happen|occur"
    r"|persist|affect|\bsince\b|start|(?:not|n't|no longer|stopped|never) work|\bbug\b|\bsame\b|\bsee[ns]?\b|\bhit\b"
)
_WORKS = regex(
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
_SAID_TO_BE_MENDED = regex(
    rf"(?<!\ba )\b{_MENDED}\b(?![ -](?:seed|size|shape|length|point))"
    r"|no longer (?:\w+ ){0,2}(?:present|there|an? |occur|happen|fail|crash|rais)"
)
_NOT_MENDED = regex(rf"(?:not|n't|never|no)\s(?:\w+\s){{0,3}}{_MENDED}\b|\bun(?:fixed|(?:re)?solved)|\bstill\b")
# A guess, a plan or hearsay: the reporter has not run this version.
_UNTRIED = regex(
    r"(?:not|n't|never|cannot|unable to)\s(?:\w+\s){0,2}(?:tr[yi]|test|check|upgrad|updat|install|know|sure)"
    r"|\bwill\b|\bwould\b|\bmay\b|\bmight\b|probably|presum|\bguess|\bplease\b|\bhope|\bplan|\bship|backport"
    r"|supposed|\bhear[ds]?\b|\btold\b|reportedly|said to|changelog|release notes"
    r"|cherry|milestone|\bdocs?\b|documentation|\bif\b"
)
# "Slower than 2.12" and "from 2.12 to 2.13" name the version that was good.
_CONTRASTED = regex(r"\b(?:from|than|vs\.?|relative to|not (?:on|in|with)|compared (?:to|with))\s+(?:\w+\s+)?v?$")
_USING = regex(
    r"\b(?:i'?m|i am|we'?re|we are) on|\bus(?:e|ing)\b|running|installed|tested"
    r"|(?:upgrad|updat|mov)\w+ .{0,40}to\b|→|->|\b(?:on|under) v?$"
)
# What has ceased decides: "the problem no longer shows" is a cure, and "the plot no longer shows" is a fault.
_FAULT = r"\b(?:problem|issue|bug|error|exception|crash|segfault|failure|hang|leak)s?"
_CEASED = r"(?:no longer|stop(?:s|ped))"
_FAULT_ENDS = regex(
    rf"{_FAULT} (?:(?:is|are|was|has) )?(?:{_CEASED}|gone|(?:go|goes|went) away|disappear|vanish|fixed|(?:re)?solved)"
    rf"|(?:{_FAULT}|\bit|\bthis) (?:does not|doesn't|{_CEASED}) (?:show|appear|manifest|arise)"
    rf"|{_CEASED} (?:be )?(?:happen|occur|fail|crash|segfault|hang|leak|raises|reproduc|(?:\w+ ){{1,2}}{_FAULT})"
    rf"|(?<!not )(?<!n't )(?:fixe[sd]|(?:re)?solve[sd]) (?:it\b|this\b|the {_FAULT})"
)
_FAULT_BEGINS = regex(r"no longer|\b(?:is|came) back\b|reappear")
_LEFT_BEHIND = regex(r"\b(?:upgrad|updat|downgrad|mov|go|went|switch)\w* (?:\w+ )?from (?:\w+ )?v?$")
_RUN_BY_THE_REPORTER = regex(r"\b(?:i|we) (?:still )?(?:use|run) v?$")


class _Stance(Enum):
    FAILS = auto()
    WORKS = auto()
    IN_USE = auto()  # the reporter runs it
    DUMPED = auto()  # the environment dump lists it
    NAMED = auto()  # it is spoken of, with no verdict


class Release(NamedTuple):
    """The latest released minor version."""

    major: int
    minor: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


class VersionChange(NamedTuple):
    is_regression: bool  # the release that works is the earlier one; otherwise a later release has mended the fault
    words: str


class _Mention(NamedTuple):
    version: Version
    stance: _Stance
    words: str


def parse_release_context(text: str) -> Release | None:
    """Read the latest release from `2.13`, `v2.13.1` or prose. Returns None when it is empty or unknown."""
    lowered = text.strip().lower()
    first = _VERSION.search(lowered)
    if not lowered or _UNKNOWN.search(lowered, 0, first.start() if first else len(lowered)):
        return None  # a version named after that, as in "unknown (was 2.12)", is not the current one
    releases = {
        Release(version.major, version.minor)
        for found in _VERSION.finditer(lowered)
        if (version := _final_release(found)) is not None
    }
    if len(releases) == 1:
        return releases.pop()
    named = f"names {' and '.join(sorted(map(str, releases)))}" if releases else "names no released version"
    raise InputError(f"The release context {named}. Give one version, such as 2.13, or `unknown`.")


def stated_failure_on(release: Release, parts: Parts, packages: tuple[str, ...]) -> str | None:
    """Quote the words in which the reporter says that the problem occurs on this release, if any."""
    if not packages:
        return None
    mentions = [one for one in _mentions(parts, packages, str(release)) if one.version.release[:2] == release]
    if failing := next((mention for mention in mentions if mention.stance is _Stance.FAILS), None):
        return failing.words
    has_dump = _has_version_line(parts, packages)
    if has_dump and not any(mention.stance is _Stance.DUMPED for mention in mentions):
        return None  # the reporter runs another version, and only speaks of this one
    if mentions and _runs_another_release(release, parts, packages):
        mentions = [mention for mention in mentions if mention.stance is not _Stance.NAMED]
    working = [mention.version for mention in mentions if mention.stance is _Stance.WORKS]
    if has_dump and not _names_another_version(f"{parts.title}\n{parts.prose}".lower(), str(release)):
        working = []  # what "works" is then a device or a code path, not the version
    for mention in mentions:
        # "Works in 2.13" covers every patch; "works in 2.13.0" leaves the later ones open.
        if mention.stance is not _Stance.WORKS and all(len(v.release) > 2 and mention.version > v for v in working):
            return mention.words
    return None


def compare_versions(parts: Parts, packages: tuple[str, ...]) -> VersionChange | None:
    """What the reporter tells of the project's releases, if one works and another does not."""
    mentions = list(_mentions(parts, packages, "")) if packages else []
    working = [mention for mention in mentions if mention.stance is _Stance.WORKS]
    others = [mention for mention in mentions if mention.stance is not _Stance.WORKS]
    # A bare number is the project's only beside one of the same major version, which another program's seldom has.
    pairs = [(good, bad) for good in working for bad in others if good.version.major == bad.version.major]
    for good, bad in pairs:
        if bad.stance is not _Stance.NAMED and bad.version.release[: len(good.version.release)] > good.version.release:
            return VersionChange(is_regression=True, words="; ".join(dict.fromkeys([good.words, bad.words])))
    mended = (good for good, bad in pairs if good.version > bad.version)
    return next((VersionChange(is_regression=False, words=good.words) for good in mended), None)


def _runs_another_release(release: Release, parts: Parts, packages: tuple[str, ...]) -> bool:
    """Whether the reporter says that they run another release, in a clause that does not name this one."""
    return any(
        mention.stance is not _Stance.WORKS and str(release) not in mention.words
        for mention in _mentions(parts, packages, f"{release.major}.")
    )


def _evened_out(text: str) -> str:
    """The text in lower case, with straight apostrophes, and with each package's name on the line of its version."""
    return _NAME_THEN_VERSION.sub(r"\1 version:", text.lower().replace("’", "'"))


def _has_version_line(parts: Parts, packages: tuple[str, ...]) -> bool:
    dump = _evened_out(parts.environment)
    return any(
        re.search(rf"{re.escape(package)}(?<![\w-].{{{len(package)}}}) version: *\d", dump) for package in packages
    )


def _names_another_version(text: str, minor: str) -> bool:
    others = (found for found in _VERSION.finditer(text) if found[2] or not found[1].startswith(minor))
    return re.search(rf"\b{_UNRELEASED}", text) is not None or any(found[1][:2] == minor[:2] for found in others)


def _final_release(found: re.Match[str]) -> Version | None:
    try:
        version = Version(found[1].rstrip("x*").rstrip(".") + found[2])
    except InvalidVersion:
        return None
    return None if version.is_prerelease or found[3] in ("+", "+.") else version


@cache
def _named_before(names: str) -> re.Pattern[str]:
    """Match the package's name, and the words that join it to a version, at the end of a text."""
    return re.compile(
        rf"(?<![\w/-])(?:{names})(?:\.__version__\)?)?[\s`*'\"]*(?:(?:version|release|stable|is|was|from|to)\b[\s`*]*){{0,2}}"
        r"(?:\(e\.g\.[^)]{0,20}\))?[\s:=#|`*'\"(-]*v?$"
    )


@cache
def _unreleased_before(names: str) -> re.Pattern[str]:
    """Match words such as "nightly builds of", which make the version that follows an unreleased one."""
    return re.compile(rf"(?:{_UNRELEASED}|release/|upcoming)[\s(`]{{0,3}}(?:(?:builds?|of|for|v|{names})\s*){{0,3}}$")


def _mentions(parts: Parts, packages: tuple[str, ...], minor: str) -> Iterator[_Mention]:
    """Yield each of the project's versions that begins with `minor`, with what the reporter says of it."""
    names = "|".join(map(re.escape, packages))
    named_before = _named_before(names)
    named_after = re.compile(rf" (?:\w+ )?of (?:{names})\b")
    for found, before, after in _numbers_in(f"{parts.title}\n{parts.prose}", minor):
        if version := _release(found, before, after, names):
            named = bool(named_before.search(before) or named_after.match(after))
            if stance := _stance(before, after, names, named=named):
                yield _Mention(version, stance, (_clause_before(before) + found[0] + _clause_after(after)).strip())
    # A dump's own version line outranks its package list, which may show a second, unused installation.
    has_version_line = _has_version_line(parts, packages)
    for text, is_dump in ((parts.environment, True), (parts.code, False), (parts.output, False)):
        # Most versions in a dump or a log are other programs'. Only one that stands first needs no name beside it.
        is_named = any(name in text.lower() for name in packages)
        for found, before, after in _numbers_in(text if is_named else text[: 2 * _CONTEXT], minor):
            if before.strip(" v`-*\n") and not any(name in before for name in packages):
                continue
            line = before.rpartition("\n")[2]
            named = named_before.search(line) is not None
            if is_dump:
                stated = (named or (not before.strip(" v`-*\n"))) and not (has_version_line and "]" in line)
            else:
                is_listed = named and line.strip(" =-").isidentifier()  # a row of `pip list` or `pip freeze`
                is_printed = _PRINTS_VERSION.search(before) and named_before.search(before.rstrip("'\"\n"))
                stated = bool(is_listed or is_printed or (named and _STATES_A_VERSION.search(line)))
            if stated and (version := _release(found, before, after, names)):
                works = _says_it_works(_clause_before(line) + _clause_after(after)[:30])
                in_use = _Stance.DUMPED if is_dump else _Stance.IN_USE
                yield _Mention(version, _Stance.WORKS if works else in_use, (line[-40:] + found[0]).strip())


def _numbers_in(text: str, minor: str) -> Iterator[tuple[re.Match[str], str, str]]:
    """Each number that looks like a version and begins with `minor`, with what stands before and after it."""
    text = _evened_out(text) if minor in text else ""
    for found in islice((found for found in _VERSION.finditer(text) if found[1].startswith(minor)), _MOST_MENTIONS):
        start, end = found.span()
        yield found, text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]


def _release(found: re.Match[str], before: str, after: str, names: str) -> Version | None:
    """The version, if the words around it leave it one final release."""
    if _NOT_A_VERSION.match(after) or _RANGE_AFTER.match(after) or _UNRELEASED_AFTER.match(after):
        return None
    version = _final_release(found)
    return None if not version or _RANGE_BEFORE.search(before) or _unreleased_before(names).search(before) else version


def _stance(before: str, after: str, names: str, *, named: bool) -> _Stance | None:
    """Read what is said of the version between `before` and `after`.

    `names` is a pattern for the project's package names, and `named` says that one stands beside the version.
    Returns None if the version may be something else's, or the reporter has not run it.
    """
    lead, tail = _clause_before(before), _clause_after(after)
    named = named or _RUN_BY_THE_REPORTER.search(before) is not None
    other_subject = rf"\b(?:{_OTHER_SOFTWARE}|(?:{names})\w+)\b"  # a longer name is a companion library's
    if not named and (not _BARE_BEFORE.search(lead) or re.search(other_subject, lead[-30:])):
        return None
    stance = _stance_by_words(lead, tail, named=named)
    # A phrase such as "the crash went away" outranks the single word "crash".
    near_lead, near_tail = _nearest(lead, tail)
    works_since = near_lead.endswith("since ") and _says_it_works(near_tail)
    if works_since or _FAULT_ENDS.search(near_lead) or _FAULT_ENDS.search(near_tail):
        changed = _Stance.FAILS if _LEFT_BEHIND.search(near_lead) else _Stance.WORKS
    elif stance is not _Stance.WORKS and _FAULT_BEGINS.search(near_lead + near_tail):
        changed = _Stance.FAILS
    else:
        return stance
    # With "fails" put in, the words give no stance only if the version was never tried.
    return changed if _stance_by_words(lead, f" fails{tail}", named=named) else None


def _nearest(lead: str, tail: str) -> tuple[str, str]:
    """In "works on 2.12 and fails on 2.13", the verdict nearest to each version is the one about it."""
    return lead.rpartition(" and ")[2], tail.partition(" and ")[0]


def _stance_by_words(lead: str, tail: str, *, named: bool) -> _Stance | None:
    """Read what single words say of a version, in the parts of its clause that come before and after it."""
    if _CONTRASTED.search(lead) or re.match(r"\s*(?:->|→|to v?\d)", tail):
        return _Stance.WORKS
    for words in (*_nearest(lead, tail), lead, tail):
        if _UNTRIED.search(words):
            return None
        if _says_it_works(words):
            return _Stance.WORKS
        if _FAILS.search(words) or _NOT_MENDED.search(words):
            return _Stance.FAILS
    stands_alone = not (lead + tail).strip(" v`*.")
    if stands_alone or _USING.search(lead):
        return _Stance.IN_USE
    return _Stance.NAMED if named else None


def _clause_before(before: str) -> str:
    return _CLAUSE_END.split(before)[-1]


def _clause_after(after: str) -> str:
    return _CLAUSE_END.split(after)[0]


def _says_it_works(words: str) -> bool:
    return bool(_WORKS.search(words) or (_SAID_TO_BE_MENDED.search(words) and not _NOT_MENDED.search(words)))
