"""`triage export`: a repository's history as JSON Lines."""

from pathlib import Path

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from triage.cli import options
from triage.cli.connection import connect_from_environment, own_files
from triage.config import load_config
from triage.export.exporting import export_issues


@click.command("export")
@click.argument("name", metavar="OWNER/REPO")
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write or bring up to date; gzipped if it ends in .gz.",
)
@options.config_dir_or_auto
def command(name: str, out: Path, config_dir: Path | None) -> None:
    """Save a repository's issues with their labels, for `init`, `learn` and `evaluate`.

    The newest come first. Run it again to go on after an interruption, or to fetch what has changed.
    """
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with (
        connect_from_environment(name) as repository,
        Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress,
    ):
        if options.is_auto(config_dir):
            from triage.auto.deriving import derive_without_history

            config = derive_without_history(repository, own_files(repository, config_dir), options.warn)
        else:
            config = load_config(config_dir)
        task = progress.add_task("Exporting", total=None)
        report = export_issues(
            repository, config, out, lambda done, total: progress.update(task, completed=done, total=total)
        )
    for warning in report.warnings:
        options.warn(warning)
    click.echo(f"{out}: {report.issues:,} issues, {report.changed:,} new or changed, in {report.requests:,} requests.")
    if report.stopped:
        raise click.ClickException(f"The export is incomplete. {report.stopped} The same command goes on from here.")
