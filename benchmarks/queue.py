"""Builds the queue of a whole open backlog, with no key: python -m benchmarks.queue EXPORT CONFIG [BODY]

EXPORT's open issues are put on the fake GitHub with no maintainer's act, so that every one has to be planned. The time
includes the fake's own. CONFIG is a folder with a learned model, and the queue's text is saved in the file BODY.
"""

import sys
import time
from pathlib import Path

from benchmarks.figure import Figure
from tests.fakes.github import WORKFLOW_TOKEN, FakeGitHub
from triage.apply.queue import find_queue, write_queue
from triage.config import load_config
from triage.digest import build_digest
from triage.live import connect
from triage.read.history import read_history
from triage.report.queue import queue_text

NAME = "acme/backlog"
MOST_SECONDS, MOST_REQUESTS = 120, 100


def fill(github: FakeGitHub, export: Path, labels: list[str]) -> int:
    """Each issue keeps its number, which the index knows it by. Returns how many are open."""
    repository, issues = github.add_repository(NAME, labels), read_history([export])
    newest = max(issue.created_at for issue in issues if issue.created_at)
    for issue in issues:
        age = newest - (issue.created_at or newest)
        author = "maintainer" if issue.by_maintainer else "reporter"
        opened = repository.open_issue(issue.title, issue.body, author=author, labels=issue.opening_labels, age=age)
        opened.state, opened.closed_at = ("closed", opened.created_at) if issue.closed else ("open", None)
        repository.issues.pop(opened.number)
        opened.number, repository.issues[-issue.number] = issue.number, opened
    repository.issues = {issue.number: issue for issue in repository.issues.values()}
    return sum(not issue.closed for issue in issues)


def main(export: str, folder: str, body_file: str = "") -> int:
    config = load_config(Path(folder))
    with FakeGitHub() as github:
        github.keeps_answers = False
        count = fill(github, Path(export), [label.name for label in config.labels.values()])
        started = time.perf_counter()
        with connect(NAME, WORKFLOW_TOKEN, api_url=github.url, clock=github.clock) as repository:
            queue, digest = find_queue(repository), build_digest(repository, config, days=0)
            body = queue_text(digest)
            write_queue(repository, queue, body)
        seconds, requests = time.perf_counter() - started, len(github.requests)
    if body_file:
        Path(body_file).write_text(body, "utf-8")
    name = f"The queue of {count:,} open issues, {len(digest.needs_person):,} of them listed"
    is_met = seconds < MOST_SECONDS and requests < MOST_REQUESTS and digest.complete
    print(Figure(name, f"{seconds:.0f} s, {requests} requests", f"{MOST_SECONDS} s, {MOST_REQUESTS} requests", is_met))
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
