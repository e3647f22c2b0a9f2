"""Weighs the configuration's cues against an issue. RE2 keeps the time linear whatever the patterns and the text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal, get_args

import re2

from triage.assessment import Finding, Severity
from triage.config import Config
from triage.config.cues import Cue, Evidence, Pattern, Place
from triage.config.folder import BUNDLED, PLAYBOOK_FILE, load_file
from triage.errors import ConfigError
from triage.read.parts import Parts

Table = Literal["signals", "labels", "repositories"]

_PART_LIMIT = 6000  # of a longer part, the beginning and the end are read
_PROSE, _BODY = ("title", "prose"), ("prose", "errors", "frame", "code")
_SHORT_BODY = 700  # characters; in a longer body a mention is more often in passing
_CLAUSE_LIMIT = 100
_MOST_MATCHES_TRIED = 8
_LOOSE_ENDS = " .,:;([=/_-#>"
_WORD_END = re.compile(rb"\W")
_TERM = re.compile(r"(?<!\?P)<([a-z_]+)>")
_TYPOGRAPHY = str.maketrans({"'": None, '"': None, "’": None, "`": None, "\t": " ", "\xa0": " ", "\0": " "})
_CLAUSE_END = re.compile(rb"[.!?;,:](?:\s|$)|\n| (?:but|while|whereas|however|although|though|and (?=fails|breaks))")
_DENIABLE = frozenset({"bug", "feature", "from_fuzzer", *Severity})
_DENIED = re.compile(
    rb"\b(?:no|not|nothing|never|without|nor|neither|(?:does|did|do|is|was|are|wo)nt|rather than|instead of)"
    rb"(?: (?:an?|any|the|is|hit|had|even|really|actually|hard"
    rb"|get|see|raise|throw|cause|be|errors? or|warnings? or))* ?$"
)
_CLEARED = re.compile(
    rb"(?<!not )(?<!nt )(?<!longer )\b(?:works?|worked|fine|ok|okay|succeeds?|unaffected|unrelated|irrelevant)\b"
    rb"|\b(?:not|no|nt)\b.{0,30}\b(?:involved|related|needed|affected)"
    rb"|\bnothing to do with|\b(?:just|only) an? (?:\w+ )?example"
)
_STILL_BLAMED = re.compile(rb"\b(?:fail|error|raise|crash|broke|break|wrong|slow|should|would|make|only works|used to)")


@dataclass
class Weight:
    """The cues of one target that matched. They add up as independent chances."""

    support: float = 0.0
    against: float = 0.0
    quotes: list[tuple[float, str]] = field(default_factory=list)

    @property
    def value(self) -> float:
        return self.support * (1 - self.against)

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
        return Finding(confidence=self.value * factor, evidence=self.evidence)


Weights = defaultdict[str, Weight]


@dataclass(frozen=True)
class Reading:
    signals: Weights
    labels: Weights
    repositories: Weights


@dataclass(frozen=True)
class _Rule:
    table: Table
    target: str
    cue: Cue
    pattern: Any
    needs: Any
    unless: Any


class EvidenceReader:
    def __init__(self, config: Config) -> None:
        self._source = config.directory / PLAYBOOK_FILE
        general = [load_file(path, Evidence) for path in sorted((BUNDLED / "cues").glob("*.toml"))]
        sources = (*general, config.playbook.evidence)
        self._terms = {name: term for evidence in sources for name, term in evidence.terms.items()}
        self._options = re2.Options()
        self._options.encoding = re2.Options.Encoding.LATIN1  # bytes: much smaller programs, and no invalid text
        self._options.log_errors = False
        self._options.never_capture = True
        self._filter = re2.Filter()
        self._rules: list[_Rule] = []
        self._by_place: dict[str, set[int]] = {place: set() for place in get_args(Place)}
        for evidence in sources:
            for table, target, cue in _cues(evidence):
                if table != "labels" or config.label(target):
                    self._add(table, config.canonical(target) if table == "labels" else target, cue)
        self._filter.Compile()

    def read(self, parts: Parts) -> Reading:
        texts = _texts(parts)
        whole = b"\n".join(text for place, text in texts.items() if place not in ("form", "environment"))
        reading = Reading(defaultdict(Weight), defaultdict(Weight), defaultdict(Weight))
        dilution = min(1.0, _SHORT_BODY / max(len(texts["prose"]) + len(texts["code"]), 1)) ** 0.5
        settled: set[int] = set()
        for place, text in texts.items():
            # The filter names the patterns whose literal words are in the text; only those for this place are run.
            candidates = (
                self._by_place[place].intersection(self._filter.Match(text, potential=True) or ()) if text else ()
            )
            for index in sorted(candidates):
                rule = self._rules[index]
                if index in settled or (quote := _quote(rule, text, is_prose=place in _PROSE)) is None:
                    continue
                settled.add(index)
                if (not rule.needs or rule.needs.search(whole)) and not (rule.unless and rule.unless.search(whole)):
                    weight = rule.cue.weight if place in rule.cue.where else rule.cue.body * dilution
                    getattr(reading, rule.table)[rule.target].add(weight, rule.cue.note or quote)
        return reading

    def _add(self, table: Table, target: str, cue: Cue) -> None:
        try:
            needs, unless = (
                re2.compile(self._pattern(p), self._options) if p else None for p in (cue.needs, cue.unless)
            )
            self._filter.Add(self._pattern(cue.match), self._options)
        except (re2.error, KeyError, RecursionError) as error:
            problem = f"there is no term {error}" if isinstance(error, KeyError) else "it is not valid RE2 syntax"
            raise ConfigError(
                f"{self._source}: evidence.{table}.{target}: in the cue {cue.match!r}, {problem}. Mend the pattern."
            ) from None
        for place in (*cue.where, *(_BODY if cue.body else ())):
            self._by_place[place].add(len(self._rules))
        self._rules.append(_Rule(table, target, cue, self._filter.re(len(self._rules)), needs, unless))

    def _pattern(self, pattern: Pattern) -> bytes:
        return rf"(?m)(?:^|\b|[^a-z0-9]){self._expanded(pattern)}".encode()

    def _expanded(self, pattern: Pattern) -> str:
        text = pattern if isinstance(pattern, str) else "|".join(pattern)
        return f"(?:{_TERM.sub(lambda term: self._expanded(self._terms[term[1]]), text)})"


def _cues(evidence: Evidence) -> Iterator[tuple[Table, str, Cue]]:
    tables: tuple[Table, ...] = ("signals", "labels", "repositories")
    for table in tables:
        for target, cues in getattr(evidence, table).items():
            yield from ((table, target, cue) for cue in cues)


def _texts(parts: Parts) -> dict[Place, bytes]:
    texts: dict[Place, str] = {
        "title": parts.title,
        "form": parts.form,
        "prose": parts.prose,
        "errors": "\n".join(parts.errors),
        "frame": parts.frames[-1] if parts.frames else "",
        "code": parts.code,
        "output": parts.output,
        "environment": parts.environment[:600],
    }
    return {place: _normalised(text) for place, text in texts.items()}


def _normalised(text: str) -> bytes:
    if len(text) > _PART_LIMIT:
        text = f"{text[: _PART_LIMIT * 2 // 3]}\n{text[-_PART_LIMIT // 3 :]}"
    return text.lower().translate(_TYPOGRAPHY).replace("**", "").encode(errors="replace")


def _quote(rule: _Rule, text: bytes, *, is_prose: bool) -> str | None:
    """The first match that is meant: "no crash" reports none, and "fine on Windows" does not blame Windows."""
    for found in islice(rule.pattern.finditer(text), _MOST_MATCHES_TRIED):
        start, end = found.span()
        if not (is_prose and rule.cue.weight > 0) or _is_meant(rule, text, start, end):
            words = text[start : min(end, start + 80)] + _WORD_END.split(text[end : end + 20], 1)[0]
            return " ".join(words.decode(errors="ignore").split()).strip(_LOOSE_ENDS)
    return None


def _is_meant(rule: _Rule, text: bytes, start: int, end: int) -> bool:
    lead = _CLAUSE_END.split(text[max(start - _CLAUSE_LIMIT, 0) : start])[-1]
    if rule.table == "signals":
        return rule.target not in _DENIABLE or _DENIED.search(lead) is None
    words = text[start:end]
    if _CLEARED.search(words):  # the cue itself is about what works
        return True
    clause = lead + words + _CLAUSE_END.split(text[end : end + _CLAUSE_LIMIT])[0]
    return _CLEARED.search(clause) is None or _STILL_BLAMED.search(clause) is not None
