"""The commands that work on a repository's history: `export` saves it, `learn` trains on it, `evaluate` replays it."""

from functools import partial
from pathlib import Path

import click

from triage.assemble import ClassifierSettings
from triage.cli import options
from triage.config import Config, load_config
from triage.config.config import MODEL_FILE
from triage.config.overlay import OwnFiles
from triage.evaluate import evaluate as evaluate_history
from triage.learn import learn as learn_history
from triage.read.history import read_export
from triage.read.versions import parse_release_context
from triage.report.escape import plain
from triage.report.evaluation import evaluation_document
from triage.support.errors import InputError
from triage.support.files import STANDARD_INPUT


@click.command("export")
@options.repository
@click.option("--out", required=True, type=options.FILE, help="The file to write or update; gzipped if it ends in .gz.")
@options.config_dir_or_auto
def export(name: str, out: Path, config_dir: Path | None) -> None:
    """Save a repository's issues with their labels, for `init`, `learn` and `evaluate`.

    The newest come first. Run it again to go on after an interruption, or to fetch what has changed.
    """
    from triage.auto.deriving import derive_without_history
    from triage.cli.connection import connect_from_environment, own_files
    from triage.export import export_issues

    with connect_from_environment(name) as repository, options.progress_bar("Exporting issues") as show:
        if options.is_auto(config_dir):
            config = derive_without_history(repository, own_files(repository, config_dir), options.warn)
        else:
            config = load_config(config_dir)
        report = export_issues(repository, config, out, partial(show, "Exporting issues"))
    options.warn(*report.warnings)
    click.echo(f"{out}: {report.issues:,} issues, {report.changed:,} new or changed, in {report.requests:,} requests.")
    if report.stopped:
        raise click.ClickException(f"The export is incomplete. {report.stopped} The same command goes on from here.")


@click.command("learn")
@options.files
@click.option("--config", "config_dir", required=True, type=options.PATH, metavar="DIR", help="A folder from `init`.")
@click.option("--index/--no-index", default=True, help="Store the index of related issues, with their titles.")
@click.option("--force", is_flag=True, help="Replace the current model even if the new one measures worse.")
@options.classifier_settings
def learn(files: tuple[Path, ...], config_dir: Path, index: bool, force: bool, settings: ClassifierSettings) -> None:
    """Train the local model and index related issues.

    A FILE holds labelled issues, as `triage export` writes them. The model is stored in the configuration folder, or
    at --model-path. A language model is asked about the newest 200 issues that maintainers handled, once for each
    model name, to learn how far its confidence can be trusted.
    """
    config, target = options.open_config(config_dir), settings.model_path or config_dir / MODEL_FILE
    progress = partial(click.echo, err=True)
    report = learn_history(
        files, config, target, index=index, force=force, progress=progress, settings=settings, warn=options.warn
    )
    for line in report.lines():
        click.echo(plain(line))


@click.command("evaluate")
@options.files
@click.option(
    "--split",
    metavar="SHARE|DATE",
    help="Train a fresh model on the past, and test on the newest share (0.2) or from a day on (2026-01-31).",
)
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Test on the newest N issues only.")
@click.option("--html", type=options.FILE, help="Also write a page with the curves, every label and the worst misses.")
@click.option(
    "--against",
    "against_dir",
    type=options.PATH,
    metavar="DIR|auto",
    help="The configuration before a change. Also list the issues that --config plans differently.",
)
@click.option("--cues", is_flag=True, help="Also show what each text pattern does. This takes several times as long.")
@options.release
@options.config_dir_or_auto
@options.classifier_settings
@options.source_dir
@options.output_format
def evaluate(
    files: tuple[Path, ...],
    split: str | None,
    limit: int | None,
    html: Path | None,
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
    if html and html.resolve() in (file.resolve() for file in files):
        raise InputError(f"--html would overwrite {html}, which holds the issues. Give the page a name of its own.")
    config = _config_for(files, config_dir)
    against = _config_for(files, against_dir) if against_dir else None
    if not (split or settings.model_path) and any(map(options.is_auto, (config_dir, against_dir))):
        from triage.auto.deriving import TEST_SHARE

        split = TEST_SHARE  # a derived configuration has no model yet, so one has to be trained
    with options.progress_bar("Training" if split else "Reading") as show:
        evaluation = evaluate_history(
            files,
            config,
            settings,
            parse_release_context(release),
            options.warn,
            split=split,
            limit=limit,
            cues=cues,
            against=against,
            progress=partial(show, "Replaying"),
        )
    options.print_report(evaluation, evaluation_document(evaluation), output_format, html)


def _config_for(files: tuple[Path, ...], config_dir: Path | None) -> Config:
    """With no repository to ask, auto mode derives from the history and from the checkout's issue forms."""
    if not options.is_auto(config_dir):
        return options.open_config(config_dir)
    from triage.auto.deriving import derive
    from triage.scaffold.folder import find_automation
    from triage.scaffold.sources import sources_for

    if STANDARD_INPUT in files:
        raise InputError("Deriving reads the history a second time, so it cannot be standard input. Save it to a file.")
    own_files = OwnFiles({}) if config_dir == options.AUTO else OwnFiles.on_disk(config_dir)
    config = derive(read_export(files), find_automation(sources_for(Path(), None), options.warn), own_files)
    options.warn(*config.warnings)
    return config
