"""`triage plan`: what the bot would do, offline."""

from itertools import chain
from pathlib import Path

import click

from triage.assemble import ClassifierSettings, assemble
from triage.cli import options
from triage.read.issues import read_issues
from triage.read.versions import parse_release_context
from triage.report.terminal import print_verdicts


@click.command("plan")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(allow_dash=True, path_type=Path))
@options.release
@options.config_dir
@options.classifier_settings
@options.output_format
def command(
    files: tuple[Path, ...], release: str, config_dir: Path | None, settings: ClassifierSettings, output_format: str
) -> None:
    """Show what the bot would do with the issues in FILE. Nothing is changed.

    FILE is a webhook event, REST or `gh issue view --json` output, an array, JSON Lines, CSV or Markdown, gzipped
    or not. Give - for standard input.
    """
    pipeline = assemble(options.open_config(config_dir), settings, parse_release_context(release), options.warn)
    print_verdicts(pipeline.plan_all(chain.from_iterable(map(read_issues, files))), output_format)
