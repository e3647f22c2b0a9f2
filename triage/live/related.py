"""Related issues from GitHub's search, for a repository with no index."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from triage.github.errors import GitHubError
from triage.github.repository import Repository
from triage.issue import Related
from triage.pipeline import Pipeline
from triage.read.facts import Facts

_WORD = re.compile(r"[^\W\d]\w{2,59}(?:\.\w{1,60}){0,4}")  # none can hold a qualifier or a quotation mark
_COMMON = re.compile(
    "and|are|bug|but|can|cannot|does|doesn|error|fail(ed|ing|s)?|feature|for|from|has|how|issue|not|request|should|"
    "that|the|this|unexpected|use|using|when|while|why|with(out)?|work(ing|s)?"
)
_MOST_TERMS, _MOST_RELATED, _LONGEST_TERM = 3, 5, 80  # GitHub takes 256 characters of terms


def search_related(repository: Repository, warn: Callable[[str], None], facts: Facts) -> list[Related]:
    """One request. Search wants every term, so it gets only the title's most telling ones."""
    issue = facts.issue
    words = dict.fromkeys(word.lower() for word in _WORD.findall(issue.title) if len(word) <= _LONGEST_TERM)
    telling = sorted(
        (word for word in words if not _COMMON.fullmatch(word)), key=lambda word: (word.isalpha(), -len(word))
    )
    if not telling:
        return []
    query = f"repo:{repository.name} is:issue {' '.join(telling[:_MOST_TERMS])}"
    try:
        items = repository.client.get_once("/search/issues", q=query, per_page=4 * _MOST_RELATED)["items"]
    except GitHubError as error:
        warn(f"The search for related issues failed, so there are none. {error}")
        return []
    older = [item for item in items if item["number"] < issue.number]
    return [
        Related(item["number"], title=item["title"], labels=tuple(label["name"] for label in item["labels"]))
        for item in older[:_MOST_RELATED]
    ]


def with_live_candidates(
    pipeline: Pipeline, repository: Repository, warn: Callable[[str], None], *, single: bool
) -> Pipeline:
    """The pipeline, with the issues that only GitHub knows of among its candidates."""
    if pipeline.find_related or not (single and pipeline.config.playbook.related.search):
        return pipeline
    return replace(pipeline, find_related=partial(search_related, repository, warn))
