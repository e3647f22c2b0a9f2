"""Derives a configuration from a repository, learns from its history, and says in Markdown what was found."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent

from triage.assemble import ClassifierSettings
from triage.auto import Cache, Listener
from triage.config import Config
from triage.config.folder import PLAYBOOK_FILE
from triage.config.overlay import OWN_FOLDER, OwnFiles, lay_over
from triage.evaluate import Evaluation, evaluate
from triage.export import ExportReport, export_issues, repository_labels
from triage.github.lookups import Lookups
from triage.github.repository import Repository
from triage.learn import LearningReport, learn
from triage.model.encoder import load_encoder
from triage.model.scorer import LEAST_HISTORY
from triage.read.history import Export, read_history
from triage.report.escape import markdown
from triage.report.evaluation import first_summary, next_target, seldom_labels
from triage.report.render import as_markdown
from triage.scaffold.folder import Automation, find_automation, write_configuration
from triage.scaffold.sources import ApiSource
from triage.support.errors import Warn
from triage.support.wording import named

TEST_SHARE = "0.2"  # the newest issues, on which `evaluate` tests
_EXPORT_TIME_LIMIT = timedelta(minutes=25)  # leaves most of the job's time to learning and to saving the caches
_EXPORT_SHARE = 0.5  # of the requests that this run may use; the sweep that follows has the rest
_MOST_REPLAYED = 300  # of the newest issues that maintainers handled
_MOST_NAMED = 6  # labels of each role
_LONGEST_PLAYBOOK = 50_000  # characters; the summary leaves out a longer playbook.toml


@dataclass(frozen=True)
class Learning:
    """What was derived and learned, and where it is."""

    repository: str
    config: Config
    report: LearningReport
    cache: Cache
    had_whole_history: bool
    lacked_encoder: bool  # the configuration names a sentence encoder, and it could not be loaded
    is_first: bool = False  # there was no cache to build on

    def summary(self, warn: Warn, *, replays: bool) -> str:
        """Say what was learned. With `replays`, which is slow, also say how the bot would do on the newest issues."""
        paragraphs = [f"## Learned {markdown(self.repository)}", " ".join(_findings(self.config, self.report))]
        if replays:
            local = ClassifierSettings("local", model_path=self.report.path)
            replay = evaluate(
                [self.cache.history], self.config, local, None, warn, split=TEST_SHARE, limit=_MOST_REPLAYED
            )
            paragraphs += _record(replay)
        return "\n\n".join([*paragraphs, *_offer(self.cache.derived)]) + "\n\n"


def derive_and_learn(
    repository: Repository, own_files: OwnFiles, cache: Cache, settings: ClassifierSettings, listener: Listener
) -> Learning:
    """Bring the history up to date, and then replace the derived folder and the model, both or neither."""
    history, derived, warn = cache.history, cache.derived, listener.warn
    labels, automation = repository_labels(repository), _automation(repository, warn)
    # The export needs the bot's own labels, and a mistake in the repository's files should not wait for it.
    config = derive(Export([], labels, repository.name), automation, own_files)
    exported = export_history(repository, config, history, listener, share=_EXPORT_SHARE)
    with _drafted(Export(read_history([history]), labels, repository.name), automation) as draft:
        config = lay_over(draft, own_files)
        lacks_encoder = bool(config.playbook.related.encoder) and load_encoder(config, warn) is None
        is_whole = exported.stopped is None
        report = learn(
            [history], config, cache.model, is_whole=is_whole, progress=listener.log, settings=settings, warn=warn
        )
        shutil.rmtree(derived, ignore_errors=True)
        shutil.copytree(draft, derived)
    for line in report.lines():
        listener.log(line)
    return Learning(repository.name, config, report, cache, is_whole, lacks_encoder)


def derive(export: Export, automation: Automation, own_files: OwnFiles) -> Config:
    """The configuration alone, with nothing learned and nothing kept."""
    with _drafted(export, automation) as draft:
        return lay_over(draft, own_files)


def derive_without_history(repository: Repository, own_files: OwnFiles, warn: Warn) -> Config:
    """Derive from the labels and forms alone. That is enough for an export, which must know the bot's own labels."""
    return derive(Export([], repository_labels(repository), repository.name), _automation(repository, warn), own_files)


def export_history(
    repository: Repository, config: Config, path: Path, listener: Listener, share: float = 1
) -> ExportReport:
    report = export_issues(repository, config, path, listener.on_export, time_limit=_EXPORT_TIME_LIMIT, share=share)
    for warning in report.warnings:
        listener.warn(warning)
    listener.log(f"The history holds {report.issues:,} issues, {report.changed:,} of them new or changed.")
    if report.stopped:
        listener.warn(f"The history is incomplete. {report.stopped} If it is cached, the next run fetches the rest.")
    return report


@contextmanager
def _drafted(export: Export, automation: Automation) -> Iterator[Path]:
    """A temporary folder that holds the derived configuration."""
    with TemporaryDirectory() as scratch:
        draft = Path(scratch, "configuration")
        write_configuration(draft, export, automation, only_labels=True)
        yield draft


def _automation(repository: Repository, warn: Warn) -> Automation:
    """Find the forms and labeler files. A deleted label that a form still names is left out, as GitHub does."""
    found, lookups = find_automation([ApiSource(repository)], warn), Lookups(repository)
    forms = [form._replace(labels=tuple(filter(lookups.usable_label, form.labels))) for form in found.forms]
    return replace(found, forms=forms)


def _findings(config: Config, report: LearningReport) -> Iterator[str]:
    forbidden = [label.name for label in config.labels.values() if config.is_forbidden(label.name)]
    roles = {"Areas": config.areas, "Types": config.types, "Issue types learned": report.issue_types}
    yield f"It has {report.issues:,} issues. {report.handling}"
    for role, names in (roles | {"Left to people": forbidden}).items():
        yield f"{role}: {named(map(markdown, names), _MOST_NAMED) or 'none'}."
    yield f"Rules: {len(config.playbook.rules):,}."
    if report.labels_learned:
        yield f"History is sure enough for the bot to add {report.labels_trusted:,} labels, and it suggests the others."
    elif report.handled < LEAST_HISTORY:
        yield "That is too little history to learn from, so the bot suggests an area unless a rule adds one."
    else:
        yield "Maintainers hardly use the labels that the bot may add, so it adds one only where a rule says so."
    yield from map(markdown, report.measuring)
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
        f"`{OWN_FOLDER.as_posix()}/{PLAYBOOK_FILE}`. To take it over, commit that whole file, or the whole artifact."
    )
    text = (derived / PLAYBOOK_FILE).read_text("utf-8")
    if len(text) <= _LONGEST_PLAYBOOK:
        yield f"<details><summary>{PLAYBOOK_FILE}</summary>"
        yield indent(text, "    ")  # so that no label's name can end the block
        yield "</details>"
