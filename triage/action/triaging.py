"""`command: triage`."""

import json

from triage.action.inputs import Inputs, select_issues
from triage.action.job import Job
from triage.assemble import assemble
from triage.config import Config
from triage.live import Repository, Result, RunReport, resolve_release, run
from triage.plan import Outcome
from triage.report.actions import plan_in_words
from triage.report.summary import run_summary

_MAX_OUTPUT_CHARACTERS = 400_000  # a job's outputs may total 1 MB, counted as UTF-16


def triage(job: Job, inputs: Inputs, config: Config, repository: Repository) -> bool:
    selection = select_issues(inputs, job.environ)
    release = resolve_release(repository, inputs.release_context, job.warn)
    pipeline = assemble(config, inputs.classifier_settings(job.workspace), release, job.warn)
    record_path = None if inputs.dry_run else job.scratch_file("record.json")
    job.output("record-path", str(record_path or ""))  # first, so that a run that dies still hands its record on

    def log(result: Result) -> None:
        plan = result.verdict.plan
        if not result.error:
            job.log([f"#{plan.number} {plan.outcome}{' (dry run)' * inputs.dry_run}: {plan_in_words(plan)}"])
        for warning in result.verdict.warnings:
            job.warn(warning)

    report = run(repository, pipeline, selection, apply=not inputs.dry_run, record_path=record_path, on_result=log)
    for warning in report.warnings:
        job.warn(warning)
    for error in report.errors:
        job.error(error)
    job.log([str(report.left)] if report.left else [])
    _set_outputs(job, report)
    server = job.environ.get("GITHUB_SERVER_URL") or "https://github.com"
    job.summarise(run_summary(report, f"{server}/{repository.name}", job.warnings, dry_run=inputs.dry_run))
    return not report.failed


def _set_outputs(job: Job, report: RunReport) -> None:
    verdicts = [result.verdict for result in report.results if not result.error]
    outcomes = {str(verdict.plan.outcome) for verdict in verdicts} | ({"failed"} if report.failed else set())
    job.output("outcome", "mixed" if len(outcomes) > 1 else next(iter(outcomes), Outcome.SKIPPED))
    labels = dict.fromkeys(label for verdict in verdicts for label in verdict.plan.add_labels)
    job.output("labels", json.dumps(list(labels)))
    plans = json.dumps([verdict.as_json() for verdict in verdicts])
    if len(plans) > _MAX_OUTPUT_CHARACTERS:
        job.warn("The plans are too large for an output, so each keeps only its number, outcome and labels.")
        brief = {"number", "outcome", "add_labels"}
        plans = json.dumps([verdict.plan.model_dump(mode="json", include=brief) for verdict in verdicts])
    job.output("plans", plans)
