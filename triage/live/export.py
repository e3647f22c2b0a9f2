"""A repository's issues and labels as JSON Lines, for `init`, `learn` and `evaluate`."""

import gzip
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError

from triage.config import Config
from triage.config.labels import Label
from triage.errors import InputError, describe_invalid, refuse_newer_format
from triage.files import open_text, write_atomically
from triage.github import queries
from triage.github.errors import OutOfBudget
from triage.github.labelling import Labelling
from triage.github.repository import Repository
from triage.github.thread import thread_from_graphql
from triage.read.issues import read_records
from triage.read.parts import without_subscribers

FORMAT_VERSION = 1
_SPARE = 0.2  # of the hourly requests, left to the runs for new issues
_SAVE_EVERY = timedelta(seconds=30)
_BOT_COMMAND = re.compile(
    r"^[ \t]*(?:/(?:remove-)?"
    r"(?:area|assign|cc|committee|component|kind|labels?|lifecycle|milestone|priority|sig|triage|wg)"
    r"|@[\w-]{0,39}bot(?:\[bot\])?:?[ \t]+(?:modify[ \t]+|add[ \t]+)?(?:labels?:?|claim|prioritize|ping))"
    r"(?=\s|\Z)[^\n]*\n?",
    re.IGNORECASE | re.MULTILINE,
)


class _Row(BaseModel):
    model_config = ConfigDict(extra="allow")  # what a user has added to a row stays until the issue changes

    format_version: int
    repository: str
    number: int
    updated_at: AwareDatetime


@dataclass(frozen=True)
class ExportReport:
    path: Path
    issues: int  # in the file
    changed: int  # added or brought up to date by this run
    requests: int
    stopped: str | None = None  # why it is incomplete; the same call goes on from there


def repository_labels(repository: Repository) -> list[Label]:
    """The labels that can be applied, with their descriptions."""
    usable = (label for label in repository.labels.values() if not label.archived and label.name.strip())
    return [Label(name=label.name, description=label.description) for label in usable]


def export_issues(
    repository: Repository, config: Config, out: Path, progress: Callable[[int, int], None] | None = None
) -> ExportReport:
    """Issues come in the order of their last change, so the file itself says where to go on.

    `progress` gets the number fetched so far and the number to fetch.
    """
    rows = _existing_rows(out, repository)
    since = max((row.updated_at for row in rows.values()), default=None)
    budget, clock = repository.client.budget, repository.clock
    fetched, changed, stopped, saved_at = 0, 0, None, clock.now()
    try:
        with budget.bounded(_SPARE):
            for page in repository.issue_pages(queries.CHANGED_ISSUES, since=since.isoformat() if since else None):
                for row in (_row(node, repository, config) for node in page["nodes"]):
                    changed += rows.get(row.number) != row
                    rows[row.number] = row
                fetched += len(page["nodes"])
                if progress:
                    progress(fetched, max(page["totalCount"], fetched))
                if clock.now() - saved_at >= _SAVE_EVERY:
                    _save(out, rows)
                    saved_at = clock.now()
                if page["pageInfo"]["hasNextPage"]:
                    budget.check()
    except OutOfBudget as stop:
        stopped = str(stop)
    finally:
        if changed:
            _save(out, rows)
    if not out.exists():
        _save(out, rows)
    return ExportReport(out, len(rows), changed, repository.requests, stopped)


def without_giveaways(body: str) -> str:
    """Without the text that names an issue's labels: subscribers that a bot appended, and commands to bots."""
    return _BOT_COMMAND.sub("", without_subscribers(body))


def _row(node: dict[str, Any], repository: Repository, config: Config) -> _Row:
    thread = thread_from_graphql(node)
    issue, labelling = thread.issue, Labelling(thread.timeline, config)
    spelling = {
        item["label"]["name"].casefold(): item["label"]["name"] for item in node["timelineItems"]["nodes"] if item
    }
    return _Row.model_validate(
        {
            "format_version": FORMAT_VERSION,
            "repository": repository.name,
            "number": issue.number,
            "updated_at": thread.updated_at,
            "created_at": node["createdAt"],
            "state": "closed" if issue.closed else "open",
            "title": issue.title,
            "body": without_giveaways(issue.body),
            "labels": [name for name in issue.labels if name.casefold() not in labelling.added_by_us],
            "bot_labels": [name for name in issue.labels if name.casefold() in labelling.added_by_us],
            "removed_labels": sorted(spelling[name] for name in labelling.removed if not issue.has_label(name)),
        }
    )


def _existing_rows(out: Path, repository: Repository) -> dict[int, _Row]:
    if not out.exists() or _is_blank(out):
        return {}
    rows, cure = {}, "Choose another file to export to."
    for place, record in read_records(out):
        refuse_newer_format(record, place, FORMAT_VERSION)
        try:
            row = _Row.model_validate(record)
        except ValidationError as error:
            raise InputError(f"{place} is not from an export ({describe_invalid(error)}). {cure}") from None
        if not repository.is_named(row.repository):
            raise InputError(f"{place} is from {row.repository}, not {repository.name}. {cure}")
        rows[row.number] = row
    return rows


def _is_blank(path: Path) -> bool:
    with open_text(path) as stream:
        return not any(line.strip() for line in stream)


def _save(out: Path, rows: dict[int, _Row]) -> None:
    content = "".join(f"{json.dumps(rows[number].model_dump(mode='json'))}\n" for number in sorted(rows)).encode()
    write_atomically(out, gzip.compress(content, compresslevel=6, mtime=0) if out.suffix.lower() == ".gz" else content)
