"""`triage run`: triage live issues, or sweep a repository."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
from rich.console import Console

from triage.assemble import ClassifierSettings, assemble
from triage.cli import options
from triage.cli.connection import open_repository
from triage.github.repository import repository_name
from triage.live import Numbers, Sweep, resolve_release, run
from triage.live.selection import Result, RunReport
from triage.read.references import parse_issue_numbers
from triage.report.escape import plain
from triage.report.terminal import print_verdicts


@click.command("run")
@click.argument("name", metavar="OWNER/REPO")
@click.argument("numbers", metavar="[NUMBER...]", nargs=-1)
@click.option("--apply", is_flag=True, help="Make the changes. Without it, this is a dry run.")
@click.option(
    "--max-issues", type=click.IntRange(0), default=Sweep.max_issues, help="A sweep changes at most this many."
)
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
    "record_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to keep the record that `triage undo` reads. Default with --apply: triage-record-TIME.json.",
)
@options.release
@options.config_dir_or_auto
@options.classifier_settings
@options.output_format
def command(
    name: str,
    numbers: tuple[str, ...],
    apply: bool,
    max_issues: int,
    max_age_days: int,
    max_minutes: int,
    record_path: Path | None,
    release: str,
    config_dir: Path | None,
    settings: ClassifierSettings,
    output_format: str,
) -> None:
    """Triage the issues NUMBER of a repository, or with none, sweep it.

    The token comes from GITHUB_TOKEN or GH_TOKEN. `--release latest` reads the repository's releases.
    """
    chosen = parse_issue_numbers(" ".join(numbers), repository_name(name))
    if numbers and not chosen:  # an unset shell variable must not turn into a sweep
        raise click.UsageError("An empty argument is not an issue number.")
    selection = Numbers(chosen) if chosen else Sweep(max_issues, max_age_days, timedelta(minutes=max_minutes))
    if record_path is not None and record_path.exists():
        raise click.UsageError(f"{record_path} exists, and may be all that can undo an earlier run. Name a new file.")
    if apply and record_path is None:
        record_path = Path(f"triage-record-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}.json")
    with (
        open_repository(name, config_dir, settings) as (repository, config, settings),
        Console(stderr=True).status("Reading") as status,
    ):
        options.with_warnings_shown(config)
        pipeline = assemble(config, settings, resolve_release(repository, release, options.warn), options.warn)

        def show_progress(result: Result) -> None:
            status.update(f"#{result.verdict.plan.number} {result.verdict.plan.outcome}")

        report = run(repository, pipeline, selection, apply=apply, record_path=record_path, on_result=show_progress)
    print_verdicts((result.verdict for result in report.results if not result.error), output_format)
    _print_ending(report, record_path if apply else None)
    if report.failed:
        raise SystemExit(1)


def _print_ending(report: RunReport, record_path: Path | None) -> None:
    for warning in report.warnings:
        options.warn(warning)
    for error in report.errors:
        click.echo(f"{click.style('Error:', fg='red')} {plain(error)}", err=True)
    if report.left:
        click.echo(plain(str(report.left)), err=True)
    ending = f"To take it back: triage undo {record_path}" if record_path else "A dry run: --apply makes the changes."
    click.echo(f"{report.requests:,} requests. {ending}", err=True)
