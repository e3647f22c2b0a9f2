"""`triage doctor`: what is missing before the bot can work on a repository."""

from dataclasses import asdict
from pathlib import Path

import click

from triage.assemble import ClassifierSettings
from triage.cli import options
from triage.cli.connection import open_repository
from triage.doctor.diagnosis import classifier_checks, diagnose
from triage.report.escape import json_line, plain

_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


@click.command("doctor")
@click.argument("name", metavar="OWNER/REPO")
@click.option("--create-labels", is_flag=True, help="Create the configuration's labels that the repository lacks.")
@options.config_dir_or_auto
@options.classifier_settings
@options.output_format
def command(
    name: str, create_labels: bool, config_dir: Path | None, settings: ClassifierSettings, output_format: str
) -> None:
    """Check a repository's labels, the token's permissions and access to the models."""
    with open_repository(name, config_dir, settings) as (repository, config, settings):
        diagnosis = diagnose(repository, config, create_labels=create_labels, extra=classifier_checks(config, settings))
    for check in diagnosis.checks:
        status = click.style(f"{check.status:<8}", fg=_COLOURS[check.status], bold=True)
        line = f"{status} {check.subject:<15}{plain(check.detail)}"
        click.echo(json_line(asdict(check)) if output_format == "json" else line)
    if not diagnosis.ok:
        raise SystemExit(1)
