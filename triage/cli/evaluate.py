"""`triage evaluate`: how the bot's plans compare with the maintainers' labels."""

from pathlib import Path

import click
from rich.console import Console
from rich.progress import Progress

from triage.assemble import ClassifierSettings
from triage.cli import options
from triage.cli.showing import show
from triage.config import Config
from triage.config.overlay import OwnFiles
from triage.evaluate import evaluate
from triage.read.history import read_export
from triage.read.versions import parse_release_context
from triage.report.evaluation import evaluation_document
from triage.support.errors import InputError
from triage.support.files import STANDARD_INPUT


@click.command("evaluate")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(allow_dash=True, path_type=Path))
@click.option(
    "--split",
    metavar="SHARE|DATE",
    help="Train a fresh model on the past, and test on the newest share (0.2) or from a day on (2026-01-31).",
)
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Test on the newest N issues only.")
@click.option(
    "--html",
    "page",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Also write a page with the curves, the buried issues, every label and the worst misses.",
)
@click.option(
    "--against",
    "against_dir",
    type=click.Path(path_type=Path),
    metavar="DIR|auto",
    help="The configuration before a change. Also list the issues that --config plans differently.",
)
@click.option("--cues", is_flag=True, help="Also show what each cue does. This takes several times as long.")
@options.release
@options.config_dir_or_auto
@options.classifier_settings
@options.output_format
def command(
    files: tuple[Path, ...],
    split: str | None,
    limit: int | None,
    page: Path | None,
    against_dir: Path | None,
    cues: bool,
    release: str,
    config_dir: Path | None,
    settings: ClassifierSettings,
    output_format: str,
) -> None:
    """Replay the issues in FILE as they arrived, and compare the plans with what people did.

    FILE is what `triage export` writes, or any file that `triage plan` reads. Nothing is changed.
    """
    if page and page.resolve() in (file.resolve() for file in files):
        raise InputError(f"--html would overwrite {page}, which holds the issues. Give the page a name of its own.")
    config, console = _open_config(config_dir, files), Console(stderr=True)
    against = _open_config(against_dir, files) if against_dir else None
    if not (split or settings.model_path) and any(map(options.is_auto, (config_dir, against_dir))):
        from triage.auto.deriving import TEST_SHARE

        split = TEST_SHARE  # what is derived has no model yet
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Training" if split else "Reading", total=None)
        evaluation = evaluate(
            files,
            config,
            settings,
            parse_release_context(release),
            options.warn,
            split=split,
            limit=limit,
            cues=cues,
            against=against,
            progress=lambda done, total: bar.update(task, description="Replaying", completed=done, total=total),
        )
    show(evaluation, evaluation_document(evaluation), output_format, page)


def _open_config(config_dir: Path | None, files: tuple[Path, ...]) -> Config:
    """With no repository to ask, auto mode derives from the history and from the checkout's issue forms."""
    if not options.is_auto(config_dir):
        return options.open_config(config_dir)
    from triage.auto.deriving import derive
    from triage.scaffold.folder import find_automation
    from triage.scaffold.sources import sources_for

    if STANDARD_INPUT in files:
        raise InputError("Deriving reads the history a second time, so it cannot be standard input. Save it to a file.")
    own_files = OwnFiles({}) if config_dir == options.AUTO else OwnFiles.on_disk(config_dir)
    automation = find_automation(sources_for(Path(), None), options.warn)
    return options.with_warnings_shown(derive(read_export(files), automation, own_files))
