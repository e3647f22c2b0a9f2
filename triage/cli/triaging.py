"""The commands for everyday work on a repository: `run` triages, `digest` reports on that, and `undo` takes it back."""

from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click

from triage.apply.undo import Reversal
from triage.apply.undo import undo as undo_record
from triage.apply.writer import load_record
from triage.assemble import ClassifierSettings, assemble
from triage.cli import options
from triage.cli.connection import connect_from_environment, open_repository
from triage.digest import DEFAULT_DAYS, build_digest
from triage.github.repository import repository_name
from triage.live import Numbers, Sweep, resolve_release
from triage.live import run as run_live
from triage.live.selection import Result, RunReport
from triage.read.references import parse_issue_numbers
from triage.report.digest import digest_document
from triage.report.escape import json_line, plain
from triage.report.terminal import print_verdicts

_MOST_DAYS = 3660
_DRY_RUN = "A dry run: --apply makes the changes."


@click.command("run")
@options.repository
@click.argument("numbers", metavar="[NUMBER...]", nargs=-1)
@options.apply
@click.option("--max-issues", type=click.IntRange(0), default=Sweep.max_issues, help="Change at most this many issues.")
@click.option(
    "--max-age-days",
    type=click.IntRange(0),
    default=Sweep.max_age_days,
    show_default=True,
    help="A sweep takes issues opened this recently; 0 for all.",
)
@click.option(
    "--max-minutes",
    type=click.IntRange(1, 10_000),
    default=Sweep.time_limit // timedelta(minutes=1),
    show_default=True,
    help="A sweep starts nothing after this long.",
)
@click.option(
    "--record",
    type=options.FILE,
    help="Where to keep the record that `triage undo` reads. Default with --apply: triage-record-TIME.json.",
)
@options.release
@options.config_dir_or_auto
@options.classifier_settings
@options.source_dir
@options.output_format
def run(
    name: str,
    numbers: tuple[str, ...],
    apply: bool,
    max_issues: int,
    max_age_days: int,
    max_minutes: int,
    record: Path | None,
    release: str,
    config_dir: Path | None,
    settings: ClassifierSettings,
    output_format: str,
) -> None:
    """Triage the given issues of a repository, or sweep it for all that need work.

    The token comes from GITHUB_TOKEN or GH_TOKEN. `--release latest` reads the repository's releases.
    """
    chosen = parse_issue_numbers(" ".join(numbers), repository_name(name))
    if numbers and not chosen:  # an unset shell variable must not turn into a sweep
        raise click.UsageError("An empty argument is not an issue number.")
    selection = Numbers(chosen) if chosen else Sweep(max_issues, max_age_days, timedelta(minutes=max_minutes))
    if record is not None and record.exists():
        raise click.UsageError(f"{record} exists, and may be all that can undo an earlier run. Name a new file.")
    if apply and record is None:
        record = Path(f"triage-record-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}.json")
    with (
        open_repository(name, config_dir, settings) as (repository, config, settings),
        options.progress_bar("Reading") as show,
    ):
        options.warn(*config.warnings)
        pipeline = assemble(config, settings, resolve_release(repository, release, options.warn), options.warn)

        def show_result(result: Result) -> None:
            show(f"#{result.verdict.plan.number} {result.verdict.plan.outcome}")

        report = run_live(repository, pipeline, selection, apply=apply, record_path=record, on_result=show_result)
    print_verdicts((result.verdict for result in report.results if not result.error), output_format)
    _print_ending(report, f"To take it back: triage undo {record}" if apply else _DRY_RUN)
    if report.failed:
        raise SystemExit(1)


def _print_ending(report: RunReport, advice: str) -> None:
    options.warn(*report.warnings)
    for error in report.errors:
        click.echo(f"{click.style('Error:', fg='red')} {plain(error)}", err=True)
    if report.left:
        click.echo(plain(str(report.left)), err=True)
    click.echo(f"{report.requests:,} requests. {advice}", err=True)


@click.command("digest")
@options.repository
@click.option(
    "--days",
    type=click.IntRange(0, _MOST_DAYS),
    default=DEFAULT_DAYS,
    show_default=True,
    metavar="N",
    help="How far to look back. 0 takes the whole open backlog. Flags and appeals are listed whatever their age.",
)
@click.option("--html", type=options.FILE, help="Also write the digest as a page.")
@options.config_dir_or_auto
@options.model_path
@options.output_format
def digest(
    name: str, days: int, html: Path | None, config_dir: Path | None, model_path: Path | None, output_format: str
) -> None:
    """Show what needs a person now, how the bot did, and what to change. It changes nothing on GitHub."""
    local = ClassifierSettings("local", model_path=model_path)
    with open_repository(name, config_dir, local) as (repository, config, settings):
        found = build_digest(repository, config, days, settings)
    options.warn(*found.warnings)
    options.print_report(found, digest_document(found), output_format, html)
    if not found.complete:
        raise SystemExit(1)


@click.command("undo")
@click.argument("record_path", metavar="RECORD", type=options.PATH)
@options.apply
@options.output_format
def undo(record_path: Path, apply: bool, output_format: str) -> None:
    """Take back the labels, comments and other changes of the run that wrote RECORD.

    What people have changed since is left alone. Transfers are listed, since only a person can reverse them.
    """
    record, failed = load_record(record_path), False
    if not record.changes:
        click.echo("That run changed nothing.", err=True)
        return
    with connect_from_environment(record.repository) as repository:
        for reversal in undo_record(repository, record, apply=apply):
            failed |= reversal.error is not None
            click.echo(json_line(asdict(reversal)) if output_format == "json" else _describe(reversal, apply))
    if failed:
        raise click.ClickException("Some issues are left. The same command goes on from here.")
    if not apply:
        click.echo(_DRY_RUN, err=True)


def _describe(reversal: Reversal, apply: bool) -> str:
    rows = [("taken back" if apply else "to take back", "green", what) for what in reversal.taken_back]
    rows += [("left alone", "yellow", what) for what in reversal.left_alone]
    if reversal.transferred_to:
        rows.append(("transferred", "magenta", f"to {reversal.transferred_to}: move it back by hand"))
    if reversal.error:
        rows.append(("failed", "red", reversal.error))
    lines = [f" {click.style(f'{kind:<13}', fg=colour)}{plain(text)}" for kind, colour, text in rows]
    return "\n".join([click.style(f"#{reversal.number}", bold=True), *(lines or [" nothing is left to take back"])])
