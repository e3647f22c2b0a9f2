"""The commands that show what the bot makes of an issue, and change nothing: `plan` and `related`."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from pathlib import Path

import click

from triage.assemble import ClassifierSettings, assemble
from triage.cli import options
from triage.config import Config
from triage.decide.duplicates import likely
from triage.issue import Issue, Related
from triage.model.duplicates import Finder
from triage.read.facts import Facts
from triage.read.issues import parse_issue, read_issues
from triage.read.records import read_records
from triage.read.references import parse_issue_numbers, repository_named_in
from triage.read.versions import parse_release_context
from triage.report.escape import json_line, plain
from triage.report.terminal import print_verdicts
from triage.support.errors import InputError

_DRAFT = sys.maxsize  # the number of an issue that has none yet, so that every issue is older
_UNSHOWN = ("body", "is_chosen")  # the fields of a related issue that serve only a language model
_STATES = {None: "", False: "open", True: "closed"}

Found = tuple[Issue, tuple[Related, ...], Config]


@click.command("plan")
@options.files
@options.release
@click.option(
    "--config", "config_dir", type=options.PATH, metavar="DIR", help="A configuration folder. Default: PyTorch's."
)
@options.classifier_settings
@options.source_dir
@options.output_format
def plan(
    files: tuple[Path, ...], release: str, config_dir: Path | None, settings: ClassifierSettings, output_format: str
) -> None:
    """Show what the bot would do with the issues in FILE. Nothing is changed.

    FILE is a webhook event, REST or `gh issue view --json` output, an array, JSON Lines, CSV or Markdown, gzipped
    or not. Give - for standard input.
    """
    pipeline = assemble(options.open_config(config_dir), settings, parse_release_context(release), options.warn)
    print_verdicts(pipeline.plan_all(chain.from_iterable(map(read_issues, files))), output_format)


@click.command("related")
@click.argument("source", metavar="(FILE... | OWNER/REPO NUMBER)", nargs=-1, required=True)
@options.config_dir_or_auto
@options.model_path
@options.output_format
def related(source: tuple[str, ...], config_dir: Path | None, model_path: Path | None, output_format: str) -> None:
    """Show the older issues that an issue may be a duplicate of. Nothing is changed.

    A FILE, as `triage plan` takes it, is compared with the index that `triage learn` stored. A live issue, which
    may be given by its address, is also compared with the repository's newest issues.
    """
    settings, live = ClassifierSettings("local", model_path=model_path), _live_issue(source)
    found = _from_github(*live, config_dir, settings) if live else _from_files(source, config_dir, settings)
    for issue, others, config in found:
        duplicates = [other.number for other in likely(others, config.playbook.related)]
        if output_format == "json":
            own = None if issue.number == _DRAFT else issue.number
            listed = [{key: value for key, value in asdict(other).items() if key not in _UNSHOWN} for other in others]
            click.echo(json_line({"number": own, "related": listed, "duplicates": duplicates}))
        else:
            _print_related(issue, others, duplicates)


def _live_issue(source: tuple[str, ...]) -> tuple[str, int] | None:
    """Return the repository and the number that the arguments name, or None when they name files."""
    first, last = source[0], source[-1]
    if len(source) > 2 or Path(first).is_file() or Path(last).exists():
        return None
    if len(source) == 2 and (last.lstrip("#").isdecimal() or repository_named_in(last)):
        return first, parse_issue_numbers(last, first)[0]
    if len(source) == 1 and (repository := repository_named_in(first)):
        return repository, parse_issue_numbers(first, repository)[0]
    return None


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
        options.warn(*config.warnings)
        pipeline = assemble(config, settings, None, options.warn)
        issue = repository.snapshot(number).issue
        find = with_live_candidates(pipeline, repository, options.warn, single=True).find_related
        if find is None:
            raise InputError("There is no index, and related.search is off. Run `triage learn`, or turn it on.")
        related = find(Facts(issue, pipeline.config.playbook))
        lookups = Lookups(repository)
        lookups.look_up(issues=stale_related(related))
        yield issue, as_they_are_now(related, lookups.other_issues), config


def _print_related(issue: Issue, others: tuple[Related, ...], duplicates: list[int]) -> None:
    click.echo(plain(issue.title if issue.number == _DRAFT else f"#{issue.number} {issue.title}"))
    for other in others:
        chance = "copy" if other.is_copy else f"{other.chance:.0%}" if other.chance else ""
        note = " (likely duplicate)" if other.number in duplicates else ""
        click.echo(f"  {chance:>4}  #{other.number:<6} {_STATES[other.closed]:<6}  {plain(other.title)}{note}")
    if not others:
        click.echo("  No older issue resembles it.")
