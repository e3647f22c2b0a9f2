"""`config-dir: auto`: what each kind of run does with the cache, which `action.yml` carries from run to run.

A scheduled or manual run renews it, an event's run only reads it, and a pull request's evaluation works on a copy.
"""

import shutil
from pathlib import Path

from triage.action.commands import evaluate, run_command
from triage.action.job import ISSUE_EVENTS, Inputs, Job, event_payload
from triage.apply.label_setup import ForeignLabels, create_own_labels
from triage.assemble import ClassifierSettings
from triage.auto import Cache, Listener, RelearningFailed, UnusableCache, blaming_own_files, committed_files
from triage.config import Config
from triage.config.overlay import OwnFiles, lay_over
from triage.github.errors import OutOfBudget, Unavailable
from triage.github.lookups import Lookups
from triage.github.repository import Repository
from triage.model.encoder import forbid_downloads
from triage.support.errors import ConfigError, InputError

_CHECK_THE_SCHEDULE = (
    "Check that the scheduled workflow is enabled, since GitHub switches it off after 60 quiet days. "
    "Run it by hand to learn now."
)


def run(job: Job, inputs: Inputs, repository: Repository) -> bool:
    cache = Cache(Path(job.environ.get("RUNNER_TEMP") or ".") / "triage-auto")
    if inputs.model_path or inputs.history_path:
        job.warn("With `config-dir: auto` the action keeps its own files, so model-path and history-path are not used.")
    run_with_cache = _run_for_event if job.event in ISSUE_EVENTS else _run_scheduled_or_by_hand
    if job.event in ("pull_request", "pull_request_target") and inputs.command == "evaluate":
        cache, run_with_cache = _copy(cache, job), _run_for_pull_request
    inputs = inputs.model_copy(update={"model_path": cache.model, "history_path": cache.history})
    return run_with_cache(job, inputs, repository, cache)


def _run_for_event(job: Job, inputs: Inputs, repository: Repository, cache: Cache) -> bool:
    """Use the cache as it is. Whatever prevents that is raised as a `ConfigError`, which keeps an event's run green."""
    forbid_downloads()  # this run could not save them, so every event would download them again
    try:
        config = cache.configuration(repository)
    except UnusableCache as error:
        raise ConfigError(f"{error} {_CHECK_THE_SCHEDULE}") from None
    except (InputError, Unavailable, OutOfBudget) as error:
        raise ConfigError(str(error)) from None
    try:
        return run_command(job, inputs, config, repository)
    except ForeignLabels:
        raise ConfigError(f"{repository.name} lacks the labels that the bot learned. {_CHECK_THE_SCHEDULE}") from None


def _run_scheduled_or_by_hand(job: Job, inputs: Inputs, repository: Repository, cache: Cache) -> bool:
    own_files = committed_files(repository)
    is_fresh = _renew_if_due(job, inputs, repository, cache, own_files)
    config = lay_over(cache.derived, own_files)
    if inputs.command == "triage" and not inputs.dry_run:
        create_own_labels(Lookups(repository), config)
    if inputs.command == "evaluate":  # it exports too, even when no learning was due
        cache.discard_damaged_history(repository, job.warn)
    with blaming_own_files(repository, config):
        return (inputs.command == "learn" or run_command(job, inputs, config, repository)) and is_fresh


def _renew_if_due(job: Job, inputs: Inputs, repository: Repository, cache: Cache, own_files: OwnFiles) -> bool:
    """Return False if learning failed. The run then goes on with what it had learned before."""
    is_sweep_by_hand = job.event == "workflow_dispatch" and inputs.command == "triage" and not inputs.issue_number
    is_asked = inputs.command == "learn" or is_sweep_by_hand
    listener = Listener(job.warn, job.log, on_start=lambda: job.output("exported", "true"))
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


def _run_for_pull_request(job: Job, inputs: Inputs, repository: Repository, cache: Cache) -> bool:
    """Compare the proposed files with the default branch's. It sets no output that would have the cache saved."""
    if job.event == "pull_request_target":
        forbid_downloads()  # this job has secrets, so a stranger must not choose an encoder for it to run
    proposed = _proposed_files(job, repository)

    def configuration(own_files: OwnFiles) -> Config:
        local = ClassifierSettings("local")  # measuring a language model costs money, and this copy is thrown away
        try:
            cache.refresh(repository, own_files, local, Listener(job.warn, job.log))
        except RelearningFailed as error:
            job.warn(str(error))
        return lay_over(cache.derived, own_files)

    try:
        current = configuration(committed_files(repository))
    except (ConfigError, InputError) as error:  # the pull request may be the one that mends it
        job.warn(f"The default branch's files cannot be used, so this compares with the derived settings. {error}")
        current = configuration(OwnFiles({}))
    cache.discard_damaged_history(repository, job.warn)
    config = lay_over(cache.derived, proposed)
    job.warn(*config.warnings)
    return evaluate(job, inputs, inputs.applied_to(config), repository, against=inputs.applied_to(current))


def _proposed_files(job: Job, repository: Repository) -> OwnFiles:
    """GitHub serves a fork's head commit from the repository that the pull request is for."""
    match event_payload(job.environ):
        case {"pull_request": {"head": {"sha": str(commit)}}} if commit:
            files = committed_files(repository, commit)
            # A commit that GitHub does not have would look like one that deletes the folder, so check that it exists.
            if files.texts or repository.files_in("", (), list_others=True, commit=commit):
                return files
            raise InputError(f"GitHub does not show the pull request's commit {commit}. Run the job again.")
    raise InputError("The event names no pull request's head commit. Check the file at GITHUB_EVENT_PATH.")
