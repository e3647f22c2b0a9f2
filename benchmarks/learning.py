"""Time and memory of `triage learn` at 16,000 issues and at ten times that: python -m benchmarks.learning FILE

FILE holds labelled issues with bodies. They are repeated to each size, and every repetition respells some words, so
that the vocabulary goes on growing as a real one does. The sentence encoder is left out: it takes the same time for
every issue, and only once.
"""

import json
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.figure import Figure, report_on_file
from triage.issue import Issue
from triage.read.history import oldest_first, read_export
from triage.scaffold.folder import Automation, write_configuration

SIZE = 16_000
_LONG_WORD = re.compile(r"\w{8,}")
_RESPELLED = 0.1


@dataclass(frozen=True)
class Cost:
    seconds: float
    processor_seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.0f} s ({self.processor_seconds:.0f} s of processor time), {self.gigabytes:.2f} GB"


def measure(source: Path, directory: Path) -> Iterator[Figure]:
    export = read_export([source])
    write_configuration(directory, export, Automation())
    playbook = directory / "playbook.toml"
    playbook.write_text(re.sub(r"(?m)^encoder =.*", "", playbook.read_text()))
    issues = oldest_first(export.issues)
    small = _learn(_history(issues, SIZE, directory), directory)
    yield Figure(f"Learning {SIZE:,} issues", str(small), "120 s, 2 GB", small.seconds < 120 and small.gigabytes < 2)
    large = _learn(_history(issues, 10 * SIZE, directory), directory)
    ratio = large.processor_seconds / small.processor_seconds  # other work on the machine does not sway this
    yield Figure(f"Learning {10 * SIZE:,} issues", f"{large}: {ratio:.1f} times as long", "12 times", ratio <= 12)


def _history(issues: list[Issue], size: int, directory: Path) -> Path:
    path, chance = directory / "history.jsonl", random.Random(0)

    def respelled(text: str, repetition: int) -> str:
        return _LONG_WORD.sub(lambda word: word[0] + "q" * repetition * (chance.random() < _RESPELLED), text)

    with path.open("w") as stream:
        for number in range(size):
            repetition, place = divmod(number, len(issues))
            title, body = (respelled(text, repetition) for text in (issues[place].title, issues[place].body))
            row = {"number": number + 1, "title": title, "body": body, "labels": issues[place].labels}
            print(json.dumps(row), file=stream)
    return path


def _learn(history: Path, config: Path) -> Cost:
    command = [Path(sys.executable).with_name("triage"), "learn", history, "--config", config, "--force"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("triage learn failed.")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e9)


if __name__ == "__main__":
    sys.exit(report_on_file(measure, __doc__))
