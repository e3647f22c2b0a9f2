"""The `triage` command. A subcommand's module is imported only when it runs."""

import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from triage.report.escape import plain
from triage.support.errors import TriageError

_COMMANDS = ("plan", "run", "related", "test-name", "evaluate", "export", "init", "learn", "doctor", "digest", "undo")
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # Python's default of 700 slows the start


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        command: click.Command = import_module(f"triage.cli.{cmd_name.replace('-', '_')}").command
        gc.freeze()  # what is loaded by now is never garbage
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TriageError as error:
            raise click.ClickException(plain(str(error))) from None
        except MemoryError:
            raise click.ClickException("The input needs more memory than this machine has. Split it.") from None


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="issue-triage-action")
def main() -> None:
    """First-line triage of GitHub issues."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a title may hold what the terminal's encoding lacks
