"""Reads the action's inputs, runs the command that they name, and reports a failure."""

import traceback
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from triage.action import encoder, maintenance
from triage.action.inputs import Inputs, read_inputs
from triage.action.job import Job
from triage.action.triaging import triage
from triage.config import Config, load_config
from triage.github.repository import PUBLIC_API, Repository
from triage.live import connect
from triage.report.summary import failure_summary
from triage.support.errors import InputError, TriageError

_COMMANDS = {
    "triage": triage,
    "learn": maintenance.learn,
    "evaluate": maintenance.evaluate,
    "doctor": maintenance.doctor,
    "digest": maintenance.digest,
}


def main(environ: Mapping[str, str]) -> int:
    """Return the exit code. A failure goes to the log and the summary, never onto an issue."""
    job = Job(environ)
    try:
        return 0 if _run(job) else 1
    except TriageError as error:
        message = str(error)
    except Exception as error:
        job.log(traceback.format_exc().splitlines())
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
        command = partial(_command, job, repository)
        if not inputs.is_auto:
            return command(inputs, load_config(inputs.folder))
        from triage.action import auto

        return auto.run(job, inputs, repository, command)


def _command(job: Job, repository: Repository, inputs: Inputs, config: Config, against: Config | None = None) -> bool:
    for warning in config.warnings:
        job.warn(warning)
    config = _with_inputs(config, inputs)
    if against:
        return maintenance.evaluate(job, inputs, config, repository, _with_inputs(against, inputs))
    succeeded = _COMMANDS[inputs.command](job, inputs, config, repository)
    if config.playbook.related.encoder and (downloads := job.environ.get("HF_HUB_CACHE")):
        job.output("encoder-key", encoder.cache_key(Path(downloads)))
    return succeeded


def _with_inputs(config: Config, inputs: Inputs) -> Config:
    if not inputs.name_duplicates:
        return config
    related = config.playbook.related.model_copy(update={"comment": True})
    return replace(config, playbook=config.playbook.model_copy(update={"related": related}))
