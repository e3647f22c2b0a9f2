"""Options that several commands share."""

from pathlib import Path

import click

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
