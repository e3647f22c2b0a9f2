"""A small repository with areas and types, and plans written by hand."""

import json

from tests.classify.llm.support import other_repository, pytorch
from triage.assemble import ClassifierSettings
from triage.evaluate import evaluate
from triage.evaluate.comparison import Comparison
from triage.issue import Issue
from triage.pipeline import Verdict
from triage.plan import Outcome, Plan

TITLES = {
    "area/parser": "Syntax error token grammar in the parser",
    "area/network": "Socket timeout while the proxy connection resets",
}
LOCAL = ClassifierSettings("local")


def compare(theirs, ours=(), scores=None, *, config=None, number=1, later=None, **plan):
    """`later` holds what else the history says of the issue."""
    issue = Issue(number, f"Issue {number}", labels=tuple(theirs), **later or {})
    planned = Plan(number=number, outcome=Outcome.TRIAGED, add_labels=tuple(ours), scores=scores or {}, **plan)
    return Comparison(Verdict(issue, planned), issue, config or pytorch())


def history(count=60):
    """One issue a day, the two areas in turn."""
    areas = list(TITLES)
    return [
        {
            "number": number,
            "title": f"{TITLES[areas[number % 2]]} case{number}",
            "labels": [areas[number % 2], "bug"],
            "created_at": f"2026-{number // 28 + 1:02}-{number % 28 + 1:02}T12:00:00Z",
        }
        for number in range(1, count + 1)
    ]


def seldom_labelled(count=300):
    """All are closed. Maintainers give the parser's area to half of its issues, and nothing else."""
    return [
        row | {"state": "closed", "labels": ["area/parser"] * (row["number"] % 4 == 0), "created_at": None}
        for row in history(count)
    ]


def save(folder, rows):
    path = folder / "history.jsonl"
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def repository(folder):
    return other_repository(folder, [*TITLES, "bug"], '[labels]\nareas = ["area/*"]\ntypes = ["bug"]\n')


def replay(folder, rows, settings=LOCAL, *, config=None, warn=lambda message: None, **options):
    return evaluate([save(folder, rows)], config or repository(folder), settings, None, warn, **options)
