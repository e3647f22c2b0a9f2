"""Runs what the input `command` names. Each command imports what it needs itself, so that `triage` starts quickly."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from triage.action.job import Inputs, Job
from triage.action.triaging import triage
from triage.assemble import ClassifierSettings
from triage.config import Config
from triage.config.config import MODEL_FILE
from triage.github.repository import Repository
from triage.live import resolve_release
from triage.report.escape import json_line
from triage.report.summary import lines_summary
from triage.support.errors import InputError
from triage.support.files import write_atomically

if TYPE_CHECKING:
    from triage.report.render import Document

_MOST_PAID_REQUESTS = 200  # to a language model, in one evaluation
_MOST_LISTED = 50  # issues of each list in the digest's output, since all of a job's outputs may total 1 MB
_LONG_LISTS = ("needs_person", "mistakes", "unhandled")


def run_command(job: Job, inputs: Inputs, config: Config, repository: Repository) -> bool:
    """Return whether the command succeeded."""
    command = {"triage": triage, "learn": learn, "evaluate": evaluate, "doctor": doctor, "digest": digest}
    job.warn(*config.warnings)
    succeeded = command[inputs.command](job, inputs, inputs.applied_to(config), repository)
    if config.playbook.related.encoder and (downloads := job.environ.get("HF_HUB_CACHE")):
        job.output("encoder-key", encoder_cache_key(Path(downloads)))
    return succeeded


def encoder_cache_key(folder: Path) -> str:
    """A key for actions/cache that changes with the files in a Hugging Face cache. It is empty when there are none."""
    names = sorted(path.relative_to(folder).as_posix() for path in folder.glob("*/snapshots/**/*") if path.is_file())
    return f"triage-encoder-{hashlib.sha256(repr(names).encode()).hexdigest()[:16]}" if names else ""


def learn(job: Job, inputs: Inputs, config: Config, repository: Repository) -> bool:
    from triage.learn import learn

    model_path = inputs.model_path or (inputs.folder and inputs.folder / MODEL_FILE)
    if model_path is None:
        raise InputError("`learn` needs a place for the model. Set model-path or config-dir.")
    history = _history(job, inputs, config, repository)
    target = job.scratch_file(MODEL_FILE) if inputs.dry_run else model_path
    # Measuring a language model costs money, and a dry run would throw the result away.
    settings = None if inputs.dry_run else inputs.classifier_settings(job.workspace)
    report = learn([history], config, target, progress=job.log, settings=settings, warn=job.warn)
    _tell(job, "Learning (dry run)" if inputs.dry_run else "Learning", report.lines())
    return True


def evaluate(job: Job, inputs: Inputs, config: Config, repository: Repository, against: Config | None = None) -> bool:
    from triage.auto.deriving import TEST_SHARE
    from triage.evaluate import evaluate
    from triage.report.evaluation import evaluation_document

    settings = inputs.classifier_settings(job.workspace)
    release = resolve_release(repository, inputs.release_context, job.warn)
    limit = _MOST_PAID_REQUESTS if settings.uses_language_model else None
    history = _history(job, inputs, config, repository)
    evaluation = evaluate(
        [history], config, settings, release, job.warn, split=TEST_SHARE, limit=limit, against=against
    )
    _publish(job, evaluation_document(evaluation), "evaluation.html")
    return True


def doctor(job: Job, inputs: Inputs, config: Config, repository: Repository) -> bool:
    from triage.doctor import classifier_checks, diagnose

    extra = classifier_checks(config, inputs.classifier_settings(job.workspace))
    diagnosis = diagnose(repository, config, create_labels=inputs.create_labels and not inputs.dry_run, extra=extra)
    _tell(job, "Doctor", diagnosis.lines())
    if not diagnosis.ok:
        job.error("Triage cannot run as things are. The lines above name the problem.")
    return diagnosis.ok


def digest(job: Job, inputs: Inputs, config: Config, repository: Repository) -> bool:
    from triage.digest import DEFAULT_DAYS, build_digest
    from triage.report.digest import digest_document

    days = DEFAULT_DAYS if inputs.days is None else inputs.days
    found = build_digest(repository, config, days, ClassifierSettings("local", model_path=inputs.model_path))
    job.warn(*found.warnings)
    _publish(job, digest_document(found, is_public=True), "digest.html")
    fields = found.model_dump(mode="json")
    job.output("digest", json_line(fields | {name: fields[name][:_MOST_LISTED] for name in _LONG_LISTS}))
    return found.complete


def _history(job: Job, inputs: Inputs, config: Config, repository: Repository) -> Path:
    from triage.auto import Listener
    from triage.auto.deriving import export_history

    path = inputs.history_path or job.scratch_file("history.jsonl.gz")
    export_history(repository, config, path, Listener(job.warn, job.log))
    return path


def _tell(job: Job, heading: str, lines: list[str]) -> None:
    job.log(*lines)
    job.summarise(lines_summary(heading, lines, job.warnings))


def _publish(job: Job, document: "Document", file_name: str) -> None:
    from triage.report.render import as_markdown, as_page, as_text

    job.log(*as_text(document))
    job.summarise(as_markdown(document))
    write_atomically(page := job.scratch_file(file_name), as_page(document))
    job.output("report-path", str(page))
