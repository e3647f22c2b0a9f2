"""`config-dir: auto`: runs on what an earlier run derived and learned, and renews that when it is due.

`action.yml` carries the cache from run to run, and runs for an issue's events may only read it. All of it is
disposable: a scheduled or manual run that cannot use it makes it anew, and an event's run leaves its issue alone.
"""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import AwareDatetime, BaseModel, ValidationError

from triage.action.inputs import ISSUE_EVENTS, Inputs
from triage.action.job import Job
from triage.apply.label_setup import ForeignLabels, create_own_labels
from triage.assemble import ClassifierSettings
from triage.config import Config
from triage.config.config import BUNDLED, MODEL_FILE
from triage.config.overlay import OWN_FOLDER, lay_over
from triage.errors import ConfigError, InputError, TriageError
from triage.files import write_atomically
from triage.github.errors import OutOfBudget, Unavailable
from triage.github.lookups import Lookups
from triage.github.repository import Repository
from triage.model import Model, load_model
from triage.model.encoder import forbid_downloads, load_encoder
from triage.model.model import stored_curves
from triage.model.opinion import OwnCurves
from triage.plan import Outcome
from triage.read.history import read_history
from triage.report.summary import lines_summary
from triage.warnings import Warn

if TYPE_CHECKING:
    from triage.action.deriving import Learning

Command = Callable[[Inputs, Config], bool]

_RELEARN_AFTER = timedelta(days=7)
_PACKAGE = Path(__file__).parents[1]
_CHECK_THE_SCHEDULE = (
    "Check that the scheduled workflow is enabled, since GitHub switches it off after 60 quiet days. "
    "Run it by hand to learn now."
)


class UnusableCache(TriageError):
    """No issue can be triaged with what the cache holds. The message says why."""


class Receipt(BaseModel):
    """What the run that last learned says of its work."""

    release: str  # a hash of the code that ran
    files: list[str]  # those that it left in the cache
    contents: str  # a hash of them
    own_files: str  # a hash of the repository's own files then
    learned_at: AwareDatetime
    known_labels: set[str]  # the repository's labels then and the bot's own, case-folded
    needed_labels: set[str]  # of the repository's labels then, those that the bot may add or suggest
    had_whole_history: bool
    lacked_encoder: bool


@dataclass(frozen=True)
class Cache:
    """What was derived and learned for a repository. `action.yml` names these places too."""

    folder: Path

    @property
    def derived(self) -> Path:
        return self.folder / "configuration"

    @property
    def model(self) -> Path:
        return self.folder / MODEL_FILE

    @property
    def history(self) -> Path:
        """It is an entry of its own, which an event's run need not fetch."""
        return self.folder.with_name(f"{self.folder.name}-history.jsonl.gz")

    @property
    def _receipt(self) -> Path:
        return self.folder / "receipt.json"

    def check(self, repository: Repository | None = None) -> Receipt:
        """Return the receipt of a cache that can be used, and raise `UnusableCache` for any other.

        What this release wrote, and nothing has changed since, will load. With a repository, its labels are checked
        too, which takes a request for each hundred.
        """
        try:
            receipt = Receipt.model_validate_json(self._receipt.read_bytes())
        except OSError:
            raise UnusableCache("Nothing has been learned yet, or the cache has lost it.") from None
        except ValidationError:
            raise UnusableCache("The cache is damaged, or was made by another release of the bot.") from None
        if receipt.release != _release_hash():
            raise UnusableCache("The cache was made by another release of the bot.")
        if receipt.contents != _files_hash(self.folder, (self.folder / name for name in receipt.files)):
            raise UnusableCache("The cache is damaged.")
        if repository and (gone := receipt.needed_labels - _label_names(repository)):
            raise UnusableCache(f"Labels have been renamed or deleted since the bot learned, such as {min(gone)!r}.")
        return receipt

    def configuration(self, receipt: Receipt, own_files: Mapping[str, str]) -> Config:
        """Lay the repository's own files over what was derived. They may have changed since the bot learned."""
        config = lay_over(self.derived, own_files)
        has_changed = receipt.own_files != _own_files_hash(own_files)
        if has_changed and load_model(self.model).for_config(config).is_for_other_labels:
            raise UnusableCache(f"The bot learned other labels than the files in {OWN_FOLDER.as_posix()} now name.")
        return config

    def is_due(self, receipt: Receipt, repository: Repository, own_files: Mapping[str, str], warn: Warn) -> bool:
        """Whether a cache that can be used should be renewed all the same."""
        return (
            repository.clock.now() - receipt.learned_at >= _RELEARN_AFTER
            or not receipt.had_whole_history
            or receipt.own_files != _own_files_hash(own_files)
            or not _label_names(repository) <= receipt.known_labels
            # This tries a failed download again. While it goes on failing, there is nothing new to learn.
            or (receipt.lacked_encoder and load_encoder(lay_over(self.derived, own_files), warn) is not None)
        )

    def renew(
        self,
        repository: Repository,
        own_files: Mapping[str, str],
        settings: ClassifierSettings,
        warn: Warn,
        progress: Callable[[str], None],
    ) -> "Learning":
        """Derive and learn. If that fails, the configuration and the model stay as they were."""
        from triage.action.deriving import derive_and_learn

        self.discard_damaged_history(repository, warn)
        learning = derive_and_learn(
            repository, own_files, self.history, self.derived, self.model, settings, warn, progress
        )
        config, labels = learning.config, _label_names(repository)
        files = [self.model, *self.derived.rglob("*"), *self.folder.glob("encoder/*/snapshots/**/*")]
        receipt = Receipt(
            release=_release_hash(),
            files=[path.relative_to(self.folder).as_posix() for path in files],
            contents=_files_hash(self.folder, files),
            own_files=_own_files_hash(own_files),
            learned_at=repository.clock.now(),
            known_labels=labels | {name.casefold() for name in config.playbook.own_labels},
            needed_labels=labels & {name.casefold() for name in config.proposable},
            had_whole_history=learning.had_whole_history,
            lacked_encoder=learning.lacked_encoder,
        )
        write_atomically(self._receipt, receipt.model_dump_json())
        return learning

    def discard(self) -> None:
        """Remove all but the history, so that learning cannot keep the old model for being the better one."""
        curves = stored_curves(self.model)
        shutil.rmtree(self.folder, ignore_errors=True)
        if curves:  # they were paid for
            Model(curves=OwnCurves.of(curves)).save(self.model)

    def discard_damaged_history(self, repository: Repository, warn: Warn) -> None:
        """The export and learning read different keys of a row, so the history has to suit both."""
        from triage.export.file import open_export

        try:
            if open_export(self.history, repository).rows:
                read_history([self.history])
        except InputError:
            warn("The history in the cache cannot be read, so it is discarded and exported again.")
            self.history.unlink()


def _release_hash() -> str:
    """Hash the running code and its data. The action runs from a checkout, so it has no installed version."""
    files = (path for path in _PACKAGE.rglob("*") if "__pycache__" not in path.parts)
    return _files_hash(_PACKAGE, (path for path in files if path != BUNDLED / MODEL_FILE))  # PyTorch's, and large


def _files_hash(folder: Path, paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, paths)):
        digest.update(path.relative_to(folder).as_posix().encode())
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _own_files_hash(own_files: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(own_files, sort_keys=True).encode()).hexdigest()


def _label_names(repository: Repository) -> set[str]:
    return {name for name, label in repository.list_labels().items() if not label.archived}


def _own_files(repository: Repository) -> dict[str, str]:
    return repository.files_in(OWN_FOLDER.as_posix(), (".toml", ".json"))


def run(job: Job, inputs: Inputs, repository: Repository, command: Command) -> bool:
    cache = Cache(Path(job.environ.get("RUNNER_TEMP") or ".") / "triage-auto")
    if inputs.model_path or inputs.history_path:
        job.warn("With `config-dir: auto` the action keeps its own files, so model-path and history-path are not used.")
    inputs = inputs.model_copy(update={"model_path": cache.model, "history_path": cache.history})
    if job.environ.get("GITHUB_EVENT_NAME") in ISSUE_EVENTS:
        return _run_for_event(job, inputs, repository, cache, command)
    return _run_scheduled_or_by_hand(job, inputs, repository, cache, command)


def _run_for_event(job: Job, inputs: Inputs, repository: Repository, cache: Cache, command: Command) -> bool:
    """Use the cache as it is. The run stays green if it cannot, since GitHub would mail a failure to the reporter."""
    forbid_downloads()  # this run could not save them, so every event would download them again
    try:
        config = cache.configuration(cache.check(), _own_files(repository))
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
    own_files = _own_files(repository)
    is_fresh = _renew_if_due(job, inputs, repository, cache, own_files)
    config = lay_over(cache.derived, own_files)
    if inputs.command == "triage" and not inputs.dry_run:
        create_own_labels(Lookups(repository), config)
    if inputs.command == "evaluate":  # it exports too, even when no learning was due
        cache.discard_damaged_history(repository, job.warn)
    try:
        return (inputs.command == "learn" or command(inputs, config)) and is_fresh
    except ForeignLabels:  # what was derived has just been checked against the labels, so a file names these
        raise ConfigError(
            f"{repository.name} lacks the labels that its files in {OWN_FOLDER.as_posix()}, or another labeller's, "
            f"have the bot add, such as {next(iter(config.areas or config.proposable))!r}. "
            "Create those labels, or take them out of the files."
        ) from None


def _renew_if_due(job: Job, inputs: Inputs, repository: Repository, cache: Cache, own_files: Mapping[str, str]) -> bool:
    """Return False if learning failed, and the run can go on with what it had."""
    by_hand = job.environ.get("GITHUB_EVENT_NAME") == "workflow_dispatch"
    is_asked = inputs.command == "learn" or (by_hand and inputs.command == "triage" and not inputs.issue_number)
    try:
        last = cache.check(repository)
    except UnusableCache as error:
        job.log([f"{error} This run derives and learns from the start."])
        cache.discard()
        last = None
    if last and not is_asked and not cache.is_due(last, repository, own_files, job.warn):
        return True
    job.output("exported", "true")
    try:
        settings = inputs.classifier_settings(job.workspace)
        learning = cache.renew(repository, own_files, settings, job.warn, lambda line: job.log([line]))
    except TriageError as error:
        if last is None or isinstance(error, ConfigError):  # no earlier model helps with a mistake in the files
            raise
        job.error(f"Relearning failed, so this run uses what was learned on {last.learned_at:%Y-%m-%d}. {error}")
        return False
    job.output("learned", "true")
    job.output("config-path", str(cache.derived))
    job.summarise(learning.summary(job.warn, replays=is_asked or not last))
    return True
