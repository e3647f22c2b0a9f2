"""The commands that set the bot up for a repository: `init` writes a configuration, and `doctor` checks it."""

import shlex
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial
from pathlib import Path

import click

from triage.assemble import ClassifierSettings
from triage.cli import options
from triage.cli.connection import connect_from_environment, open_repository
from triage.config import Config
from triage.config.overlay import OWN_FOLDER
from triage.config.playbook import Playbook
from triage.doctor import classifier_checks, diagnose
from triage.export import export_issues, repository_labels
from triage.github.repository import Repository
from triage.read.history import Export, read_export, read_history
from triage.report.escape import json_line, plain
from triage.scaffold import folder
from triage.scaffold.sources import sources_for
from triage.support.files import MEGABYTE, read_text, write_atomically
from triage.support.wording import named

_HISTORY_FILE = "history.jsonl.gz"
_MOST_NAMED = 20  # labels of each role, in what `init` prints
_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


@click.command("init")
@click.argument("name", required=False, metavar="[OWNER/REPO]")
@click.option(
    "--from",
    "history",
    type=options.PATH,
    metavar="FILE",
    help="Labelled issues, as `triage export` writes them, in place of a repository. The file may hold only [].",
)
@click.option("--out", required=True, type=options.FOLDER, metavar="DIR", help="The folder to write.")
@click.option("--force", is_flag=True, help="Replace the configuration that is in the folder.")
def init(name: str | None, history: Path | None, out: Path, force: bool) -> None:
    """Make a configuration, with rules and workflows, from a repository's labels, issue forms and history.

    With OWNER/REPO it also exports the history into the folder, for `learn` and `evaluate`.
    """
    if (name is None) == (history is None):
        raise click.UsageError("Give either OWNER/REPO or --from FILE.")
    if not force:
        folder.check_free(out)
    history = history or out / _HISTORY_FILE
    with connect_from_environment(name) if name else nullcontext() as repository:
        automation = folder.find_automation(sources_for(out, repository), options.warn)
        export = _fetch(repository, history) if repository else read_export([history])
    if not export.labels:
        options.warn("The history names no labels. Check that labels.json lists those that the bot may apply.")
    folder.write_workflows(out)
    proposed = folder.write_configuration(out, export, automation)
    click.echo(plain(f"Wrote {out}, from {len(export.labels):,} labels and {len(export.issues):,} issues.") + "\n")
    _print_proposed(proposed)
    _print_next_steps(export, history, out)


def _fetch(repository: Repository, history: Path) -> Export:
    labels, no_config = repository_labels(repository), Config(history.parent, {}, {}, Playbook())
    ignore_file = history.with_name(".gitignore")
    ignored = read_text(ignore_file, MEGABYTE).splitlines() if ignore_file.exists() else []
    if history.name not in ignored:  # before the export, which saves what it has even if it fails
        write_atomically(ignore_file, "".join(f"{line}\n" for line in (*ignored, history.name)))
    with options.progress_bar("Exporting issues") as show:
        report = export_issues(repository, no_config, history, partial(show, "Exporting issues"))
    options.warn(*report.warnings)
    if report.stopped:
        options.warn(f"The history is incomplete. {report.stopped} `triage export` to {history} goes on from here.")
    return Export(read_history([history]), labels, repository.name)


def _print_proposed(proposed: folder.Proposed) -> None:
    scheme = proposed.scheme
    roles = {"Areas": scheme.areas, "Types": scheme.types, "Forbidden": scheme.forbidden, "Grave": scheme.grave}
    roles["Waiting"] = (proposed.waiting_label,) if proposed.waiting_label else ()
    rows = [(heading, named(names, _MOST_NAMED) or "none found") for heading, names in roles.items()]
    for origin, rules in proposed.rules.items():
        unfinished = sum(bool(rule.obstacle) for rule in rules)
        rest = f", and {unfinished} commented out for you to finish" if unfinished else ""
        rows.append(("Rules", f"{len(rules) - unfinished} from {origin}{rest}"))
    for heading, text in rows:
        click.echo(f"  {click.style(f'{heading:<11}', bold=True)}{plain(text)}")


def _print_next_steps(export: Export, history: Path, out: Path) -> None:
    file, config = shlex.quote(str(history)), shlex.quote(str(out))
    learning = [f"triage learn {file} --config {config}", f"triage evaluate {file} --config {config} --split 20%"]
    steps = learning if export.issues else []
    steps.append(f"triage doctor {export.repository or 'OWNER/REPO'} --config {config} --create-labels")
    steps.append("mkdir -p .github/workflows")
    for name, usual_name in folder.WORKFLOW_FILES.items():
        steps.append(f"mv {shlex.quote(str(out / name))} .github/workflows/{usual_name}")
    if not out.resolve().match(str(OWN_FOLDER)):
        steps.append(f"mv {config} {OWN_FOLDER}  # where the workflows look for it")
    click.echo("\nCheck these in playbook.toml. Then:")
    for step in steps:
        click.secho(f"  {plain(step)}", fg="cyan")


@click.command("doctor")
@options.repository
@click.option("--create-labels", is_flag=True, help="Create the configuration's labels that the repository lacks.")
@options.config_dir_or_auto
@options.classifier_settings
@options.source_dir
@options.output_format
def doctor(
    name: str, create_labels: bool, config_dir: Path | None, settings: ClassifierSettings, output_format: str
) -> None:
    """Check a repository's labels, the token's permissions and access to the models."""
    with open_repository(name, config_dir, settings) as (repository, config, settings):
        diagnosis = diagnose(repository, config, create_labels=create_labels, extra=classifier_checks(config, settings))
    for check in diagnosis.checks:
        status = click.style(f"{check.status:<8}", fg=_COLOURS[check.status], bold=True)
        line = f"{status} {check.subject:<15}{plain(check.detail)}"
        click.echo(json_line(asdict(check)) if output_format == "json" else line)
    if not diagnosis.ok:
        raise SystemExit(1)
