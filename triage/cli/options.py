"""Options that several commands share."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

import click

from triage.report.escape import plain

if TYPE_CHECKING:
    from triage.config import Config

AUTO = Path("auto")

output_format = click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json"], case_sensitive=False),
    default="text",
    help="json prints one object a line.",
)
config_dir = click.option(
    "--config",
    "config_dir",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A configuration folder. Default: the bundled PyTorch one.",
)
config_dir_or_auto = click.option(
    "--config",
    "config_dir",
    type=click.Path(path_type=Path),
    metavar="DIR|auto",
    help="A configuration folder, or auto to derive one from the repository's history. A folder that has a playbook "
    "and no labels.json adds to what is derived. Default: the bundled PyTorch one.",
)
model_path = click.option(
    "--model-path",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A model file to use in place of the configuration folder's.",
)
source_dir = click.option(
    "--source",
    "source_dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="A checkout of PyTorch, to trace generated test names to their source.",
)
release = click.option(
    "--release",
    default="unknown",
    metavar="V",
    help="The latest released minor version, such as 2.13. Without it, no issue is flagged for the release.",
)
classifier = click.option(
    "--classifier",
    type=click.Choice(["auto", "local", "llm"], case_sensitive=False),
    default="auto",
    help="auto adds a language model to the local one when OPENAI_API_KEY or a base URL is set.",
)
base_url = click.option(
    "--base-url", envvar="OPENAI_BASE_URL", default="", metavar="URL", help="An OpenAI-compatible server."
)
language_model = click.option(
    "--model", envvar="OPENAI_MODEL", default="", metavar="NAME", help="The language model's name."
)


def api_key() -> str:
    """It is never an option, since arguments show in the process list."""
    return os.environ.get("OPENAI_API_KEY", "")


def classifier_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that choose a classifier, and hand them to the command as one `settings` argument."""

    @classifier
    @base_url
    @language_model
    @model_path
    @source_dir
    @wraps(command)
    def with_settings(
        classifier: str, base_url: str, model: str, model_path: Path | None, source_dir: Path | None, **others: object
    ) -> None:
        from triage.assemble import ClassifierSettings

        command(settings=ClassifierSettings(classifier, api_key(), base_url, model, model_path, source_dir), **others)

    return with_settings


def warn(message: str) -> None:
    """Show each once, since learning and the run that follows it meet the same faults."""
    context = click.get_current_context(silent=True)  # a worker thread has none
    shown = context.meta.setdefault("triage.support.errors", set()) if context else set()
    if message not in shown:
        shown.add(message)
        click.echo(f"{click.style('Warning:', fg='yellow')} {plain(message)}", err=True)


def is_auto(config_dir: Path | None) -> TypeGuard[Path]:
    """Whether `--config` asks for derived settings, alone or below a folder."""
    from triage.config.overlay import needs_derived

    return config_dir is not None and (config_dir == AUTO or needs_derived(config_dir))


def open_config(config_dir: Path | None) -> "Config":
    from triage.config import load_config

    if config_dir == AUTO and not AUTO.is_dir():
        raise click.UsageError("`--config auto` needs OWNER/REPO to derive from. For files, name a folder.")
    return with_warnings_shown(load_config(config_dir))


def with_warnings_shown(config: "Config") -> "Config":
    """Show the mistakes in a configuration that do not stop it from loading."""
    for warning in config.warnings:
        warn(warning)
    return config
