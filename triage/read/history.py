"""A repository's history, from `triage export` or any file of labelled issues."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError

from triage.config import Config
from triage.config.labels import Label
from triage.issue import Fate, Issue
from triage.read.issues import LabelNames, parse_issue
from triage.read.parts import without_subscribers
from triage.read.records import read_records
from triage.support.errors import ConfigError, InputError, describe_invalid, refuse_newer_format
from triage.support.names import Names

FORMAT_VERSION = 4


@dataclass(frozen=True)
class Export:
    """A history, with what its rows tell about the repository."""

    issues: list[Issue]
    labels: list[Label]
    repository: str  # OWNER/REPO, or empty


class _Row(BaseModel, defer_build=True):
    """What a row of an export tells beside the issue itself."""

    bot_labels: LabelNames = ()
    automated_labels: LabelNames = ()
    removed_labels: LabelNames = ()
    lapsed: bool | None = None
    label_fates: Annotated[dict[str, Fate], BeforeValidator(lambda fates: fates or {})] = {}


def read_history(files: Iterable[Path]) -> list[Issue]:
    """The issues in the files, in their order, without pull requests and the queue.

    `labels` holds only what people applied, and `opening_labels` what the issue arrived with. The bot's own guesses,
    other bots' labels and what a person took off are in its `history`. A row that repeats an earlier one's number
    and creation time (or, with no time, its title) replaces it, so that overlapping exports count once.
    """
    return read_export(files).issues


def require_own_history(issues: Sequence[Issue], config: Config) -> None:
    """Refuse another project's history under the bundled configuration. It knows none of their areas."""
    names = {name for issue in issues for name in issue.labels}
    is_known = any(config.label(name) and (config.is_area(name) or config.queue_of(name)) for name in names)
    if config.playbook.model.bundled and names and not is_known:
        raise ConfigError(
            f"These issues have none of the areas of the configuration for {config.playbook.project.name}. "
            "Make a configuration for them with `triage init`, and name its folder."
        )


def read_export(files: Iterable[Path]) -> Export:
    issues: dict[object, Issue] = {}
    names: dict[str, str] = {}
    descriptions: dict[str, str] = {}
    repository = ""
    for path in files:
        for position, (place, record) in enumerate(read_records(path, may_be_empty=True), start=1):
            row = _parse_row(record, place)
            issue = _with_history(parse_issue(record, place, default_number=position), row)
            if issue.is_pull_request or issue.looks_like_the_queue:
                continue
            issues[issue.number, issue.created_at or issue.title] = issue
            spellings = (*row.automated_labels, *row.removed_labels, *issue.opening_labels, *issue.labels)
            names |= {name.casefold(): name for name in spellings if name}
            names |= {key: key for key in issue.history.label_fates.keys() - names.keys() - issue.history.our_labels}
            descriptions |= _descriptions(record.get("labels"))
            if isinstance(record.get("repository"), str):
                repository = record["repository"]
    labels = [Label(name=name, description=descriptions.get(key, "")) for key, name in names.items()]
    return Export(list(issues.values()), labels, repository)


def oldest_first(issues: Iterable[Issue]) -> list[Issue]:
    """Sort by number, which grows with time. Not every history has dates."""
    return sorted(issues, key=lambda issue: (issue.number, issue.title))


def as_arrived(issue: Issue) -> Issue:
    """The issue as it arrived: open, with its opening title, labels and type, and no comments or `cc` line."""
    return Issue(
        number=issue.number,
        title=issue.opening_title or issue.title,
        body=without_subscribers(issue.body),
        labels=issue.opening_labels,
        issue_type=issue.opening_type,
        author=issue.author,
        by_maintainer=issue.by_maintainer,
        created_at=issue.created_at,
        url=issue.url,
    )


def _parse_row(record: dict[str, Any], place: str) -> _Row:
    refuse_newer_format(record, place, FORMAT_VERSION)
    try:
        return _Row.model_validate(record)
    except ValidationError as error:
        raise InputError(f"{place} is not a row of an export ({describe_invalid(error)}). Export it again.") from None


def _with_history(issue: Issue, row: _Row) -> Issue:
    history = replace(
        issue.history,
        our_labels=Names(row.bot_labels),
        automated_labels=Names(row.automated_labels),
        removed_labels=Names(row.removed_labels),
        label_fates=row.label_fates,
        has_lapsed=bool(row.lapsed),
    )
    return replace(
        issue, labels=tuple(name for name in issue.labels if name not in history.bots_labels), history=history
    )


def _descriptions(labels: Any) -> dict[str, str]:
    """Each label's description by its case-folded name, where labels are objects, as REST and `gh` give them."""
    objects = [label for label in labels if isinstance(label, dict)] if isinstance(labels, list) else []
    return {
        str(label.get("name")).strip().casefold(): label["description"].encode(errors="replace").decode()
        for label in objects
        if isinstance(label.get("description"), str)
    }
