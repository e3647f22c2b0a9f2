"""Finds the steps of a repository's workflows that use another labelling action, and the files that they name."""

from collections.abc import Iterator, Mapping
from posixpath import dirname
from typing import Any

from triage.errors import InputError
from triage.files import parse_yaml
from triage.scaffold.sources import Source


def steps_that_use(action: str, workflows: Mapping[str, str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each such step's inputs, with its workflow's path."""
    for path, text in workflows.items():
        workflow = parse_yaml(text, path) if action in text else None
        jobs = workflow.get("jobs") if isinstance(workflow, dict) else None
        for job in jobs.values() if isinstance(jobs, dict) else ():
            for step in job.get("steps", ()) if isinstance(job, dict) else ():
                if isinstance(step, dict) and str(step.get("uses")).startswith(action):
                    yield path, step["with"] if isinstance(step.get("with"), dict) else {}


def file_named_by(workflow: str, file: str, source: Source) -> Any:
    texts = {path.lstrip("/"): text for path, text in source.files(dirname(file)).items()}
    if file not in texts:
        raise InputError(f"{workflow} names {file}, which is not in the repository.")
    return parse_yaml(texts[file], file)
