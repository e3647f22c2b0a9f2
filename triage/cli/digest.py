"""`triage digest`: what needs a person, how the bot did, and what to change."""

from pathlib import Path

import click

from triage.assemble import ClassifierSettings
from triage.cli import options
from triage.cli.connection import open_repository
from triage.cli.showing import show
from triage.digest import DEFAULT_DAYS, build_digest
from triage.report.digest import digest_document

_MOST_DAYS = 3660


@click.command("digest")
@click.argument("name", metavar="OWNER/REPO")
@click.option(
    "--days",
    type=click.IntRange(0, _MOST_DAYS),
    default=DEFAULT_DAYS,
    show_default=True,
    metavar="N",
    help="How far to look back. 0 takes the whole open backlog. Flags and appeals are listed whatever their age.",
)
@click.option(
    "--html", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Also write the digest as a page."
)
@options.config_dir_or_auto
@options.model_path
@options.output_format
def command(
    name: str, days: int, html: Path | None, config_dir: Path | None, model_path: Path | None, output_format: str
) -> None:
    """Show what needs a person now, how the bot did, and what to change. It changes nothing on GitHub."""
    local = ClassifierSettings("local", model_path=model_path)
    with open_repository(name, config_dir, local) as (repository, config, settings):
        digest = build_digest(repository, config, days, settings.model_path)
    for warning in digest.warnings:
        options.warn(warning)
    show(digest, digest_document(digest), output_format, html)
    if not digest.complete:
        raise click.exceptions.Exit(1)
