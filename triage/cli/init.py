"""`triage init`: a configuration folder for another repository."""

import shlex
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from triage.cli import options
from triage.cli.connection import connect_from_environment
from triage.config import Config
from triage.config.overlay import OWN_FOLDER
from triage.config.playbook import Playbook
from triage.export.exporting import export_issues, repository_labels
from triage.read.history import Export, read_export, read_history
from triage.report.escape import plain
from triage.scaffold.folder import (
    WORKFLOW_FILES,
    Proposed,
    check_free,
    find_automation,
    write_configuration,
    write_workflows,
)
from triage.scaffold.sources import sources_for
from triage.support.files import write_atomically

if TYPE_CHECKING:
    from triage.github.repository import Repository

_HISTORY_FILE = "history.jsonl.gz"
_LONGEST_ROW = 400  # characters of label names in one row of the summary


@click.command("init")
@click.argument("name", required=False, metavar="[OWNER/REPO]")
@click.option(
    "--from",
    "history",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Labelled issues, as `triage export` writes them, in place of a repository. With none, a file that holds [].",
)
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="The folder to write."
)
@click.option("--force", is_flag=True, help="Replace the configuration that is in the folder.")
def command(name: str | None, history: Path | None, out: Path, force: bool) -> None:
    """Make a configuration, with rules and workflows, from a repository's labels, issue forms and history.

    With OWNER/REPO it also exports the history into the folder, for `learn` and `evaluate`.
    """
    if (name is None) == (history is None):
        raise click.UsageError("Give either OWNER/REPO or --from FILE.")
    if not force:
        check_free(out)
    history = history or out / _HISTORY_FILE
    with connect_from_environment(name) if name else nullcontext() as repository:
        automation = find_automation(sources_for(out, repository), options.warn)
        export = _fetch(repository, history) if repository else read_export([history])
    if not export.labels:
        options.warn("The history names no labels. Check that labels.json lists those that the bot may apply.")
    write_workflows(out)
    _show(export, write_configuration(out, export, automation), history, out)


def _fetch(repository: "Repository", history: Path) -> Export:
    with Console(stderr=True).status("Exporting") as status:
        labels = repository_labels(repository)
        report = export_issues(
            repository,
            Config(history.parent, {}, {}, Playbook()),
            history,
            lambda done, total: status.update(f"Exporting: {done:,} of {total:,} issues"),
        )
    if report.stopped:
        options.warn(f"The history is incomplete. {report.stopped} `triage export` to {history} goes on from here.")
    if not (ignored := history.with_name(".gitignore")).exists():
        write_atomically(ignored, f"{history.name}\n")
    return Export(read_history([history]), labels, repository.name)


def _show(export: Export, proposed: Proposed, history: Path, out: Path) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    console.print(plain(f"Wrote {out}, from {len(export.labels):,} labels and {len(export.issues):,} issues."))
    table, scheme = Table.grid(padding=(0, 2), pad_edge=True), proposed.scheme
    roles = {"Areas": scheme.areas, "Types": scheme.types, "Forbidden": scheme.forbidden, "Grave": scheme.grave}
    roles["Waiting"] = (proposed.waiting_label,) if proposed.waiting_label else ()
    for heading, names in roles.items():
        table.add_row(Text(heading, "bold"), Text(plain(", ".join(names), _LONGEST_ROW) or "none found"))
    for origin, rules in proposed.rules.items():
        unfinished = sum(bool(rule.obstacle) for rule in rules)
        rest = f", and {unfinished} commented out for you to finish" if unfinished else ""
        table.add_row(Text("Rules", "bold"), Text(plain(f"{len(rules) - unfinished} from {origin}{rest}")))
    console.print("", table, "", "Check these in playbook.toml. Then:", sep="\n")
    file, folder = shlex.quote(str(history)), shlex.quote(str(out))
    with_history = [f"triage learn {file} --config {folder}", f"triage evaluate {file} --config {folder} --split 20%"]
    for line in (
        *(with_history if export.issues else ()),
        f"triage doctor {export.repository or 'OWNER/REPO'} --config {folder} --create-labels",
        "mkdir -p .github/workflows",
        *(f"mv {shlex.quote(str(out / name))} .github/workflows/{usual}" for name, usual in WORKFLOW_FILES.items()),
        *([] if out.resolve().match(str(OWN_FOLDER)) else [f"mv {folder} {OWN_FOLDER}  # where they look for it"]),
    ):
        console.print(f"  {plain(line)}", style="cyan", soft_wrap=True)
