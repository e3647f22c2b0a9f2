"""`config-dir: auto`: what each kind of run does with the cache, which `action.yml` carries from run to run.

A scheduled or manual run renews it. An event's run may only read it, and leaves its issue alone if it cannot.
A pull request's evaluation works on a copy.
"""

import shutil
from pathlib import Path
from typing import Protocol

from triage.action.inputs import ISSUE_EVENTS, Inputs, event_payload
from triage.action.job import Job
from triage.apply.label_setup import ForeignLabels, create_own_labels
from triage.assemble import ClassifierSettings
from triage.auto import Cache, Listener, RelearningFailed, UnusableCache, blaming_own_files, committed_files
from triage.config import Config
from triage.config.overlay import OwnFiles, lay_over
from triage.github.errors import OutOfBudget, Unavailable
from triage.github.lookups import Lookups
from triage.github.repository import Repository
from triage.model.encoder import forbid_downloads
from triage.plan import Outcome
from triage.report.summary import lines_summary
from triage.support.errors import ConfigError, InputError

_CHECK_THE_SCHEDULE = (
    "Check that the scheduled workflow is enabled, since GitHub switches it off after 60 quiet days. "
    "Run it by hand to learn now."
)


class Command(Protocol):
    def __call__(self, inputs: Inputs, config: Config, against: Config | None = None) -> bool: ...


def run(job: Job, inputs: Inputs, repository: Repository, command: Command) -> bool:
    cache = Cache(Path(job.environ.get("RUNNER_TEMP") or ".") / "triage-auto")
    if inputs.model_path or inputs.history_path:
        job.warn("With `config-dir: auto` the action keeps its own files, so model-path and history-path are not used.")
    event, run_with_cache = job.environ.get("GITHUB_EVENT_NAME"), _run_scheduled_or_by_hand
    if event in ISSUE_EVENTS:
        run_with_cache = _run_for_event
    elif event in ("pull_request", "pull_request_target") and inputs.command == "evaluate":
        cache, run_with_cache = _copy(cache, job), _run_for_pull_request
    inputs = inputs.model_copy(update={"model_path": cache.model, "history_path": cache.history})
    return run_with_cache(job, inputs, repository, cache, command)


def _run_for_event(job: Job, inputs: Inputs, repository: Repository, cache: Cache, command: Command) -> bool:
    """Use the cache as it is. The run stays green if it cannot, since GitHub would mail a failure to the reporter."""
    forbid_downloads()  # this run could not save them, so every event would download them again
    try:
        config = cache.configuration(cache.check(), OwnFiles(committed_files(repository)))
    except UnusableCache as error:
        return _leave_issue(job, f"{error} {_CHECK_THE_SCHEDULE}")
    except (ConfigError, InputError, Unavailable, OutOfBudget) as error:
        return _leave_issue(job, str(error))
    try:
        return command(inputs, config)
    except ForeignLabels:
        return _leave_issue(job, f"{repository.name} lacks the labels that the bot learned. {_CHECK_THE_SCHEDULE}")
    except ConfigError as error:
        return _leave_issue(job, str(error))


def _leave_issue(job: Job, reason: str) -> bool:
    job.warn(f"This run leaves the issue as it is. {reason}")
    job.summarise(lines_summary("Issue triage", ["The issue was not triaged."], job.warnings))
    for name, value in {"outcome": Outcome.SKIPPED, "labels": "[]", "plans": "[]"}.items():
        job.output(name, value)
    return True


def _run_scheduled_or_by_hand(job: Job, inputs: Inputs, repository: Repository, cache: Cache, command: Command) -> bool:
    own_files = OwnFiles(committed_files(repository))
    is_fresh = _renew_if_due(job, inputs, repository, cache, own_files)
    config = lay_over(cache.derived, own_files)
    if inputs.command == "triage" and not inputs.dry_run:
        create_own_labels(Lookups(repository), config)
    if inputs.command == "evaluate":  # it exports too, even when no learning was due
        cache.discard_damaged_history(repository, job.warn)
    with blaming_own_files(repository, config):
        return (inputs.command == "learn" or command(inputs, config)) and is_fresh


def _renew_if_due(job: Job, inputs: Inputs, repository: Repository, cache: Cache, own_files: OwnFiles) -> bool:
    """Return False if learning failed, and the run can go on with what it had."""
    by_hand = job.environ.get("GITHUB_EVENT_NAME") == "workflow_dispatch"
    is_asked = inputs.command == "learn" or (by_hand and inputs.command == "triage" and not inputs.issue_number)
    listener = Listener(job.warn, lambda line: job.log([line]), lambda: job.output("exported", "true"))
    settings = inputs.classifier_settings(job.workspace)
    try:
        learning = cache.refresh(repository, own_files, settings, listener, is_asked=is_asked)
    except RelearningFailed as error:
        job.error(str(error))
        return False
    if learning:
        job.output("learned", "true")
        job.output("config-path", str(cache.derived))
        job.summarise(learning.summary(job.warn, replays=is_asked or learning.is_first))
    return True


def _copy(cache: Cache, job: Job) -> Cache:
    copy = Cache(job.scratch_file(cache.folder.name))
    if cache.folder.is_dir():
        shutil.copytree(cache.folder, copy.folder, symlinks=True)
    if cache.history.is_file():
        shutil.copy(cache.history, copy.history)
    return copy


def _run_for_pull_request(job: Job, inputs: Inputs, repository: Repository, cache: Cache, command: Command) -> bool:
    """Compare the proposed files with the default branch's. It sets no output that would have the cache saved."""
    if job.environ["GITHUB_EVENT_NAME"] == "pull_request_target":
        forbid_downloads()  # this job has secrets, so a stranger must not choose an encoder for it to run
    proposed = OwnFiles(_proposed_files(job, repository))

    def configuration(own_files: OwnFiles) -> Config:
        local = ClassifierSettings("local")  # a language model's curve would be paid for, and then lost
        try:
            cache.refresh(repository, own_files, local, Listener(job.warn, lambda line: job.log([line])))
        except RelearningFailed as error:
            job.warn(str(error))
        return lay_over(cache.derived, own_files)

    try:
        current = configuration(OwnFiles(committed_files(repository)))
    except (ConfigError, InputError) as error:  # the pull request may be the one that mends it
        job.warn(f"The default branch's files cannot be used, so this compares with the derived settings. {error}")
        current = configuration(OwnFiles({}))
    cache.discard_damaged_history(repository, job.warn)
    return command(inputs, lay_over(cache.derived, proposed), against=current)


def _proposed_files(job: Job, repository: Repository) -> dict[str, str]:
    """GitHub serves a fork's head commit from the repository that the pull request is for."""
    match event_payload(job.environ):
        case {"pull_request": {"head": {"sha": str(commit)}}} if commit:
            files = committed_files(repository, commit)
            # Without this look, a missing commit would pass for one that deletes the folder.
            if files or repository.files_in("", (), list_others=True, commit=commit):
                return files
            raise InputError(f"GitHub does not show the pull request's commit {commit}. Run the job again.")
    raise InputError("The event names no pull request's head commit. Check the file at GITHUB_EVENT_PATH.")
