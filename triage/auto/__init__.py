"""Auto mode: keeps what was derived and learned for a repository in a cache, and renews that when it is due.

The action and the command share this. All of the cache is disposable: a run that cannot use it makes it anew.
"""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import AwareDatetime, BaseModel, ValidationError

from triage.apply.label_setup import ForeignLabels
from triage.assemble import ClassifierSettings
from triage.config import Config
from triage.config.config import BUNDLED, MODEL_FILE
from triage.config.overlay import OWN_ENDINGS, OWN_FOLDER, OwnFiles, lay_over
from triage.github.repository import Repository
from triage.model import Model, load_model
from triage.model.encoder import load_encoder
from triage.model.model import stored_curves
from triage.model.opinion import OwnCurves
from triage.read.history import read_history
from triage.support.errors import ConfigError, InputError, TriageError, Warn
from triage.support.files import write_atomically
from triage.support.names import Names

if TYPE_CHECKING:
    from triage.auto.deriving import Learning

_RELEARN_AFTER = timedelta(days=7)
_RECEIPT_FILE = "receipt.json"
_PACKAGE = Path(__file__).parents[1]


class UnusableCache(TriageError):
    """No issue can be triaged with what the cache holds. The message says why."""


class RelearningFailed(TriageError):
    """The cache holds what it held before, and the run can go on with that."""


@dataclass(frozen=True)
class Listener:
    """The functions through which deriving and learning report their progress."""

    warn: Warn
    log: Callable[[str], None]
    on_start: Callable[[], None] = lambda: None
    on_export: Callable[[int, int], None] | None = None  # issues fetched, issues to fetch


class Receipt(BaseModel):
    """What the last learning left in the cache, from which later runs tell whether it is whole and up to date."""

    release: str  # a hash of the code that ran
    repository: str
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
        """The exported issues. They are cached apart from the folder, so that an event's run need not fetch them."""
        return self.folder.with_name(f"{self.folder.name}-history.jsonl.gz")

    def configuration(self, repository: Repository) -> Config:
        """Lay the repository's own files over what was derived. They may have changed since the bot learned."""
        receipt = self._check()  # first, so that a lost cache costs no request
        own_files = committed_files(repository)
        config = lay_over(self.derived, own_files)
        has_changed = receipt.own_files != _own_files_hash(own_files)
        if has_changed and load_model(self.model).for_config(config).is_for_other_labels:
            raise UnusableCache(
                f"The bot learned other labels than the files in {own_files.directory.as_posix()} now name."
            )
        return config

    def refresh(
        self,
        repository: Repository,
        own_files: OwnFiles,
        settings: ClassifierSettings,
        listener: Listener,
        *,
        is_asked: bool = False,
    ) -> "Learning | None":
        """Derive and learn if the cache cannot be used, or if that is due or asked for."""
        try:
            last = self._check(repository)
        except UnusableCache as error:
            listener.log(f"{error} This run derives and learns from the start.")
            self._discard()
            last = None
        if last and not is_asked and not self._is_due(last, repository, own_files, listener.warn):
            return None
        listener.on_start()
        try:
            return replace(self._renew(repository, own_files, settings, listener), is_first=last is None)
        except TriageError as error:
            if last is None or isinstance(error, ConfigError):  # an earlier model cannot make up for a bad file
                raise
            raise RelearningFailed(
                f"Relearning failed, so this run uses what was learned on {last.learned_at:%Y-%m-%d}. {error}"
            ) from None

    def _check(self, repository: Repository | None = None) -> Receipt:
        """Return the receipt of a cache that can be used, and raise `UnusableCache` for any other.

        The files need not be loaded for this: if this release wrote them and they are unchanged, they will load.
        With a repository, its labels are checked too, which takes one request for each hundred labels.
        """
        try:
            receipt = Receipt.model_validate_json((self.folder / _RECEIPT_FILE).read_bytes())
        except OSError:
            raise UnusableCache("Nothing has been learned yet, or the cache has lost it.") from None
        except ValidationError:
            raise UnusableCache("The cache is damaged, or was made by another release of the bot.") from None
        if receipt.release != _release_hash():
            raise UnusableCache("The cache was made by another release of the bot.")
        if receipt.contents != _files_hash(self.folder, (self.folder / name for name in receipt.files)):
            raise UnusableCache("The cache is damaged.")
        if repository and not repository.is_named(receipt.repository):
            raise UnusableCache("The cache was made for another repository.")
        if repository and (gone := receipt.needed_labels - _label_names(repository)):
            raise UnusableCache(f"Labels have been renamed or deleted since the bot learned, such as {min(gone)!r}.")
        return receipt

    def _is_due(self, receipt: Receipt, repository: Repository, own_files: OwnFiles, warn: Warn) -> bool:
        """Whether a cache that can be used should be renewed all the same."""
        return (
            repository.clock.now() - receipt.learned_at >= _RELEARN_AFTER
            or not receipt.had_whole_history
            or receipt.own_files != _own_files_hash(own_files)
            or not _label_names(repository) <= receipt.known_labels
            # This tries a failed download again. While it goes on failing, there is nothing new to learn.
            or (receipt.lacked_encoder and load_encoder(lay_over(self.derived, own_files), warn) is not None)
        )

    def _renew(
        self, repository: Repository, own_files: OwnFiles, settings: ClassifierSettings, listener: Listener
    ) -> "Learning":
        """Derive, learn and write the receipt. If this fails, the configuration and the model stay as they were."""
        from triage.auto.deriving import derive_and_learn

        self.discard_damaged_history(repository, listener.warn)
        learning = derive_and_learn(repository, own_files, self, settings, listener)
        config, labels = learning.config, _label_names(repository)
        files = [self.model, *self.derived.rglob("*"), *self.folder.glob("encoder/*/snapshots/**/*")]
        receipt = Receipt(
            release=_release_hash(),
            repository=repository.name,
            files=[path.relative_to(self.folder).as_posix() for path in files],
            contents=_files_hash(self.folder, files),
            own_files=_own_files_hash(own_files),
            learned_at=repository.clock.now(),
            known_labels=labels | Names(config.playbook.own_labels + config.playbook.passing_labels),
            needed_labels=labels & Names(config.proposable),
            had_whole_history=learning.had_whole_history,
            lacked_encoder=learning.lacked_encoder,
        )
        write_atomically(self.folder / _RECEIPT_FILE, receipt.model_dump_json())
        return learning

    def _discard(self) -> None:
        """Remove all but the history, so that learning cannot keep the old model for being the better one."""
        curves = stored_curves(self.model)
        shutil.rmtree(self.folder, ignore_errors=True)
        if curves:  # these measure a language model, which cost money, so they are kept
            Model(curves=OwnCurves.of(curves)).save(self.model)

    def discard_damaged_history(self, repository: Repository, warn: Warn) -> None:
        """Delete the history unless both the export and learning can read it. They read different keys of a row."""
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


def _own_files_hash(own_files: OwnFiles) -> str:
    return hashlib.sha256(json.dumps(own_files.texts, sort_keys=True).encode()).hexdigest()


def _label_names(repository: Repository) -> set[str]:
    return {name for name, label in repository.list_labels().items() if not label.archived}


def committed_files(repository: Repository, commit: str = "HEAD") -> OwnFiles:
    return OwnFiles(repository.files_in(OWN_FOLDER.as_posix(), OWN_ENDINGS, commit=commit))


@contextmanager
def blaming_own_files(repository: Repository, config: Config) -> Iterator[None]:
    """Say that the repository's own files are at fault when labels are missing. The derived ones were just checked."""
    try:
        yield
    except ForeignLabels:
        raise ConfigError(
            f"{repository.name} lacks the labels that the files in {config.directory.as_posix()}, or another "
            f"labeller's, have the bot add, such as {next(iter(config.areas or config.proposable))!r}. "
            "Create those labels, or take them out of the files."
        ) from None
