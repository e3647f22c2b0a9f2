"""Turns an answer into an assessment. A claim that would reach the reporter must quote the issue's own words."""

import re
import unicodedata
from dataclasses import replace
from typing import Any, TypeVar

from triage.assessment import Assessment, Choice, Finding, Kind, Severity
from triage.classify.llm.answer import GENERAL_QUEUE, LACKING, Claim, ModelAnswer
from triage.classify.llm.prompt import area_prefix, findings
from triage.config import Config, templates
from triage.config.playbook import Project
from triage.read.facts import Facts
from triage.read.markdown import IMAGE, LINK

AnyFinding = TypeVar("AnyFinding", bound=Finding)

_WORD = re.compile(r"[^\W_]+")
_LEAST_WORDS = 3  # different words in a quotation that means something
_LEAST_LETTERS = 12  # letters in those words together
_LEAST_UNSPACED = 6  # characters, in a script that is written without spaces
UNQUOTED = "the language model's judgement"
_NO_QUOTATION = "the language model quotes nothing in the issue that shows this"
_REPOSITORY = re.compile(r"\w[\w-]{0,38}/[\w.-]{1,100}", re.ASCII)
_ABOUT_NUMBERS = re.compile(
    r"\b(nans?|infs?|infinit\w+|ulps?|eps\w*|[ar]tol|round\w*|digits?)\b|(over|under)flow|precis|accura|toleran|numeric"
    r"|finfo|(sub|de)normal|(float|fp|bf|tf)(8|16|32|64)|floating|allclose|\de[-+]?\d",
    re.I,
)
_LONGEST_NAME = 100  # characters of a label that the model names
_LONGEST_QUOTATION = 300  # characters shown as evidence


def ground(answer: ModelAnswer, local: Assessment, facts: Facts, config: Config) -> Assessment:
    """The local assessment, with the model's checked claims in place of all that the model was asked about."""
    return local.model_copy(update=_Grounding(answer, facts, config).fields())


def doubted(finding: AnyFinding, threshold: float, why: str) -> AnyFinding:
    """The finding, just short of the confidence at which it is acted on."""
    if finding.confidence < threshold:
        return finding
    evidence = f"{finding.evidence} (doubted: {why})"
    return finding.model_copy(update={"confidence": max(round(threshold - 0.01, 4), 0.0), "evidence": evidence})


def is_blocked(label: Choice[str], config: Config) -> bool:
    """Whether the label is unknown or forbidden. Such a label is always passed on, so that rule A3 sees it."""
    return config.label(label.value) is None or config.is_forbidden(label.value)


class _Grounding:
    def __init__(self, answer: ModelAnswer, facts: Facts, config: Config) -> None:
        self._answer, self._facts, self._config = answer, facts, config
        self._certainty, self._quotes = config.playbook.certainty, Quotes(facts)

    def fields(self) -> dict[str, Any]:
        answer = self._answer
        found = {claim.value.lower(): claim for claim in sorted(answer.findings, key=lambda claim: claim.confidence)}
        asked = findings(self._config)
        return {
            "classifier": "llm",
            "kind": self._kind(),
            "queue": self._queue(),
            "sub_queue": self._label(answer.sub_queue) if answer.sub_queue else None,
            "labels": self._labels(),
            "severity": {
                name: Finding(**self._support(found[name])) for name in Severity if name in found and name in asked
            },
            "transfer": self._transfer(),
            "lacks_reproduction": self._lacks_reproduction(),
        } | {
            name: self._finding(name, found[name]) if name in found else Finding()
            for name in asked
            if name not in tuple(Severity)
        }

    def _support(self, claim: Claim) -> dict[str, Any]:
        """The claim's confidence and evidence. A quotation that the model made up is never shown."""
        evidence = " ".join(claim.quote.split())[:_LONGEST_QUOTATION] if self._quotes.occurs(claim.quote) else UNQUOTED
        return {"confidence": claim.probability, "evidence": evidence}

    def _kind(self) -> Choice[Kind]:
        claim, certainty, facts = self._answer.kind, self._certainty, self._facts
        kind = Choice[Kind](value=Kind(claim.value.lower()), **self._support(claim))
        if kind.value is Kind.QUESTION and not self._quotes.was_said(claim.quote):
            return doubted(kind, certainty.close, _NO_QUOTATION)
        if kind.value is Kind.QUESTION and (facts.tests or self._reports_harm()):
            return doubted(kind, certainty.close, "the issue also reports a defect")
        if kind.value is Kind.FEATURE and facts.downloads and not self._quotes.was_said(claim.quote):
            return doubted(kind, certainty.request, _NO_QUOTATION)  # a clear request would keep its links
        if kind.value is Kind.UNCLEAR and (facts.tests or facts.parts.errors or facts.parts.code):
            return doubted(kind, certainty.request, "the issue shows what fails")
        return kind

    def _reports_harm(self) -> bool:
        held = (claim for claim in self._answer.findings if claim.probability >= self._certainty.finding)
        return any(claim.value.lower() in tuple(Severity) for claim in held)

    def _queue(self) -> Choice[str | None]:
        claim = self._answer.queue
        if not self._config.playbook.queue_labels:
            return Choice[str | None](value=None, confidence=1.0)
        if claim is None:
            return Choice[str | None](value=None, evidence="the language model named no queue")
        name = None if claim.value.lower() == GENERAL_QUEUE else self._name(claim)
        return Choice[str | None](value=name, **self._support(claim))

    def _name(self, claim: Claim) -> str:
        """The label as the repository spells it. An area may come without its prefix, as the prompt lists it."""
        config = self._config
        name = config.canonical(claim.value[:_LONGEST_NAME])
        area = None if config.label(name) or config.is_forbidden(name) else config.label(area_prefix(config) + name)
        return area.name if area else name

    def _label(self, claim: Claim) -> Choice[str]:
        return Choice[str](value=self._name(claim), **self._support(claim))

    def _labels(self) -> tuple[Choice[str], ...]:
        best: dict[str, Choice[str]] = {}
        for claim in sorted(self._answer.labels, key=lambda claim: -claim.confidence):
            best.setdefault(self._name(claim), self._label(claim))
        return tuple(best.values())

    def _transfer(self) -> Choice[str] | None:
        claim, playbook = self._answer.transfer, self._config.playbook
        if claim is None or not _REPOSITORY.fullmatch(claim.value):
            return None
        name = claim.value.partition("/")[2].casefold()
        if name in (playbook.project.name.casefold(), *playbook.project.packages):
            return None  # it names this repository
        home = Choice[str](value=claim.value, **self._support(claim))
        if not self._quotes.supports(claim.quote):
            return doubted(home, self._certainty.transfer, _NO_QUOTATION)
        if not names_repository(self._quotes.text, claim.value, playbook.project):
            return doubted(home, self._certainty.transfer, "the issue never names that repository")
        return home

    def _lacks_reproduction(self) -> Finding:
        claim = self._answer.reproduction
        if claim is None or claim.value.lower() != LACKING or self._answer.kind.value.lower() == Kind.FEATURE:
            return Finding()
        finding = Finding(**self._support(claim))
        # Nobody is asked twice: after a first request this finding only calls a person.
        if templates.REPRODUCTION in self._facts.issue.history.templates_sent or self._quotes.supports(claim.quote):
            return finding
        return doubted(finding, self._certainty.request, _NO_QUOTATION)

    def _finding(self, name: str, claim: Claim) -> Finding:
        finding, parts = Finding(**self._support(claim)), self._facts.parts
        if name == "expected_numerics":
            is_shown = self._quotes.supports(claim.quote)
            return finding if is_shown else doubted(finding, self._certainty.close, _NO_QUOTATION)
        if not self._quotes.occurs(claim.quote):
            return doubted(finding, self._certainty.finding, _NO_QUOTATION)
        if name == "edge_case" and not _ABOUT_NUMBERS.search(f"{parts.title}\n{parts.prose}\n{claim.quote}"):
            return doubted(finding, self._certainty.finding, "the issue does not speak of floating point")
        return finding


class Quotes:
    """Checks quotations against an issue. Letter case, punctuation and markup may differ, but not the words.

    A form's headings and unticked boxes and the environment dump are in every issue, so they prove nothing. Others'
    comments do not count either, or a stranger could supply the words that close someone else's report.
    """

    def __init__(self, facts: Facts) -> None:
        issue = facts.issue
        own = tuple(comment for comment in issue.comments if comment.author == issue.author)
        parts = facts.parts if own == issue.comments else Facts(replace(issue, comments=own), facts.playbook).parts
        self._said = [_words(parts.title), _words(parts.prose)]
        self._shown = [*self._said, _words(parts.code), _words(parts.output)]
        self.text = " ".join(self._shown)

    def occurs(self, quote: str) -> bool:
        return _is_in(quote, self._shown)

    def supports(self, quote: str) -> bool:
        """Whether the quotation occurs, and is long enough to mean something or is all that there is to quote."""
        is_all_there_is = _words(quote) in self._shown and not any(map(_is_substantial, self._shown))
        return (is_all_there_is or _is_substantial(quote)) and _is_in(quote, self._shown)

    def was_said(self, quote: str) -> bool:
        """Whether it is long enough, and in the title or the prose: a line of code or of a log asks for nothing."""
        return _is_substantial(quote) and _is_in(quote, self._said)


def names_repository(text: str, repository: str, project: Project) -> bool:
    """Whether the text holds the repository's name, alone or joined to the name of one of the project's packages."""
    prefixes = "|".join(map(re.escape, project.packages))
    name = _words(repository.partition("/")[2])
    return re.search(rf"\b({prefixes})?{re.escape(name)}\b", _words(text)) is not None


def _words(text: str) -> str:
    text = text.replace(LINK, " ").replace(IMAGE, " ")  # the prompt's placeholders are not the reporter's words
    return " ".join(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def _is_in(quote: str, texts: list[str]) -> bool:
    words = _words(quote)
    return bool(words) and any(words in text for text in texts)


def _is_substantial(quote: str) -> bool:
    words = _words(quote).split()
    unspaced = sum(unicodedata.east_asian_width(letter) == "W" for word in words for letter in word)
    return unspaced >= _LEAST_UNSPACED or (len(set(words)) >= _LEAST_WORDS and sum(map(len, words)) >= _LEAST_LETTERS)
