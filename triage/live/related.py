"""Related issues in a live run: finds those that the index lacks, and checks that the indexed ones still stand."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from triage.config.playbook import Playbook
from triage.decide.duplicates import likely
from triage.github.client import PAGE_SIZE
from triage.github.errors import GitHubError
from triage.github.lookups import Lookups
from triage.github.queries import CANDIDATES
from triage.github.repository import Repository
from triage.issue import Issue, Related
from triage.live.selection import RunReport
from triage.model.duplicates import Finder
from triage.model.features import EVERYDAY_WORDS
from triage.pipeline import Pipeline, Verdict
from triage.read.facts import Facts
from triage.read.issues import parse_issue
from triage.read.references import cited_issues
from triage.support.errors import Warn
from triage.support.patterns import regex

_NEWEST_BESIDE_SEARCH = 25  # without an index this many are read too, since search lags and misses other wordings
_MOST_PAGES = 5  # a sweep reads at most this many pages of the issues that are newer than the index
_SEARCH_TERMS = 3  # the search wants every term, so it gets only the title's most telling ones
_LONGEST_TERM = 60  # GitHub takes 256 characters of terms
_WORD = regex(r"[^\W\d]\w{2,59}(?:\.\w{1,60}){0,4}")  # none can hold a qualifier or a quotation mark
_SAYS_NOTHING = regex("bug|cannot|doesn|error|fail(ed|ing|s)?|feature|unexpected|while|why|without|work(ing|s)?")


def with_live_candidates(pipeline: Pipeline, repository: Repository, warn: Warn, *, single: bool) -> Pipeline:
    """Return the pipeline with GitHub's issues among its candidates. A `single` issue costs one request."""
    playbook, finder = pipeline.config.playbook, pipeline.find_related or Finder(None)
    if not isinstance(finder, Finder) or not (finder.index or playbook.related.search):
        return pipeline
    return replace(pipeline, find_related=LiveFinder(finder, repository, playbook, warn, single))


def stale_related(related: Iterable[Related]) -> list[int]:
    """The numbers of the related issues that come from the index, and that GitHub has not shown in this run."""
    return sorted({other.number for other in related if not other.is_current})


def as_they_are_now(related: Iterable[Related], current: Mapping[int, Issue | None]) -> tuple[Related, ...]:
    """Only those related issues that GitHub has shown in this run, under their present titles.

    The index may hold one that has since been deleted or renamed, perhaps for what its title disclosed.
    """
    found = []
    for other in related:
        if other.is_current:
            found.append(other)
        elif now := current.get(other.number):
            shown = replace(other, title=now.title, labels=now.labels, closed=now.closed, body=now.body)
            found.append(replace(shown, close_reason=now.close_reason, is_pinned=now.is_pinned, is_current=True))
    return tuple(found)


def with_originals(related: Iterable[Related], facts: Facts, lookups: Lookups) -> tuple[Related, ...]:
    """The related issues as they are now. A likely one that is closed as a duplicate gives way to its original."""
    issue, current = facts.issue, as_they_are_now(related, lookups.other_issues)
    repeats = [other.number for other in likely(current, facts.playbook.related) if other.close_reason == "duplicate"]
    lookups.look_up(originals=repeats)
    originals = {number: lookups.originals[number][-1] for number in repeats if lookups.originals[number]}
    lookups.look_up(issues=originals.values())
    found: dict[int, Related] = {}
    for other in current:
        number = originals.get(other.number, other.number)
        if number != other.number:
            is_named = number in cited_issues(issue.body, lookups.repository.name)
            original = replace(other, number=number, times_cited=0, is_named=is_named, is_current=False)
            found[number] = original
        else:
            found.setdefault(number, other)
    found.pop(issue.number, None)
    return as_they_are_now(found.values(), lookups.other_issues)


def with_current_related(verdict: Verdict, current: Mapping[int, Issue | None]) -> Verdict:
    """The verdict with its related issues as they are now, in its plan too.

    Maintainers cite a pinned notice from issues of every kind, so it stays only if it is likely the original.
    """
    shown = as_they_are_now(verdict.related, current)
    related = tuple(other for other in shown if not other.is_pinned or other.number in verdict.plan.duplicates)
    numbers = tuple(other.number for other in related)
    duplicates = tuple(number for number in verdict.plan.duplicates if number in (*numbers, verdict.plan.original))
    return replace(
        verdict, related=related, plan=verdict.plan.model_copy(update={"related": numbers, "duplicates": duplicates})
    )


@contextmanager
def leaving_out_related_on_failure(warn: Warn) -> Iterator[None]:
    """Turn a failed look-up into a warning. An issue that was not looked up is then simply not shown."""
    try:
        yield
    except GitHubError as error:
        warn(f"Related issues are left out, since they could not be looked up. {error}")


def refresh_related(report: RunReport, lookups: Lookups) -> None:
    """Bring the related issues of every result up to date, with one look-up at the end of the run."""
    with leaving_out_related_on_failure(report.warn):
        lookups.look_up(issues=stale_related(other for each in report.results for other in each.verdict.related))
    current = lookups.other_issues
    report.results = [replace(each, verdict=with_current_related(each.verdict, current)) for each in report.results]


@dataclass
class LiveFinder:
    """A finder that reads GitHub once, when it is first asked. If that fails, it warns and goes on without."""

    finder: Finder
    repository: Repository
    playbook: Playbook
    warn: Warn
    single: bool
    has_read: bool = False

    def __call__(self, facts: Facts) -> tuple[Related, ...]:
        if not self.has_read:
            self.has_read = True
            try:
                for other in self._read(facts.issue):
                    self.finder.add(Facts(other, self.playbook))
            except GitHubError as error:
                self.warn(f"The search for related issues among the newest failed, so some may be missed. {error}")
        return self.finder(facts)

    def _read(self, issue: Issue) -> Iterator[Issue]:
        index, (owner, name) = self.finder.index, self.repository.name.split("/")
        since = index.complete_until if index else None
        search = self._search(issue) if self.single else ""
        size = _NEWEST_BESIDE_SEARCH if self.single and not index else PAGE_SIZE
        variables: dict[str, Any] = {"owner": owner, "name": name, "size": size, "since": since and since.isoformat()}
        variables |= {"after": None, "withChanged": bool(index), "withSearch": bool(search), "search": search}
        seen: set[int] = set()
        for _ in range(_MOST_PAGES if since and not self.single else 1):
            answer = self.repository.client.query_once(CANDIDATES, **variables)
            opened = answer["repository"]["opened"]
            for source in (opened, answer["repository"].get("changed"), answer.get("search")):
                for node in source["nodes"] if source else ():
                    if node and node["number"] not in seen:
                        seen.add(node["number"])
                        yield parse_issue(self.repository.without_foreign_original(node), "GitHub's answer")
            if not opened["pageInfo"]["hasNextPage"]:
                return
            variables |= {"after": opened["pageInfo"]["endCursor"], "withChanged": False}

    def _search(self, issue: Issue) -> str:
        """Write the search query. It is empty when the index and one page of new issues leave no gap."""
        index, terms = self.finder.index, _telling_words(issue.title)
        if not (terms and self.playbook.related.search) or (
            index and issue.number - int(index.numbers[-1]) <= PAGE_SIZE
        ):
            return ""
        gap = [f"created:>={index.complete_until:%Y-%m-%d}"] if index and index.complete_until else []
        return " ".join([f"repo:{self.repository.name}", "is:issue", *gap, *terms])


def _telling_words(title: str) -> list[str]:
    """Choose the title's words to search for: identifiers first, then the longest words."""
    words = dict.fromkeys(word.lower() for word in _WORD.findall(title) if len(word) <= _LONGEST_TERM)
    telling = (word for word in words if word not in EVERYDAY_WORDS and not _SAYS_NOTHING.fullmatch(word))
    return sorted(telling, key=lambda word: (word.isalpha(), -len(word)))[:_SEARCH_TERMS]
