"""`command: digest`: the digest in the log, in the job summary, as JSON and as a page."""

from triage.action.inputs import Inputs
from triage.action.job import Job
from triage.config import Config
from triage.digest import DEFAULT_DAYS, build_digest
from triage.files import write_atomically
from triage.github.repository import Repository
from triage.report.digest_page import render_digest
from triage.report.digest_summary import digest_summary
from triage.report.digest_terminal import digest_lines
from triage.report.escape import json_line

_MOST_LISTED = 50  # issues of each list in the output, since all of a job's outputs may total 1 MB
_LONG_LISTS = ("needs_person", "mistakes", "unhandled")


def digest(job: Job, inputs: Inputs, config: Config, repository: Repository) -> bool:
    """Report the digest, and return whether every issue could be read."""
    found = build_digest(repository, config, inputs.days or DEFAULT_DAYS, inputs.model_path)
    for warning in found.warnings:
        job.warn(warning)
    job.log(digest_lines(found))
    job.summarise(digest_summary(found))
    page = job.scratch_file("digest.html")
    write_atomically(page, render_digest(found))
    job.output("report-path", str(page))
    fields = found.model_dump(mode="json")
    job.output("digest", json_line(fields | {name: fields[name][:_MOST_LISTED] for name in _LONG_LISTS}))
    return found.complete
