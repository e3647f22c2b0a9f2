"""What users stored at format version 1 opens whole. These files are never regenerated: a new version adds a folder."""

from pathlib import Path

import pytest

from triage.apply.writer import load_record
from triage.assemble import ClassifierSettings, assemble
from triage.config import load_config
from triage.issue import Issue
from triage.read.history import read_history
from triage.timeline.marker import read_marker

STORED = Path(__file__).parent / "data/format-1"


def test_a_configuration_with_its_model_and_index():
    pipeline = assemble(load_config(STORED), ClassifierSettings("local"), None, pytest.fail)
    plan = pipeline.plan(Issue(100, "Broken token semicolon 1", "second release first option grammar")).plan
    assert (set(plan.add_labels), plan.duplicates) == ({"area/parser", "bug", "bot-triaged"}, (1,))


def test_an_export():
    (issue,) = read_history([STORED / "export.jsonl"])
    assert issue.labels == ("module: cuda",)
    assert (issue.history.our_labels, issue.history.removed_labels) == ({"bot-triaged"}, {"module: nn"})


def test_a_run_record():
    comment, body, labels = load_record(STORED / "record.json").changes
    assert comment.templates == ("request_self_contained_reproduction",)
    assert body.old_body == "See https://drive.google.com/file/d/abc/view"
    assert labels.labels == ("module: nn", "bot-triaged")


def test_a_comments_marker():
    marker = read_marker((STORED / "comment.md").read_text())
    assert marker.belongs_to("pytorch/pytorch", 1, "I_1270")
    assert (marker.outcome, marker.labels, marker.redact) == ("waiting", ("module: nn", "bot-triaged"), True)


def test_a_cue_may_name_every_term_of_the_first_release(tmp_path):
    terms = (
        "not fails fine we ours version gap defect trouble asking wish withheld compile collective dtype device "
        "gpu_model loading gradient differs rounding_pair two_ways last_digits unobvious cures release library "
        "core_subject core_blamed vision_api elsewhere "
    )
    cues = ", ".join(f"{{ match = '<{name}>', weight = 0.9 }}" for name in terms.split())
    (tmp_path / "playbook.toml").write_text(f'extends = "pytorch"\n[evidence.labels]\n"module: fft" = [{cues}]')
    pipeline = assemble(load_config(tmp_path), ClassifierSettings("local"), None, pytest.fail)
    assert "module: fft" in pipeline.plan(Issue(1, "Sparse addmm leaks and is unexpectedly missing")).plan.add_labels


def test_a_marker_and_a_record_of_version_3():
    folder = STORED.with_name("format-3")
    marker = read_marker((folder / "answered-comment.md").read_text())
    assert [(each.state, each.remove_labels) for each in marker.passes] == [("waiting", ()), ("done", ("needs info",))]
    assert [change.kind for change in load_record(folder / "record.json").changes] == ["marker", "unlabel", "labels"]
