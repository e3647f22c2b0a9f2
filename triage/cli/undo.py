"""`triage undo`: take back one run."""

from dataclasses import asdict
from pathlib import Path

import click

from triage.apply.undo import Reversal, undo
from triage.apply.writer import load_record
from triage.cli import options
from triage.cli.connection import connect_from_environment
from triage.report.escape import json_line, plain


@click.command("undo")
@click.argument("record_path", metavar="RECORD", type=click.Path(allow_dash=True, path_type=Path))
@click.option("--apply", is_flag=True, help="Make the changes. Without it, this is a dry run.")
@options.output_format
def command(record_path: Path, apply: bool, output_format: str) -> None:
    """Take back the labels, comments and other changes of the run that wrote RECORD.

    What people have changed since is left alone. Transfers are listed, since only a person can reverse them.
    """
    record, failed = load_record(record_path), False
    if not record.changes:
        click.echo("That run changed nothing.", err=True)
        return
    with connect_from_environment(record.repository) as repository:
        for reversal in undo(repository, record, apply=apply):
            failed |= reversal.error is not None
            click.echo(json_line(asdict(reversal)) if output_format == "json" else _render(reversal, apply))
    if failed:
        raise click.ClickException("Some issues are left. The same command goes on from here.")
    if not apply:
        click.echo("A dry run: --apply makes the changes.", err=True)


def _render(reversal: Reversal, apply: bool) -> str:
    rows = [("taken back" if apply else "to take back", "green", what) for what in reversal.taken_back]
    rows += [("left alone", "yellow", what) for what in reversal.left_alone]
    if reversal.transferred_to:
        rows.append(("transferred", "magenta", f"to {reversal.transferred_to}: move it back by hand"))
    if reversal.error:
        rows.append(("failed", "red", reversal.error))
    lines = [f" {click.style(f'{kind:<13}', fg=colour)}{plain(text)}" for kind, colour, text in rows]
    return "\n".join([click.style(f"#{reversal.number}", bold=True), *(lines or [" nothing is left to take back"])])
