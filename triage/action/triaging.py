"""`command: triage`: run on the event's issue, on given numbers or as a sweep, and report what was done."""

import json
from pathlib import Path
from uuid import uuid4

from triage.action.job import Inputs, Job, select_issues
from triage.apply.queue import write_queue
from triage.apply.writer import Record
from triage.assemble import ClassifierSettings, assemble
from triage.config import Config
from triage.github.errors import GitHubError, OutOfBudget, Unavailable
from triage.github.repository import Repository
from triage.live import Event, Sweep, resolve_release, run
from triage.live.events import event_issue, skip_event
from triage.live.selection import Failure, Result, RunReport, Selection
from triage.plan import Outcome
from triage.read.versions import parse_release_context
from triage.report.actions import plan_in_words
from triage.report.summary import public_verdict, run_summary
from triage.timeline.queue import Queue

_MAX_OUTPUT_CHARACTERS = 400_000  # a job's outputs may total 1 MB, counted as UTF-16


def triage(job: Job, inputs: Inputs, config: Config, repository: Repository) -> bool:
    selection = select_issues(inputs, job.environ)
    record_path = None if inputs.dry_run else _empty_record(job, config, repository)
    job.output("record-path", str(record_path or ""))  # now, in case the run dies half-way
    report = _skip(job, inputs, config, repository, selection)
    report = report or _run(job, inputs, config, repository, selection, record_path)
    # GitHub mails a failed run to whoever caused its event. That is usually the reporter, who can do nothing about it.
    stays_green = isinstance(selection, Event) and report.sweep_will_finish
    job.warn(*report.warnings)
    for error in report.errors:
        (job.warn if stays_green else job.error)(error)
    if report.left:
        job.log(str(report.left))
    set_outputs(job, report)
    url = f"{job.environ.get('GITHUB_SERVER_URL') or 'https://github.com'}/{repository.name}"
    warnings = [warning for warning in job.warnings if warning not in report.errors]
    job.summarise(run_summary(report, url, warnings, dry_run=inputs.dry_run, is_sweep=isinstance(selection, Sweep)))
    succeeded = stays_green or not report.failed
    if report.is_queue_read and not isinstance(selection, Event):
        return _keep_queue(job, inputs, config, repository, report.queue) and succeeded
    return succeeded


def _empty_record(job: Job, config: Config, repository: Repository) -> Path:
    """A later step may upload the record, so there is one even when the run ends before it begins to triage."""
    path, signature = job.scratch_file("record.json"), config.playbook.labels.signature
    now = repository.clock.now()
    Record(run=uuid4().hex, repository=repository.name, started_at=now, signature=signature, changes=[]).save(path)
    return path


def _skip(job: Job, inputs: Inputs, config: Config, repository: Repository, selection: Selection) -> RunReport | None:
    """Report an event that can lead to nothing, before any request is sent or any model is loaded."""
    if not isinstance(selection, Event) or (inputs.queue and event_issue(selection).looks_like_the_queue):
        return None
    context = inputs.release_context
    has_release = context.lower() == "latest" or parse_release_context(context) is not None
    report = skip_event(selection, config, has_release=has_release, now=repository.clock.now())
    for result in report.results if report else ():
        job.log(f"#{result.verdict.plan.number} skipped: {result.verdict.plan.reasons[0].text}")
    return report


def _run(
    job: Job, inputs: Inputs, config: Config, repository: Repository, selection: Selection, record_path: Path | None
) -> RunReport:
    def log(result: Result) -> None:
        plan = public_verdict(result.verdict).plan
        if not result.error:
            job.log(f"#{plan.number} {plan.outcome}{' (dry run)' * inputs.dry_run}: {plan_in_words(plan)}")
        job.warn(*result.verdict.warnings)

    try:
        release = resolve_release(repository, inputs.release_context, job.warn)
    except (Unavailable, OutOfBudget) as error:  # going on without the release would lose a release flag for good
        return RunReport(failures=[Failure(None, str(error))], sweep_will_finish=True)
    pipeline = assemble(config, inputs.classifier_settings(job.workspace), release, job.warn)
    return run(
        repository,
        pipeline,
        selection,
        apply=not inputs.dry_run,
        record_path=record_path,
        on_result=log,
        with_ticks=inputs.queue,
    )


def set_outputs(job: Job, report: RunReport) -> None:
    verdicts = [result.verdict for result in report.results if not result.error]
    outcomes = {str(verdict.plan.outcome) for verdict in verdicts} | ({"failed"} if report.failed else set())
    job.output("outcome", "mixed" if len(outcomes) > 1 else next(iter(outcomes), Outcome.SKIPPED))
    labels = dict.fromkeys(label for verdict in verdicts for label in verdict.plan.add_labels)
    job.output("labels", json.dumps(list(labels)))
    plans = json.dumps([verdict.as_json() for verdict in verdicts])
    if len(plans) > _MAX_OUTPUT_CHARACTERS:
        job.warn("The plans are too large for an output, so each keeps only its number, outcome and labels.")
        brief = {"number", "outcome", "add_labels", "suggest_labels"}
        plans = json.dumps([verdict.plan.model_dump(mode="json", include=brief) for verdict in verdicts])
    job.output("plans", plans)


def _keep_queue(job: Job, inputs: Inputs, config: Config, repository: Repository, queue: Queue | None) -> bool:
    """Bring the queue's issue up to date, and say whether that worked. A dry run shows it in the summary."""
    from triage.digest import build_digest
    from triage.report.queue import queue_text

    if queue and queue.snapshot.issue.closed:
        tell = job.warn if queue.was_closed_by_a_bot else job.log  # then nobody has chosen to turn it off
        tell(f"The queue is off, because #{queue.snapshot.issue.number} is closed. Reopen it to turn it on.")
        return True
    days = inputs.max_age_days if inputs.days is None else inputs.days
    config_dir = "auto" if inputs.is_auto else inputs.config_dir
    settings = inputs.classifier_settings(job.workspace)
    if inputs.dry_run:  # it could not keep a language model's answers, and would pay for them again each time
        settings = ClassifierSettings("local", model_path=inputs.model_path)
    try:
        digest = build_digest(repository, config, days, settings, queue.same_as if queue else None)
        job.warn(*digest.warnings)
        if inputs.dry_run:
            job.summarise(f"## The queue would read\n\n{queue_text(digest, config_dir)}")
        elif digest.complete:  # a part of the list would look like the whole
            number = write_queue(repository, queue, queue_text(digest, config_dir))
            job.log(f"The queue is #{number}. Issues that need a person: {len(digest.needs_person):,}.")
    except GitHubError as error:
        job.error(f"The queue could not be brought up to date. {error}")
        return False
    return True
