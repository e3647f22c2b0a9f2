"""`triage test-name`, which needs no configuration or model, and has a module of its own so that it loads none."""

from pathlib import Path

import click

from triage.cli import options
from triage.report.actions import headed_rows
from triage.report.escape import json_line, plain
from triage.testnames import Checkout, DecodedTest, decode

_LONGEST_TEST_NAME = 300  # characters of it that are printed
_COLOURS = {"Mistake": "yellow", "Rerun": "cyan"}  # of a decoded test's rows, by their heading


@click.command("test-name")
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@options.source_dir
@options.output_format
def test_name(names: tuple[str, ...], source_dir: Path | None, output_format: str) -> None:
    """Decode PyTorch's generated test names and show how to rerun them.

    A NAME is TestLinalgCUDA.test_matmul_cuda_float32, a DISABLED issue's title, a pytest id, a bare method name or
    a FAILED line from a log.
    """
    checkout = Checkout(source_dir) if source_dir else None
    for index, name in enumerate(names):
        test = decode(name, checkout)
        if output_format == "json":
            click.echo(json_line(test.model_dump()))
            continue
        if index:
            click.echo()
        _print_test(test, source_dir)


def _print_test(test: DecodedTest, source_dir: Path | None) -> None:
    """Print a test's name and its rows. A heading that repeats is printed only once."""
    click.secho(plain(test.name, _LONGEST_TEST_NAME), bold=True, underline=True)
    previous = None
    for heading, text in headed_rows(test):
        click.secho(f"  {'' if heading == previous else heading:<12}", dim=True, nl=False)
        click.secho(text, fg=_COLOURS.get(heading), bold=heading == "Template")
        previous = heading
    if note := _why_incomplete(test, source_dir):
        click.secho(f"  {plain(note)}", dim=True, italic=True)


def _why_incomplete(test: DecodedTest, source_dir: Path | None) -> str | None:
    if test.template is None:
        return "No test name here. One looks like TestLinalgCUDA.test_matmul_cuda_float32."
    if test.line:
        return None
    if source_dir:
        return f"No template in {source_dir} makes this name, so it is read from the name alone."
    return "Give --source a PyTorch checkout to settle the guesses and find the file." if test.guessed else None
