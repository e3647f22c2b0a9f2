"""The time that 200 rules add to planning an issue: python -m benchmarks.rules"""

import json
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.figure import Figure
from triage.assemble import ClassifierSettings, assemble
from triage.config import load_config
from triage.issue import Issue
from triage.pipeline import Pipeline

GROUPS = 40  # of five rules, one for each sort of condition
ISSUES = 60
TARGET_MILLISECONDS = 10
BODY_LENGTHS = (3_000, 65_000)  # an ordinary report, and the longest that GitHub takes
SETTINGS = '[labels]\nareas = ["area: *"]\n'
LOG_LINE = "2026-06-01 12:00:00 worker part failed to open the socket, retrying with error code 7\n"


def measure(directory: Path) -> Iterator[Figure]:
    rules = "".join(f"\n[[rules]]\n{rule}\n" for number in range(GROUPS) for rule in _rules(number))
    plain, ruled = _pipeline(directory / "no-rules", ""), _pipeline(directory / "rules", rules)
    for length in BODY_LENGTHS:
        issues = [_issue(number, length) for number in range(ISSUES)]
        if not ruled.plan(issues[0]).plan.assignees:
            raise SystemExit("The benchmark's rules did not fire.")
        # Each pipeline gets its own text, so that neither finds the other's reading of it in a cache.
        added = statistics.median(_seconds(ruled, issue, "a") - _seconds(plain, issue, "b") for issue in issues) * 1000
        name = f"{5 * GROUPS} rules, a body of {length:,} characters"
        yield Figure(name, f"{added:.1f} ms more an issue", f"{TARGET_MILLISECONDS} ms", added < TARGET_MILLISECONDS)


def _rules(number: int) -> Iterator[str]:
    area = f'"area: part {number}"'
    yield f'when = {{ field = "Component", is = "Part {number}" }}\nadd = {area}'
    yield f"when = {{ field = 'Logs', matches = 'code {number}\\d\\b' }}\nreview = true"
    yield f"when = {{ body = '(?:module|crate)[ _]{number}\\b' }}\nunless = {{ title = 'wip {number}' }}\nadd = {area}"
    yield f'when = {{ label = {area}, empty = ["Version", "Logs"] }}\nunless = {{ author = "bot" }}\nask = "details"'
    yield f'when = {{ label = {area} }}\nassign = "owner{number}"'


def _pipeline(folder: Path, rules: str) -> Pipeline:
    folder.mkdir()
    labels = [{"name": f"area: part {number}"} for number in range(GROUPS)]
    (folder / "labels.json").write_text(json.dumps({"labels": labels}))
    (folder / "templates.json").write_text(json.dumps({"templates": {"details": {"comment": "Please fill in:"}}}))
    (folder / "playbook.toml").write_text(SETTINGS + rules)
    return assemble(load_config(folder), ClassifierSettings("local"), None, print)


def _issue(number: int, length: int) -> Issue:
    logs = LOG_LINE * (length // len(LOG_LINE))
    answers = {"Component": f"Part {number % GROUPS}, Part 3", "Version": "_No response_", "Logs": f"```\n{logs}```"}
    return Issue(
        number + 1, f"Failure {number}", "\n\n".join(f"### {name}\n\n{text}" for name, text in answers.items())
    )


def _seconds(pipeline: Pipeline, issue: Issue, ending: str) -> float:
    own_copy = Issue(issue.number, issue.title, f"{issue.body}\n\n{ending}{issue.number}")
    start = time.process_time()
    pipeline.plan(own_copy)
    return time.process_time() - start


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        print(*measure(Path(temporary)), sep="\n")
