"""The `triage` command. A subcommand's module is imported only when it runs, so that `plan` starts quickly."""

import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from triage.report.escape import plain
from triage.support.errors import TriageError

_COMMANDS = {
    "triage.cli.inspecting": ("plan", "related"),
    "triage.cli.setting_up": ("init", "doctor"),
    "triage.cli.learning": ("export", "learn", "evaluate"),
    "triage.cli.triaging": ("run", "digest", "undo"),
    "triage.cli.test_name": ("test-name",),
}
_MODULES = {command: module for module, commands in _COMMANDS.items() for command in commands}
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # Python's default of 700 slows the start


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        command: click.Command = getattr(import_module(_MODULES[cmd_name]), cmd_name.replace("-", "_"))
        gc.freeze()  # the modules live until the end, so the collector need not look at them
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
