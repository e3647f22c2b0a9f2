"""`triage related`: the older issues that resemble one, for a person to look through."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from triage.assemble import ClassifierSettings, assemble
from triage.cli import options
from triage.config import Config
from triage.decide.duplicates import likely
from triage.issue import Issue, Related
from triage.model.duplicates import Finder
from triage.read.facts import Facts
from triage.read.issues import parse_issue
from triage.read.records import read_records
from triage.read.references import parse_issue_numbers, repository_named_in
from triage.report.escape import json_line, plain
from triage.support.errors import InputError

Found = tuple[Issue, tuple[Related, ...], Config]
_UNSHOWN = ("body", "is_chosen")  # these serve only a language model
_DRAFT = sys.maxsize  # the number of an issue that has none yet, so that every issue is older
_STATES = {None: "", False: "open", True: "closed"}


@click.command("related")
@click.argument("source", metavar="(FILE... | OWNER/REPO NUMBER)", nargs=-1, required=True)
@options.config_dir_or_auto
@options.model_path
@options.output_format
def command(source: tuple[str, ...], config_dir: Path | None, model_path: Path | None, output_format: str) -> None:
    """Show the older issues that an issue may be a duplicate of. Nothing is changed.

    A FILE, as `triage plan` takes it, is compared with the index that `triage learn` stored. A live issue, which
    may be given by its address, is also compared with the repository's newest issues.
    """
    settings, live = ClassifierSettings("local", model_path=model_path), _live_issue(source)
    found = _from_github(*live, config_dir, settings) if live else _from_files(source, config_dir, settings)
    for issue, related, config in found:
        duplicates = [other.number for other in likely(related, config.playbook.related)]
        if output_format == "json":
            own = None if issue.number == _DRAFT else issue.number
            listed = [{key: value for key, value in asdict(other).items() if key not in _UNSHOWN} for other in related]
            click.echo(json_line({"number": own, "related": listed, "duplicates": duplicates}))
        else:
            click.echo("\n".join(_lines(issue, related, duplicates)))


def _live_issue(source: tuple[str, ...]) -> tuple[str, int] | None:
    """Return the repository and the number that the arguments name, or None when they name files."""
    first, last = source[0], source[-1]
    if len(source) > 2 or Path(first).is_file() or Path(last).exists():
        return None
    if len(source) == 2 and (last.lstrip("#").isdecimal() or repository_named_in(last)):
        repository = first
    elif len(source) == 1 and (named := repository_named_in(first)):
        repository = named
    else:
        return None
    return repository, parse_issue_numbers(last, repository)[0]


def _from_files(files: tuple[str, ...], config_dir: Path | None, settings: ClassifierSettings) -> Iterator[Found]:
    pipeline = assemble(options.open_config(config_dir), settings, None, options.warn)
    finder = pipeline.find_related
    if not (isinstance(finder, Finder) and finder.index):
        raise InputError(
            "This configuration has no index of issues. Make one with `triage learn`, or give OWNER/REPO NUMBER."
        )
    for file in files:
        for place, record in read_records(Path(file)):
            issue = parse_issue(record, place, default_number=_DRAFT)
            yield issue, finder(Facts(issue, pipeline.config.playbook)), pipeline.config


def _from_github(name: str, number: int, config_dir: Path | None, settings: ClassifierSettings) -> Iterator[Found]:
    from triage.cli.connection import open_repository
    from triage.github.lookups import Lookups
    from triage.live.related import as_they_are_now, stale_related, with_live_candidates

    with open_repository(name, config_dir, settings) as (repository, config, settings):
        pipeline = assemble(options.with_warnings_shown(config), settings, None, options.warn)
        issue = repository.snapshot(number).issue
        find = with_live_candidates(pipeline, repository, options.warn, single=True).find_related
        if find is None:
            raise InputError("There is no index, and related.search is off. Run `triage learn`, or turn it on.")
        related = find(Facts(issue, pipeline.config.playbook))
        lookups = Lookups(repository)
        lookups.look_up(issues=stale_related(related))
        yield issue, as_they_are_now(related, lookups.other_issues), config


def _lines(issue: Issue, related: tuple[Related, ...], duplicates: list[int]) -> Iterator[str]:
    yield plain(issue.title if issue.number == _DRAFT else f"#{issue.number} {issue.title}")
    for other in related:
        note = " (likely duplicate)" if other.number in duplicates else ""
        yield f"  {_chance(other):>4}  #{other.number:<6} {_STATES[other.closed]:<6}  {plain(other.title)}{note}"
    if not related:
        yield "  No older issue resembles it."


def _chance(other: Related) -> str:
    if other.is_copy:
        return "copy"
    return f"{other.chance:.0%}" if other.chance else ""
