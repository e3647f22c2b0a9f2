"""`triage learn`: train the local model on a repository's history."""

from functools import partial
from pathlib import Path

import click

from triage.assemble import ClassifierSettings
from triage.cli import options
from triage.config.config import MODEL_FILE
from triage.learn import learn
from triage.report.escape import plain


@click.command("learn")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="FILE...")
@click.option(
    "--config",
    "config_dir",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The configuration folder, as `triage init` writes it.",
)
@click.option(
    "--model-path",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help=f"Where to store the model. Default: {MODEL_FILE} in the configuration folder.",
)
@click.option("--index/--no-index", default=True, help="Store the index of related issues, with their titles.")
@click.option("--force", is_flag=True, help="Replace the current model even if the new one measures worse.")
@options.classifier
@options.base_url
@options.language_model
def command(
    files: tuple[Path, ...],
    config_dir: Path,
    model_path: Path | None,
    index: bool,
    force: bool,
    classifier: str,
    base_url: str,
    model: str,
) -> None:
    """Train the local model and index related issues.

    A FILE holds labelled issues, as `triage export` writes them. A language model is asked about the newest 200 that
    maintainers handled, once for each model name, to learn what its confidence is worth.
    """
    config = options.open_config(config_dir)
    report = learn(
        files,
        config,
        model_path or config_dir / MODEL_FILE,
        index=index,
        force=force,
        progress=partial(click.echo, err=True),
        settings=ClassifierSettings(classifier, options.api_key(), base_url, model),
        warn=options.warn,
    )
    for line in report.lines():
        click.echo(plain(line))
