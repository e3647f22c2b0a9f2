"""Weighs cues against an issue. A cue is a pattern that speaks for or against a label, a signal or a transfer.

Cues run on RE2, whose time is linear whatever the pattern and the text. Both are first brought into one plain form:
lower case, without quotation marks.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import islice, product
from math import log10
from typing import Any, Literal, NamedTuple, Self, get_args

import re2

from triage.assessment import Finding, Severity
from triage.config import Config, load_config
from triage.config.config import BUNDLED
from triage.config.cues import Cue, Evidence, Pattern, Place
from triage.config.folder import PLAYBOOK_FILE, bundled_directory, load_file
from triage.config.migration import retired_term
from triage.read.parts import Parts
from triage.read.sentences import CLAUSE_END
from triage.support.errors import ConfigError
from triage.support.patterns import regex

Table = Literal["signals", "labels", "repositories"]

_PROSE = ("title", "prose")  # the places in which a sentence can deny a match
_BODY = ("prose", "errors", "frame", "code")  # the places to which a cue's `body` weight applies
_DENIABLE = frozenset({"bug", "feature", "from_fuzzer", *Severity})  # the signals that a "no" before them cancels
_SHORT_BODY = 700  # characters; in a longer body a mention is more often in passing
_MOST_MATCHES_TRIED = 8  # a cue's matches in one place that are tried, to find one that is not denied
_LONGEST_QUOTE = 80  # bytes of a match that a report shows, before the last word is completed
_SUREST = 0.99  # keeps the logarithm of a weight finite
_NOT_FOUND = Finding()
_LOOSE_ENDS = " .,:;([=/_-#>"
_WORD_END = regex(rb"\W")

_PART_LIMIT = 6000  # characters; of a longer part, the beginning and the end are read
_ENVIRONMENT_LIMIT = 600  # characters; the operating system is named near the top of a dump
_QUOTES = "'\"’`"
_TYPOGRAPHY = dict.fromkeys(_QUOTES, "") | dict.fromkeys("\t\xa0\0", " ") | {"**": ""}
_TERM = regex(r"(?<!\?P)<([a-z_]+)>")
# In RE2's syntax, letter case has a meaning in escapes (\W, \p{Lu}) and in flags ((?U), (?P<name>).
_PATTERN_PIECE = regex(
    r"(\\[pP](?:\{[^}]*\}|.)|\\.|\(\?[A-Za-z-]+)"  # an escape or a flag
    r"|(\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\])"  # a character class
    rf"|[^\\\[({_QUOTES}]+|."
)
_ESCAPE_OR_TEXT = regex(r"(\\[pP](?:\{[^}]*\}|.)|\\.)|[^\\]+")

_CLAUSE_LIMIT = 100  # bytes that are read on each side of a match
_CLAUSE_END = regex(rf"{CLAUSE_END}|[:,](?:\s|$)| and (?=fails|breaks)".encode())
# A negation right before the match, with only small words between them.
_DENIED = regex(
    rb"\b(?:no|not|nothing|never|without|nor|neither|(?:does|did|do|is|was|are|wo)nt|rather than|instead of)"
    rb"(?: (?:an?|any|the|is|hit|had|even|really|actually|hard"
    rb"|get|see|raise|throw|cause|be|errors? or|warnings? or))* ?$"
)
# A clause that says of its subject that it works, or that it has no part in the fault.
_CLEARED = regex(
    rb"(?<!not )(?<!nt )(?<!longer )\b(?:works?|worked|fine|ok|okay|succeeds?|unaffected|unrelated|irrelevant)\b"
    rb"|\b(?:not|no|nt)\b.{0,30}\b(?:involved|related|needed|affected)"
    rb"|\bnothing to do with|\b(?:just|only) an? (?:\w+ )?example"
)
_STILL_BLAMED = regex(rb"\b(?:fail|error|raise|crash|broke|break|wrong|slow|should|would|make|only works|used to)")


@dataclass
class CueTotal:
    """The cues of one target that matched. They add up as independent chances."""

    support: float = 0.0
    against: float = 0.0
    quotes: list[tuple[float, str]] = field(default_factory=list)
    is_users: bool = False  # whether a cue that the user wrote speaks for the target
    is_covered: bool = False  # whether the bundled cues cover this queue, so that their silence means something

    @property
    def value(self) -> float:
        return self.support * (1 - self.against)

    @property
    def strength(self) -> float:
        """What speaks for the target less what speaks against it, on a scale on which cues add up. A sure cue is 1."""
        return log10(1 - _SUREST * self.against) - log10(1 - _SUREST * self.support)

    @property
    def evidence(self) -> str:
        strongest = dict.fromkeys(quote for _, quote in sorted(self.quotes, key=lambda pair: -pair[0]))
        return "; ".join(list(strongest)[:2])

    def add(self, weight: float, quote: str) -> None:
        if weight < 0:
            self.against = 1 - (1 - self.against) * (1 + weight)
        else:
            self.support = 1 - (1 - self.support) * (1 - weight)
            self.quotes.append((weight, quote))

    def finding(self, factor: float = 1.0) -> Finding:
        return Finding(confidence=self.value * factor, evidence=self.evidence) if self.quotes else _NOT_FOUND


CueTotals = defaultdict[str, CueTotal]


@dataclass(frozen=True, eq=False)
class CompiledCue:
    """A cue with its patterns ready to run."""

    table: Table
    target: str  # the signal, label or repository that it speaks of
    cue: Cue
    pattern: Any
    needs: Any
    unless: Any
    is_users: bool  # false for a bundled cue

    @property
    def name(self) -> str:
        match = self.cue.match
        return self.cue.name or self.cue.note or (match if isinstance(match, str) else "|".join(match))

    def applies_to(self, issue_text: bytes) -> bool:
        is_missing_context = self.needs and not self.needs.search(issue_text)
        return not is_missing_context and not (self.unless and self.unless.search(issue_text))


class CueMatch(NamedTuple):
    source: CompiledCue
    weight: float
    quote: str


class Reading(NamedTuple):
    """What the cues say of one issue, by target."""

    signals: CueTotals
    labels: CueTotals
    repositories: CueTotals

    @classmethod
    def of(cls, matches: Iterable[CueMatch]) -> Self:
        reading = cls(defaultdict(CueTotal), defaultdict(CueTotal), defaultdict(CueTotal))
        for source, weight, quote in matches:
            total: CueTotal = getattr(reading, source.table)[source.target]
            total.add(weight, quote)
            total.is_users |= source.is_users and weight > 0
        return reading


class CueReader:
    """Holds the general cues and the configuration's own, compiled."""

    def __init__(self, config: Config) -> None:
        self._source = config.directory / PLAYBOOK_FILE
        sources = (*_general_cues(), config.playbook.evidence)
        project = config.playbook.project
        # `<package>` is the project's own name, so that another program's version is not taken for the project's.
        self._terms: dict[str, Pattern] = {"package": tuple(map(re2.escape, project.packages or [project.name]))}
        self._terms |= {name: term for evidence in sources for name, term in evidence.terms.items()}
        self._options = re2.Options()
        self._options.encoding = re2.Options.Encoding.LATIN1  # bytes: much smaller programs, and no invalid text
        self._options.log_errors = False
        self._options.never_capture = True
        self._filter = re2.Filter()
        self.cues: list[CompiledCue] = []
        self._by_place: dict[str, set[int]] = {place: set() for place in get_args(Place)}
        self._bundled = _bundled_label_cues(config)
        for evidence, table in product(sources, get_args(Table)):
            for target, cues in getattr(evidence, table).items():
                if table != "labels" or config.label(target):
                    for cue in cues:
                        self._add(table, config.canonical(target) if table == "labels" else target, cue)
        self._filter.Compile()
        bundled = (each for each in self.cues if each.table == "labels" and not each.is_users and each.cue.weight > 0)
        self._covered = {each.target for each in bundled}.intersection(config.playbook.queue_labels)

    def read(self, parts: Parts) -> Reading:
        reading = Reading.of(self.matches(parts))
        for queue in self._covered:
            reading.labels[queue].is_covered = True
        return reading

    def matches(self, parts: Parts) -> list[CueMatch]:
        """Each cue that fires, once, with its weight in the place where it counts most."""
        texts = _searchable_texts(parts)
        whole = b"\n".join(text for place, text in texts.items() if place not in ("form", "environment"))
        dilution = min(1.0, _SHORT_BODY / max(len(texts["prose"]) + len(texts["code"]), 1)) ** 0.5
        found: dict[CompiledCue, CueMatch] = {}
        for place, text in texts.items():
            for source in self._candidates(place, text):
                weight = source.cue.weight if place in source.cue.where else source.cue.body * dilution
                if source in found and abs(weight) <= abs(found[source].weight):
                    continue
                if (quote := _quote(source, text, is_prose=place in _PROSE)) is not None:
                    found[source] = CueMatch(source, weight, source.cue.note or quote)
        return [match for source, match in found.items() if source.applies_to(whole)]

    def _candidates(self, place: Place, text: bytes) -> list[CompiledCue]:
        """The cues for this place whose literal words are in the text. Only those need to be run."""
        possible = self._filter.Match(text, potential=True) if text else None
        return [self.cues[index] for index in sorted(self._by_place[place].intersection(possible or ()))]

    def _add(self, table: Table, target: str, cue: Cue) -> None:
        try:
            needs, unless = (
                re2.compile(_searchable_pattern(pattern, self._terms), self._options) if pattern else None
                for pattern in (cue.needs, cue.unless)
            )
            self._filter.Add(_searchable_pattern(cue.match, self._terms), self._options)
        except (re2.error, KeyError, RecursionError) as error:
            problem = f"there is no term {error}" if isinstance(error, KeyError) else "it is not valid RE2 syntax"
            raise ConfigError(
                f"{self._source}: evidence.{table}.{target}: in the cue {cue.match!r}, {problem}. Mend the pattern."
            ) from None
        for place in (*cue.where, *(_BODY if cue.body else ())):
            self._by_place[place].add(len(self.cues))
        is_users = table == "labels" and cue not in self._bundled
        self.cues.append(CompiledCue(table, target, cue, self._filter.re(len(self.cues)), needs, unless, is_users))


@cache
def _general_cues() -> list[Evidence]:
    return [load_file(path, Evidence) for path in sorted((BUNDLED / "cues").glob("*.toml"))]


def _bundled_label_cues(config: Config) -> set[Cue]:
    """The cues for labels that came with the bundled configuration, which the user has therefore not written."""
    if config.directory != bundled_directory():
        if config.playbook.extends is None:
            return set()
        config = load_config()
    return {cue for cues in config.playbook.evidence.labels.values() for cue in cues}


def _searchable_pattern(pattern: Pattern, terms: Mapping[str, Pattern]) -> bytes:
    """The pattern as RE2 gets it. An unknown term raises `KeyError`, and one that names itself `RecursionError`."""
    plain = _PATTERN_PIECE.sub(_plain_piece, _with_terms(pattern, terms).replace("\N{NO-BREAK SPACE}", " "))
    return rf"(?m)(?:^|\b|[^a-z0-9]){plain}".encode()


def _with_terms(pattern: Pattern, terms: Mapping[str, Pattern]) -> str:
    text = pattern if isinstance(pattern, str) else "|".join(pattern)

    def inserted(found: re.Match[str]) -> str:
        return _with_terms(terms[found[1]] if found[1] in terms else retired_term(found[1]), terms)

    return f"(?:{_TERM.sub(inserted, text)})"


def _plain_piece(piece: re.Match[str]) -> str:
    syntax, character_class = piece.groups()
    if character_class:
        return _ESCAPE_OR_TEXT.sub(lambda part: part[1] or part[0].lower(), character_class)
    return syntax or ("(?:)" if piece[0] in _QUOTES else piece[0].lower())


def _searchable_texts(parts: Parts) -> dict[Place, bytes]:
    texts: dict[Place, str] = {
        "title": parts.title,
        "form": parts.form,
        "prose": parts.prose,
        "errors": "\n".join(parts.errors),
        "frame": parts.frames[-1] if parts.frames else "",
        "code": parts.code,
        "output": parts.output,
        "environment": parts.environment[:_ENVIRONMENT_LIMIT],
    }
    return {place: _plain_text(text) for place, text in texts.items()}


def _plain_text(text: str) -> bytes:
    if len(text) > _PART_LIMIT:
        text = f"{text[: _PART_LIMIT * 2 // 3]}\n{text[-_PART_LIMIT // 3 :]}"
    for mark, plain in _TYPOGRAPHY.items():
        text = text.replace(mark, plain)
    return text.lower().encode(errors="replace")


def _quote(source: CompiledCue, text: bytes, *, is_prose: bool) -> str | None:
    """The words of the first match that the reporter means."""
    for found in islice(source.pattern.finditer(text), _MOST_MATCHES_TRIED):
        start, end = found.span()
        if not (is_prose and source.cue.weight > 0) or _is_meant(source, text, start, end):
            end = min(end, start + _LONGEST_QUOTE)
            words = text[start:end] + _WORD_END.split(text[end : end + 20], 1)[0]
            return " ".join(words.decode(errors="ignore").split()).strip(_LOOSE_ENDS)
    return None


def _is_meant(source: CompiledCue, text: bytes, start: int, end: int) -> bool:
    if source.table == "signals":
        return not (source.target in _DENIABLE and _is_denied(text, start))
    return not _is_cleared(text, start, end)


def _is_denied(text: bytes, start: int) -> bool:
    """Whether a negation comes right before this place."""
    return _DENIED.search(_clause_before(text, start)) is not None


def _is_cleared(text: bytes, start: int, end: int) -> bool:
    """Whether the clause around these words says that they are not at fault."""
    words = text[start:end]
    if _CLEARED.search(words):  # the cue itself is about what works
        return False
    clause = _clause_before(text, start) + words + _CLAUSE_END.split(text[end : end + _CLAUSE_LIMIT])[0]
    return _CLEARED.search(clause) is not None and _STILL_BLAMED.search(clause) is None


def _clause_before(text: bytes, start: int) -> bytes:
    return _CLAUSE_END.split(text[max(start - _CLAUSE_LIMIT, 0) : start])[-1]
