"""Each input has a limit of size and nesting, and a clear refusal past it."""

import gzip
import json
import tracemalloc
import zipfile

import pytest

from triage.action.job import read_inputs, select_issues
from triage.apply.writer import load_record
from triage.config import load_config
from triage.read.history import read_history
from triage.support.errors import TriageError
from triage.support.files import parse, parse_yaml

DEEP = "[" * 40 + "]" * 40


@pytest.mark.parametrize("line", [b'{"title":"a"}\n', b"{}\n\n"])
def test_too_many_lines_are_refused_before_any_is_kept(tmp_path, line):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(line * 500_001, compresslevel=1))
    with pytest.raises(TriageError, match="limit of 500,000"):
        read_history([tmp_path / "a.jsonl.gz"])


@pytest.mark.parametrize(
    ("name", "start", "repeated", "message"),
    [
        ("a.json", "[", "{},", "tiny values"),
        ("a.json", "", "[", "tiny values"),
        ("a.jsonl", '{"title": "a"}\n{"title": "b", "comments": [', "[],", "tiny values"),
        ("a.csv", "title,body\n", "ab,", "line 2: the row is larger than the limit of 4 MB"),
        ("a.md", "", "a\n", "larger than the limit of 4 MB"),
    ],
)
def test_a_mass_of_tiny_values_is_refused_before_they_are_built(tmp_path, name, start, repeated, message):
    (tmp_path / name).write_text(start + repeated * 3_000_000)
    tracemalloc.start()
    try:
        with pytest.raises(TriageError, match=message):
            read_history([tmp_path / name])
        assert tracemalloc.get_traced_memory()[1] < 60_000_000
    finally:
        tracemalloc.stop()


def test_too_many_values_in_one_document():
    with pytest.raises(TriageError, match="limit of 10,000,000"):
        parse("[" + "0," * 10_000_000, "record.json")


def test_too_many_rows(tmp_path, monkeypatch):
    monkeypatch.setattr("triage.read.records.MOST_ISSUES", 5)
    (tmp_path / "a.csv").write_text("title,body\n" + "\n" * 6)
    with pytest.raises(TriageError, match="limit of 5"):
        read_history([tmp_path / "a.csv"])


@pytest.mark.parametrize("depth", [40, 100_000])
def test_a_nested_event(tmp_path, depth):
    (tmp_path / "event.json").write_text('{"issue":' * depth + "1" + "}" * depth)
    environ = {"GITHUB_TOKEN": "t", "GITHUB_EVENT_PATH": str(tmp_path / "event.json")}
    with pytest.raises(TriageError, match=r"event\.json is too deeply nested"):
        select_issues(read_inputs(environ), environ)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("playbook.toml", "a." * 20_000 + "b = 1"),
        ("playbook.toml", "[" + '"a.\\"" . ' * 20_000 + "b]"),
        ("playbook.toml", f"a = {DEEP}"),
        ("labels.json", f'{{"labels": [], "mine": {DEEP}}}'),
    ],
    ids=["dotted", "quoted", "arrays", "json"],
)
def test_a_nested_configuration(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(TriageError, match=f"{name} is too deeply nested. The limit is 32"):
        load_config(tmp_path)


def test_a_large_configuration(tmp_path):
    (tmp_path / "labels.json").write_text(json.dumps({"labels": []}) + " " * 5_000_000)
    with pytest.raises(TriageError, match="limit of 5 MB"):
        load_config(tmp_path)


def test_a_nested_form():
    with pytest.raises(TriageError, match="too deeply nested"):
        parse_yaml(f"body: {DEEP}", "bug.yml")


def test_a_large_zipped_record(tmp_path):
    with zipfile.ZipFile(tmp_path / "record.zip", "w") as archive:
        archive.writestr("record.json", "{}")
        archive.filelist[0].file_size = 300_000_000
    with pytest.raises(TriageError, match="limit of 256 MB"):
        load_record(tmp_path / "record.zip")
