"""`config-dir: auto`: runs on what an earlier run derived and learned, and renews that when it is due.

`action.yml` carries it from run to run in the Actions cache, which runs for an issue's events may only read.
"""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, ValidationError

from triage.action.inputs import ISSUE_EVENTS, Inputs
from triage.action.job import Job
from triage.apply.label_setup import create_own_labels
from triage.config import Config
from triage.config.config import MODEL_FILE
from triage.config.folder import TEXT_FILES
from triage.config.overlay import OWN_FOLDER, lay_over
from triage.errors import TriageError
from triage.files import write_atomically
from triage.github.errors import OutOfBudget, Unavailable
from triage.github.lookups import Lookups
from triage.github.repository import Repository
from triage.plan import Outcome
from triage.report.summary import lines_summary

_RELEARN_AFTER = timedelta(days=7)


class _Receipt(BaseModel):
    """What the run that last learned says of its work."""

    learned_at: AwareDatetime
    own_files: str  # a hash of the repository's own files then
    had_whole_history: bool


@dataclass(frozen=True)
class _Cache:
    """`action.yml` names these places too."""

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
        return self.folder.with_name("triage-auto-history.jsonl.gz")

    def receipt(self) -> _Receipt | None:
        """None if the cache is lost, in whole or in part."""
        try:
            receipt = _Receipt.model_validate_json((self.folder / "receipt.json").read_bytes())
        except (OSError, ValidationError):
            return None
        return receipt if self.model.exists() and all((self.derived / name).exists() for name in TEXT_FILES) else None

    def sign(self, receipt: _Receipt) -> None:
        write_atomically(self.folder / "receipt.json", receipt.model_dump_json())


def run(job: Job, inputs: Inputs, repository: Repository, command: Callable[[Inputs, Config], bool]) -> bool:
    cache = _Cache(Path(job.environ.get("RUNNER_TEMP") or ".") / "triage-auto")
    if inputs.model_path or inputs.history_path:
        job.warn("With `config-dir: auto` the action keeps its own files, so model-path and history-path are not used.")
    inputs = inputs.model_copy(update={"model_path": cache.model, "history_path": cache.history})
    receipt, event = cache.receipt(), job.environ.get("GITHUB_EVENT_NAME")
    if event in ISSUE_EVENTS and receipt is None:
        return _leave_to_sweep(job, "Nothing has been learned yet, or the Actions cache has lost it.")
    try:
        own_files = repository.files_in(OWN_FOLDER.as_posix(), (".toml", ".json"))
    except (Unavailable, OutOfBudget) as error:
        if event not in ISSUE_EVENTS:
            raise
        return _leave_to_sweep(job, str(error))
    if event in ISSUE_EVENTS:
        return command(inputs, lay_over(cache.derived, own_files))
    by_hand = event == "workflow_dispatch" and inputs.command == "triage" and not inputs.issue_number
    is_fresh = _renew(job, inputs, repository, cache, own_files, is_asked=by_hand or inputs.command == "learn")
    config = lay_over(cache.derived, own_files)
    if inputs.command == "triage" and not inputs.dry_run:
        create_own_labels(Lookups(repository), config)
    return (inputs.command == "learn" or command(inputs, config)) and is_fresh


def _renew(
    job: Job, inputs: Inputs, repository: Repository, cache: _Cache, own_files: dict[str, str], *, is_asked: bool
) -> bool:
    """Derive and learn if that is due. Return False if it failed, so that the run goes on with what it had."""
    last, now = cache.receipt(), repository.clock.now()
    fingerprint = hashlib.sha256(json.dumps(own_files, sort_keys=True).encode()).hexdigest()
    is_current = last and last.had_whole_history and last.own_files == fingerprint
    if last and is_current and now - last.learned_at < _RELEARN_AFTER and not is_asked:
        return True
    from triage.action.deriving import derive_and_learn

    job.output("exported", "true")
    try:
        is_whole = derive_and_learn(job, inputs, repository, cache.derived, own_files, replays=is_asked or not last)
    except TriageError as error:
        if last is None:
            raise
        job.error(f"Relearning failed, so this run uses what was learned on {last.learned_at:%Y-%m-%d}. {error}")
        return False
    cache.sign(_Receipt(learned_at=now, own_files=fingerprint, had_whole_history=is_whole))
    job.output("learned", "true")
    return True


def _leave_to_sweep(job: Job, reason: str) -> bool:
    """The run stays green, since GitHub would mail its failure to the reporter."""
    lines = [reason, "The next scheduled or manual run takes this issue."]
    job.log(lines)
    job.summarise(lines_summary("Issue triage", lines, []))
    for name, value in {"outcome": Outcome.SKIPPED, "labels": "[]", "plans": "[]"}.items():
        job.output(name, value)
    return True
