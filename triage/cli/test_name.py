"""`triage test-name`: trace generated test names back to their templates."""

from pathlib import Path

import click
from rich.console import Console
from rich.text import Text

from triage.cli import options
from triage.report.actions import headed_rows
from triage.report.escape import json_line, plain
from triage.testnames import Checkout, DecodedTest, decode

_LONGEST_TITLE = 300  # characters of the given name that are printed above its rows
_STYLES = {"Template": "bold", "Mistake": "yellow", "Rerun": "cyan"}


@click.command("test-name")
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@options.source_dir
@options.output_format
def command(names: tuple[str, ...], source_dir: Path | None, output_format: str) -> None:
    """Decode PyTorch's generated test names and show how to rerun them.

    A NAME is TestLinalgCUDA.test_matmul_cuda_float32, a DISABLED issue's title, a pytest id, a bare method name or
    a FAILED line from a log.
    """
    checkout = Checkout(source_dir) if source_dir else None
    console = Console(soft_wrap=True)  # a wrapped command could not be pasted
    for index, name in enumerate(names):
        test = decode(name, checkout)
        if output_format == "json":
            click.echo(json_line(test.model_dump()))
            continue
        if index:
            console.print()
        _show(console, test, source_dir)


def _show(console: Console, test: DecodedTest, source_dir: Path | None) -> None:
    """Print a test's name and its rows. A heading that repeats is printed only once."""
    console.print(Text(plain(test.name, _LONGEST_TITLE), "bold underline"))
    previous = None
    for heading, text in headed_rows(test):
        margin = f"  {'' if heading == previous else heading:<12}"
        console.print(Text.assemble((margin, "dim"), (text, _STYLES.get(heading, ""))))
        previous = heading
    if note := _note(test, source_dir):
        console.print(Text(f"  {plain(note)}", "dim italic"))


def _note(test: DecodedTest, source_dir: Path | None) -> str | None:
    """Return a closing line that says why the result is incomplete, if it is."""
    if test.template is None:
        return "No test name here. One looks like TestLinalgCUDA.test_matmul_cuda_float32."
    if test.line:
        return None
    if source_dir:
        return f"No template in {source_dir} makes this name, so it is read from the name alone."
    return "Give --source a PyTorch checkout to settle the guesses and find the file." if test.guessed else None
