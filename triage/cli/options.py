"""What the commands share: their options, and how they print warnings, reports and progress."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard

import click

from triage.report.escape import json_line, plain
from triage.support.files import write_atomically

if TYPE_CHECKING:
    from pydantic import BaseModel

    from triage.config import Config
    from triage.report.render import Document

AUTO = Path("auto")

# The types of arguments and options.
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
PATH = click.Path(allow_dash=True, path_type=Path)  # whatever reads it says what is wrong with it

repository = click.argument("name", metavar="OWNER/REPO")
files = click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PATH)
apply = click.option("--apply", is_flag=True, help="Make the changes. Without it, this is a dry run.")
output_format = click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json"], case_sensitive=False),
    default="text",
    help="json prints one object a line.",
)
config_dir_or_auto = click.option(
    "--config",
    "config_dir",
    type=PATH,
    metavar="DIR|auto",
    help="A configuration folder, or auto to derive one from the repository's history. A folder that has a "
    "playbook.toml and no labels.json adds to what is derived. Default: the bundled PyTorch one.",
)
model_path = click.option(
    "--model-path", type=FILE, metavar="FILE", help="The model file, in place of the configuration folder's."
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


def classifier_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that choose a classifier. The command gets them, and any `--source`, as one `settings`."""

    @click.option(
        "--classifier",
        type=click.Choice(["auto", "local", "llm"], case_sensitive=False),
        default="auto",
        help="auto adds a language model to the local one when OPENAI_API_KEY or a base URL is set.",
    )
    @click.option("--base-url", envvar="OPENAI_BASE_URL", default="", metavar="URL", help="An OpenAI-compatible API.")
    @click.option("--model", envvar="OPENAI_MODEL", default="", metavar="NAME", help="The language model's name.")
    @model_path
    @wraps(command)
    def with_settings(classifier: str, base_url: str, model: str, model_path: Path | None, **others: Any) -> None:
        from triage.assemble import ClassifierSettings

        api_key = os.environ.get("OPENAI_API_KEY", "")  # never an option, since arguments show in the process list
        settings = ClassifierSettings(classifier, api_key, base_url, model, model_path, others.pop("source_dir", None))
        command(settings=settings, **others)

    return with_settings


def is_auto(config_dir: Path | None) -> TypeGuard[Path]:
    """Whether `--config` is auto, or names a folder that only adds to the derived settings."""
    from triage.config.overlay import needs_derived

    return config_dir is not None and (config_dir == AUTO or needs_derived(config_dir))


def open_config(config_dir: Path | None) -> "Config":
    """Load the configuration for a command that works on files, and so has no repository to derive one from."""
    from triage.config import load_config

    if config_dir == AUTO and not AUTO.is_dir():
        raise click.UsageError("`--config auto` needs OWNER/REPO to derive from. For files, name a folder.")
    config = load_config(config_dir)
    warn(*config.warnings)
    return config


def warn(*messages: str) -> None:
    """Show each message only once, since learning and the run that follows it meet the same faults."""
    context = click.get_current_context(silent=True)  # a worker thread has none
    shown = context.meta.setdefault("triage.warnings", set()) if context else set()
    for message in messages:
        if message not in shown:
            shown.add(message)
            click.echo(f"{click.style('Warning:', fg='yellow')} {plain(message)}", err=True)


def print_report(data: "BaseModel", document: "Document", output_format: str, page: Path | None) -> None:
    from triage.report.render import as_page, as_text

    if output_format == "json":
        click.echo(json_line(data.model_dump(mode="json")))
    else:
        for line in as_text(document):
            click.secho(line, bold=not line.startswith(" "))
    if page:  # last, so that the figures are not lost if the page cannot be written
        write_atomically(page, as_page(document))


@contextmanager
def progress_bar(activity: str) -> Iterator[Callable[..., None]]:
    """Show a bar on a terminal while the block runs. Call the result with an activity, and how much is done of what."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(activity, total=None)

        def show(activity: str, done: int = 0, total: int | None = None) -> None:
            bar.tasks[task].total = total  # `update` would take None to mean "unchanged", and not "unknown"
            bar.update(task, description=activity, completed=done, refresh=activity != bar.tasks[task].description)

        yield show
