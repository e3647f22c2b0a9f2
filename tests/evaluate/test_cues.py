from tests.learn.histories import configure
from triage.evaluate.sections import cues_section
from triage.issue import Issue
from triage.model import Model

CUES = [
    {"name": "needed", "match": "lexer", "weight": 0.9},
    {"name": "misleading", "match": "socket", "weight": 0.9},
    {"name": "idle", "match": "comma", "weight": 0.1},
    {"name": "silent", "match": "zebra", "weight": 0.9},
]
HISTORY = [
    ("The lexer drops a comma", ["area/parser"]),
    ("The lexer stops", ["area/storage"]),
    ("The lexer loops", ["area/parser"]),
    ("A socket leaks", ["area/network"]),
    ("The lexer is slow", ["bug"]),  # the maintainers handled it and gave no area, which is a no
    ("A segfault on start", ["area/network", "urgent"]),
    ("A segfault on exit", ["area/network"]),
]


def figures(grave="urgent"):
    labels = {"areas": ["area/*"], "grave": [grave]}
    config = configure("urgent", labels=labels, evidence={"labels": {"area/parser": CUES}})
    issues = [Issue(number, title, "", tuple(given)) for number, (title, given) in enumerate(HISTORY, 1)]
    rows = cues_section(issues, config, Model(config=config)).rows
    return [(name, fired, right.hits, right.total, *effects) for name, fired, right, *effects in rows]


def test_each_cue_is_counted_and_the_most_harmful_comes_first():
    rows = [(name.removeprefix("area/parser: "), *counts) for name, *counts in figures() if "area/parser" in name]
    assert rows == [
        ("misleading", 1, 0, 1, 1, 0, 1),
        ("silent", 0, 0, 0, 0, 0, 0),
        ("idle", 1, 1, 1, 0, 0, 0),
        ("needed", 4, 2, 4, 4, 2, 2),
    ]


def test_a_signals_cue_is_judged_by_the_labels_that_mean_it():
    assert (2, 1, 2) in [row[1:4] for row in figures() if row[0].startswith("crash: ")]


def test_a_cue_helps_by_flagging_a_grave_issue_whose_label_fits_a_pattern():
    helped = [[row[5] for row in figures(grave) if row[0].startswith("crash: ")] for grave in ("urgent", "urg*")]
    assert helped[0] == helped[1] and 1 in helped[0]
