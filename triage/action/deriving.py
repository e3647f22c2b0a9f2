"""Derives a configuration from a repository, learns from its history, and says in the summary what was found."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from textwrap import indent

from triage.action.inputs import Inputs
from triage.action.job import Job
from triage.action.maintenance import TEST_SHARE, export
from triage.assemble import ClassifierSettings
from triage.config import Config
from triage.config.folder import PLAYBOOK_FILE
from triage.config.forms import FORMS_NAME
from triage.config.overlay import OWN_FOLDER, lay_over
from triage.evaluate import Evaluation, evaluate
from triage.export.exporting import repository_labels
from triage.github.repository import Repository
from triage.learn import LearningReport, learn
from triage.model.scorer import LEAST_HISTORY
from triage.read.history import Export, read_history
from triage.report.as_markdown import as_markdown
from triage.report.escape import markdown
from triage.report.evaluation import first_summary, next_target, seldom_labels
from triage.scaffold.folder import find_automation, write_configuration
from triage.scaffold.sources import ApiSource

_MOST_REPLAYED = 300  # of the newest issues that maintainers handled
_MOST_NAMED = 6  # labels of each role
_LONGEST_PLAYBOOK = 50_000  # characters of it that the summary shows


def derive_and_learn(
    job: Job, inputs: Inputs, repository: Repository, derived: Path, own_files: Mapping[str, str], *, replays: bool
) -> bool:
    """Return whether the history was whole."""
    assert inputs.model_path
    labels, automation = repository_labels(repository), find_automation([ApiSource(repository)], job.warn)

    def derive(folder: Path, history: Sequence[Path]) -> Config:
        shutil.rmtree(folder / FORMS_NAME, ignore_errors=True)
        write_configuration(
            folder, Export(read_history(history), labels, repository.name), automation, only_labels=True
        )
        return lay_over(folder, own_files)

    # The export needs the bot's own labels, and a mistake in the repository's files should not wait for it.
    history = export(job, inputs, derive(job.scratch_file("draft"), []), repository)
    config = derive(derived, [history.path])
    report = learn([history.path], config, inputs.model_path, progress=lambda line: job.log([line]))
    job.log(report.lines())
    paragraphs = [f"## Learned {markdown(repository.name)}", " ".join(_findings(config, report))]
    if replays:
        local = ClassifierSettings("local", model_path=inputs.model_path)
        replay = evaluate([history.path], config, local, None, job.warn, split=TEST_SHARE, limit=_MOST_REPLAYED)
        paragraphs += _record(replay)
    job.summarise("\n\n".join([*paragraphs, *_offer(derived)]) + "\n\n")
    job.output("config-path", str(derived))
    return history.stopped is None


def _findings(config: Config, report: LearningReport) -> Iterator[str]:
    forbidden = [label.name for label in config.labels.values() if config.is_forbidden(label.name)]
    roles = {"Areas": config.areas, "Types": config.types, "Issue types learned": report.issue_types}
    yield f"It has {report.issues:,} issues. {report.handling}"
    for role, names in (roles | {"Left to people": forbidden}).items():
        more = f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
        yield f"{role}: {', '.join(map(markdown, names[:_MOST_NAMED])) or 'none'}{more}."
    yield f"Rules: {len(config.playbook.rules):,}."
    if report.labels_learned:
        yield f"History is sure enough for the bot to add {report.labels_trusted:,} labels, and it suggests the others."
    elif report.handled < LEAST_HISTORY:
        yield "That is too little history to learn from, so the bot suggests an area unless a rule adds one."
    else:
        yield "Maintainers do without the labels that the bot may add, so it adds one only where a rule says so."
    yield f"It comments, closes, edits or assigns only where a file in `{OWN_FOLDER.as_posix()}` says so."


def _record(replay: Evaluation) -> Iterator[str]:
    if not replay.trained_on:
        yield "Maintainers have handled too few issues to tell how often they would agree with the bot."
        return
    yield as_markdown(first_summary(replay)).rstrip()
    if seldom_labels(replay) and (setting := next_target(replay)):
        yield f"These are the lines for `{OWN_FOLDER.as_posix()}/{PLAYBOOK_FILE}`:"
        yield f"```toml\n[certainty]\ntarget_precision = {setting:g}\n```"


def _offer(derived: Path) -> Iterator[str]:
    yield (
        "The derived configuration is this run's artifact `triage-configuration`. To add to it, put a few lines into "
        f"`{OWN_FOLDER.as_posix()}/{PLAYBOOK_FILE}`. To take it over, put the whole artifact into that folder."
    )
    text = (derived / PLAYBOOK_FILE).read_text("utf-8")[:_LONGEST_PLAYBOOK]
    yield f"<details><summary>{PLAYBOOK_FILE}</summary>"
    yield indent(text, "    ")  # so that no label's name can end the block
    yield "</details>"
