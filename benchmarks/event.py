"""From an event to labels: installed, and from a cold start through the scripts in `action.yml`."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median

import yaml

from benchmarks.figure import Figure
from tests.action.harness import ROOT, example, read_outputs, step_environment
from tests.fakes.github import FakeGitHub
from tests.live.harness import label_names
from triage.github.client import SystemClock

REQUIRED_LIBRARIES = ("PyGithub", "openai", "pydantic", "actions-toolkit")
LABELS = 600


def measure(directory: Path, cold_runs: int = 3, warm_runs: int = 9) -> Iterator[Figure]:
    with FakeGitHub(SystemClock()) as github:
        names = label_names()
        repository = github.add_repository("pytorch/pytorch", [*names, *map(str, range(LABELS - len(names)))])

        def new_event(temporary: Path) -> dict[str, str]:
            temporary.mkdir(exist_ok=True)
            issue = repository.open_issue(*example("compiler-bug"))
            return step_environment(github, temporary, payload=github.payload("opened", issue), release_context="2.13")

        ours, imports = [], []
        for _ in range(warm_runs):  # in turns, so that a busy machine slows both alike
            github.requests.clear()
            environment = new_event(directory / "warm")
            ours.append(_seconds([sys.executable, ROOT / "entrypoint.py"], environment))
            _check_labelled(environment)
            imports.append(_seconds([sys.executable, "-c", "import github, numpy, pydantic"], environment))
        yield _ratio("Event to labels, installed", ours, imports, "importing the libraries", 1.8)
        requests, writes = len(github.requests), len(github.writes)
        measured = f"{requests}, {writes} of them a write"
        yield Figure(
            f"Requests for a new issue, {LABELS} labels", measured, "5, 1 a write", requests <= 5 and writes == 1
        )

        ours, installs = [], []
        for run in range(cold_runs):
            ours.append(_cold_start(directory / f"action-{run}", new_event(directory / f"cold-{run}")))
            installs.append(_plain_install(directory / f"plain-{run}"))
        yield _ratio("Event to labels, cold start", ours, installs, "a plain pip install", 0.75)


def _cold_start(checkout: Path, event: dict[str, str]) -> float:
    """The action's own steps, in a copy without bytecode and with no pip cache, as on a new runner."""
    shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    path = os.pathsep.join([str(Path(sys.base_prefix) / "bin"), os.environ["PATH"]])
    environment = _without_pip_cache() | event | {"PATH": path, "GITHUB_ACTION_PATH": str(checkout)}
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    set_up, triage = (step["run"] for step in steps if "run" in step)
    seconds = _seconds(["bash", "-eo", "pipefail", "-c", set_up], environment)
    environment["PRIVATE_PYTHON"] = Path(event["GITHUB_OUTPUT"]).read_text().strip().removeprefix("python=")
    seconds += _seconds(["bash", "-eo", "pipefail", "-c", triage], environment)
    _check_labelled(event)
    return seconds


def _plain_install(environment: Path) -> float:
    """Making the virtual environment is not counted."""
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    return _seconds([environment / "bin/python", "-m", "pip", "install", *REQUIRED_LIBRARIES], _without_pip_cache())


def _without_pip_cache() -> dict[str, str]:
    return {**os.environ, "PIP_NO_CACHE_DIR": "1"}


def _check_labelled(event: Mapping[str, str]) -> None:
    if (outcome := read_outputs(event["GITHUB_OUTPUT"]).get("outcome")) not in ("triaged", "review"):
        raise SystemExit(f"The run ended as {outcome}, so its time means nothing.")


def _seconds(command: Sequence[str | Path], environment: Mapping[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def _ratio(name: str, ours: list[float], theirs: list[float], baseline: str, most: float) -> Figure:
    ratio = median(ours) / median(theirs)
    measured = f"{median(ours):.2f} s, {ratio:.2f} times the {median(theirs):.2f} s of {baseline}"
    return Figure(name, measured, f"{most} times", ratio <= most)
