"""Reads the action's inputs, loads the configuration, runs the command, and reports a failure."""

import traceback
from collections.abc import Mapping

from triage.action.commands import run_command
from triage.action.job import ISSUE_EVENTS, Inputs, Job, read_inputs
from triage.action.triaging import set_outputs
from triage.config import load_config
from triage.github.repository import PUBLIC_API, Repository
from triage.live import connect
from triage.live.selection import RunReport
from triage.report.summary import failure_summary, lines_summary
from triage.support.errors import ConfigError, InputError, TriageError


def main(environ: Mapping[str, str]) -> int:
    """Return the exit code. A failure goes to the log and the summary, never onto an issue."""
    job = Job(environ)
    try:
        return 0 if _run(job) else 1
    except TriageError as error:
        message = str(error)
    except Exception as error:
        job.log(*traceback.format_exc().splitlines())
        message = f"An unexpected {type(error).__name__} ended the run. Please report it, with the log."
    job.error(message)
    job.summarise(failure_summary(message))
    return 1


def _run(job: Job) -> bool:
    inputs = read_inputs(job.environ)
    job.secrets += inputs.secrets
    if not (name := job.environ.get("GITHUB_REPOSITORY")):
        raise InputError("GITHUB_REPOSITORY is not set. Set it to OWNER/REPO, or use `triage run`.")
    api_url = job.environ.get("GITHUB_API_URL") or PUBLIC_API
    with connect(name, inputs.github_token, api_url=api_url, transfer_token=inputs.transfer_token) as repository:
        try:
            return _configure_and_run(job, inputs, repository)
        except ConfigError as error:
            if not (inputs.config_dir and job.event in ISSUE_EVENTS):
                raise
            # GitHub would mail a failure to the reporter. The scheduled run fails instead, and a maintainer hears.
            _leave_issue(job, str(error))
            return True


def _configure_and_run(job: Job, inputs: Inputs, repository: Repository) -> bool:
    if inputs.is_auto:
        from triage.action import auto

        return auto.run(job, inputs, repository)
    try:
        config = load_config(inputs.folder)
    except InputError as error:  # a file that cannot be read is a mistake in the configuration like any other
        raise ConfigError(str(error)) from None
    return run_command(job, inputs, config, repository)


def _leave_issue(job: Job, reason: str) -> None:
    job.warn(f"This run leaves the issue as it is. {reason}")
    job.summarise(lines_summary("Issue triage", ["The issue was not triaged."], job.warnings))
    set_outputs(job, RunReport())
