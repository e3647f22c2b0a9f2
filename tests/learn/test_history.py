import json

import pytest

from triage.read.history import read_export, read_history
from triage.support.errors import InputError


def saved(tmp_path, *rows):
    path = tmp_path / "history.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return [path]


def test_the_bots_guesses_are_kept_apart_from_peoples_labels(tmp_path):
    row = {"title": "t", "labels": ["bug", "UI"], "bot_labels": ["ui"], "removed_labels": [{"name": "Docs"}]}
    (issue,) = read_history(saved(tmp_path, row))
    assert (issue.labels, issue.history.our_labels, issue.history.removed_labels) == (("bug",), {"ui"}, {"docs"})


def test_overlapping_exports_count_once_and_pull_requests_not_at_all(tmp_path):
    first = {"number": 1, "title": "old", "created_at": "2026-01-01T00:00:00Z"}
    rows = first, first | {"title": "new"}, {"number": 1, "title": "elsewhere"}, {"title": "p", "pull_request": {}}
    assert [issue.title for issue in read_history(saved(tmp_path, *rows))] == ["new", "elsewhere"]


def test_labels_come_with_their_descriptions_in_one_spelling(tmp_path):
    rows = {"title": "a", "labels": [{"name": "ui", "description": "Screens"}]}, {"title": "b", "labels": ["UI"]}
    (label,) = read_export(saved(tmp_path, *rows)).labels
    assert (label.name, label.description) == ("UI", "Screens")


@pytest.mark.parametrize(
    ("row", "message"), [({"format_version": 5}, "line 1 has format version 5"), ({"bot_labels": [[1]]}, "bot_labels")]
)
def test_a_bad_row_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read_history(saved(tmp_path, {"title": "t"} | row))
