"""Runs `entrypoint.py` as the runner does: a process of its own, with files for the event, outputs and summary."""

import io
import json
import os
import re
import subprocess
import sys
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from tests.fakes.github import WORKFLOW_TOKEN
from triage.action.main import main

ROOT = Path(__file__).parents[2]


@dataclass
class Step:
    code: int
    log: str
    outputs: dict
    summary: str


def example(name):
    """The title and body of a file in examples/."""
    title, _, body = next((ROOT / "examples").glob(f"*{name}.md")).read_text("utf-8").partition("\n\n")
    return title.removeprefix("# "), body


def step_environment(github, directory, event=None, payload=None, **inputs):
    files = {name: directory / name.lower() for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_EVENT_PATH")}
    for path in files.values():
        path.write_text("")
    files["GITHUB_EVENT_PATH"].write_text(json.dumps(payload or {}))
    return {
        **{
            name: os.environ[name] for name in ("PATH", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS") if name in os.environ
        },
        "GITHUB_API_URL": github.url,
        "GITHUB_REPOSITORY": next(iter(github.world.repositories.values())).name,
        "GITHUB_EVENT_NAME": event or ("issues" if payload else "schedule"),
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_CACHE": str(directory / "downloads"),
        "RUNNER_TEMP": str(directory),
        "INPUT_GITHUB_TOKEN": WORKFLOW_TOKEN,
        **{name: str(path) for name, path in files.items()},
        **{f"INPUT_{name.upper()}": str(value) for name, value in inputs.items()},
    }


def read_outputs(path):
    return {name: value for name, _, value in re.findall(r"(?ms)^([\w-]+)<<(\S+)\n(.*?)\n\2$", Path(path).read_text())}


def finished_step(code, log, environment):
    summary = Path(environment["GITHUB_STEP_SUMMARY"]).read_text("utf-8")
    return Step(code, log, read_outputs(environment["GITHUB_OUTPUT"]), summary)


def run_step(github, directory, event=None, payload=None, *, python_options=(), root=ROOT, variables=None, **inputs):
    environment = step_environment(github, directory, event, payload, **inputs) | (variables or {})
    command = [sys.executable, "-X", "utf8", *python_options, root / "entrypoint.py"]
    done = subprocess.run(command, env=environment, cwd=directory, capture_output=True, encoding="utf-8")
    return finished_step(done.returncode, done.stdout + done.stderr, environment)


def run_main(github, directory, event=None, payload=None, **options):
    """Like `run_step`, but in this process unless the test needs another, which spares importing everything again."""
    if options.keys() & {"python_options", "root", "variables"}:
        return run_step(github, directory, event, payload, **options)
    environment, log = step_environment(github, directory, event, payload, **options), io.StringIO()
    with chdir(directory), redirect_stdout(log), patch.dict(os.environ, environment):
        code = main(environment)
    return finished_step(code, log.getvalue(), environment)
