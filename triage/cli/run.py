"""`triage run`: triage live issues, or sweep a repository."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
from rich.console import Console

from triage.assemble import ClassifierSettings, assemble
from triage.cli import options
from triage.cli.connection import connect_from_environment
from triage.config import load_config
from triage.live import Numbers, Result, RunReport, Sweep, latest_release, run
from triage.read.versions import parse_release_context
from triage.report.escape import plain
from triage.report.terminal import print_verdicts


def _issue_numbers(_context: click.Context, _parameter: click.Parameter, words: tuple[str, ...]) -> list[int]:
    numbers = [number.removeprefix("#") for word in words for number in word.replace(",", " ").split() or [word]]
    for number in numbers:
        if not (number.isdecimal() and len(number) < 10 and int(number) > 0):
            raise click.BadParameter(f"{plain(number)!r} is not an issue number.")
    return list(map(int, numbers))


@click.command("run")
@click.argument("name", metavar="OWNER/REPO")
@click.argument("numbers", metavar="[NUMBER...]", nargs=-1, callback=_issue_numbers)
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
@options.config_dir
@options.classifier_settings
@options.output_format
def command(
    name: str,
    numbers: list[int],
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
    config = load_config(config_dir)
    selection = Numbers(numbers) if numbers else Sweep(max_issues, max_age_days, timedelta(minutes=max_minutes))
    if record_path is not None and record_path.exists():
        raise click.UsageError(f"{record_path} exists, and may be all that can undo an earlier run. Name a new file.")
    if apply and record_path is None:
        record_path = Path(f"triage-record-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}.json")
    with connect_from_environment(name) as repository, Console(stderr=True).status("Reading") as status:
        is_latest = release.strip().lower() == "latest"
        version = latest_release(repository) if is_latest else parse_release_context(release)
        if is_latest and version is None:
            options.warn(f"{repository.name} has no published release, so rule 5b is off.")
        pipeline = assemble(config, settings, version, options.warn)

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
    unfinished = [f"#{result.verdict.plan.number}: {result.error}" for result in report.results if result.error]
    for error in (*unfinished, *map(str, report.failures)):
        click.echo(f"{click.style('Error:', fg='red')} {plain(error)}", err=True)
    if report.left:
        click.echo(plain(str(report.left)), err=True)
    ending = f"To take it back: triage undo {record_path}" if record_path else "A dry run: --apply makes the changes."
    click.echo(f"{report.requests:,} requests. {ending}", err=True)
