"""`triage plan` on issues with bodies: issues a second and peak memory, at one and at ten times the input."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

from benchmarks.figure import Figure
from triage.read.issues import read_issues

SIZES = (1_000, 10_000)


def measure(files: Sequence[Path], directory: Path) -> Iterator[Figure]:
    issues = (issue for path in files for issue in read_issues(path) if issue.body)
    lines = [json.dumps({"title": issue.title, "body": issue.body}) + "\n" for issue in islice(issues, SIZES[0])]
    for size in SIZES:
        with (directory / "issues.jsonl").open("w") as file:
            file.writelines(islice(cycle(lines), size))
        rate, megabytes = _plan(directory / "issues.jsonl")
        measured = f"{rate:.0f} a second, {megabytes:.0f} MB"
        yield Figure(f"triage plan, {size:,} issues", measured, "200 a second, 300 MB", rate >= 200 and megabytes < 300)


def _plan(path: Path) -> tuple[float, float]:
    """The clock starts with the first plan, which leaves start-up out."""
    command = [Path(sys.executable).with_name("triage"), "plan", path, "--classifier", "local", "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"PYTHONUNBUFFERED": "1"}) as process:
        times = [time.perf_counter() for _ in process.stdout or ()]
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("triage plan failed.")
    return (len(times) - 1) / (times[-1] - times[0]), usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
