"""`config-dir: auto` mends itself. The step's folder stands for the cache, since it stays from one run to the next."""

import gzip
import json
import shutil
from datetime import timedelta
from functools import partial

import pytest

from tests.action.harness import ROOT, run_main
from tests.action.hub import COMMIT, FakeHub
from tests.fakes.github import Fault
from tests.fakes.github.limits import Limits
from tests.scaffold.widget import SUBJECTS, add_history, add_widget
from triage.model import load_model

PLAYBOOK = ".github/triage/playbook.toml"
REPORT = ("The delimiter is ignored", "The delimiter is ignored when I change the spreadsheet.")
AREA = "area: import/export"
MODEL, HISTORY = "triage-auto/model.npz", "triage-auto-history.jsonl.gz"


@pytest.fixture
def repository(github):
    return add_widget(github)


@pytest.fixture
def step(github, repository, tmp_path):
    return partial(run_main, github, tmp_path, config_dir="auto")


@pytest.fixture
def learned(step, repository):
    add_history(repository)
    assert step("schedule").code == 0


@pytest.fixture
def left_by_its_event(step, github, repository):
    """Open an issue whose run must give this warning and write nothing. Return it, old enough for a sweep."""

    def run(warning):
        issue, writes = repository.open_issue(*REPORT), len(github.writes)
        done = step(payload=github.payload("opened", issue))
        assert (done.code, done.outputs["outcome"], len(github.writes)) == (0, "skipped", writes), done.log
        assert any(line.startswith("::warning") and warning in line for line in done.log.splitlines()), done.log
        assert "::error" not in done.log and "config-dir" not in done.log + done.summary
        assert "leaves the issue as it is" in done.summary
        issue.backdate(timedelta(hours=1))
        return issue

    return run


def relearn(step, event="schedule", **options):
    done = step(event, **options)
    assert (done.code, done.outputs.get("learned")) == (0, "true"), done.log
    return done


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def rename(repository, old, new):
    label = repository.labels[new] = repository.labels.pop(old)
    label.name = new
    for issue in repository.issues.values():
        issue.labels[:] = [new if name == old else name for name in issue.labels]
        for item in issue.timeline:
            item.label = new if item.label == old else item.label


def test_renamed_areas_are_learned_by_the_next_scheduled_run(learned, step, repository, left_by_its_event):
    for area in SUBJECTS:
        rename(repository, area, area.replace("area", "component"))
    issue = left_by_its_event("lacks the labels that the bot learned")
    relearn(step)
    assert "component: import/export" in issue.labels
    assert "learned" not in step("schedule").outputs


def test_one_renamed_area_is_a_warning_and_an_event_does_not_list_the_labels(learned, step, github, repository):
    rename(repository, AREA, "area: files")
    github.requests.clear()
    done = step(payload=github.payload("opened", repository.open_issue(*REPORT)))
    assert done.code == 0 and f"no usable label {AREA!r}" in done.log
    assert not any(request.path == f"/repos/{repository.name}/labels" for request in github.requests)
    issue = repository.open_issue(*REPORT, age=timedelta(hours=1))
    relearn(step)
    assert "area: files" in issue.labels


def test_a_small_repository_goes_on_after_its_only_areas_are_deleted(step, repository, left_by_its_event):
    form = f"name: Bug\nlabels: {list(SUBJECTS)}\nbody:\n- type: textarea\n  attributes: {{label: What happened}}\n"
    repository.files[".github/ISSUE_TEMPLATE/bug.yml"] = form
    relearn(step)
    for area in SUBJECTS:
        del repository.labels[area]
    left_by_its_event("lacks the labels that the bot learned")
    assert "`area: cli`" not in relearn(step).summary


def test_a_file_that_needs_deleted_areas_fails_the_scheduled_run_with_advice_that_fits(step, repository):
    repository.files[PLAYBOOK] = '[labels]\nareas = ["part: *"]\n[[rules]]\nadd = "part: gone"\n'
    repository.open_issue(*REPORT, age=timedelta(hours=1))
    done = step("schedule")
    assert done.code == 1 and "such as 'part: gone'" in done.log and "config-dir" not in done.log


def test_a_cache_from_another_release_is_replaced_and_its_model_is_not_kept(
    step, repository, tmp_path, left_by_its_event
):
    other = tmp_path / "other release"
    shutil.copytree(ROOT / "triage", other / "triage", ignore=shutil.ignore_patterns("model.npz"))
    shutil.copy(ROOT / "entrypoint.py", other)
    with (other / "triage/learn.py").open("a") as source:
        source.write("# This line makes it another release.\n")
    add_history(repository)
    relearn(step, root=other)
    assert load_model(tmp_path / MODEL).learned
    left_by_its_event("another release")
    # With no history the new model has learned nothing, so any comparison would keep the old one.
    repository.issues.clear()
    relearn(step)
    assert not load_model(tmp_path / MODEL).learned


@pytest.mark.parametrize("name", ["configuration/labels.json", "model.npz", "receipt.json"])
def test_a_cut_file_in_the_cache_is_made_again(learned, step, tmp_path, left_by_its_event, name):
    cut(tmp_path / "triage-auto" / name)
    issue = left_by_its_event("The cache is damaged")
    relearn(step)
    assert {AREA, "bot-triaged"} <= set(issue.labels)


def with_flipped_bytes(content):
    return content[:200] + bytes(byte ^ 0xFF for byte in content[200:300]) + content[300:]


def with_a_bad_row(content):
    first, *rows = gzip.decompress(content).splitlines()
    return gzip.compress(b"\n".join([json.dumps(json.loads(first) | {"label_fates": 3}).encode(), *rows]))


@pytest.mark.parametrize("damage", [with_flipped_bytes, with_a_bad_row, lambda content: content[:-100]])
def test_a_damaged_history_is_discarded_and_exported_again(learned, step, tmp_path, damage):
    history = tmp_path / HISTORY
    history.write_bytes(damage(history.read_bytes()))
    done = relearn(step, "workflow_dispatch")
    assert done.outputs["exported"] == "true" and "It has 150 issues" in done.summary
    assert len(gzip.decompress(history.read_bytes()).splitlines()) == 150


def test_an_evaluation_discards_a_damaged_history_too(learned, step, tmp_path):
    (tmp_path / HISTORY).write_bytes(with_flipped_bytes((tmp_path / HISTORY).read_bytes()))
    done = step("schedule", command="evaluate")
    assert done.code == 0 and "discarded and exported again" in done.log


def test_a_lost_cache_warns_to_check_the_schedule_and_promises_no_sweep(step, github, repository, left_by_its_event):
    issue = left_by_its_event("Check that the scheduled workflow is enabled")
    done = step(payload=github.payload("edited", issue))
    assert not any(word in done.log + done.summary for word in ("sweep", "next"))
    assert github.requests == []


@pytest.mark.parametrize(
    ("text", "mistake"),
    [
        ("[certainty\n", "is not valid TOML"),
        ("[certainty]\ntarget_precison = 0.9\n", "target_precison"),
        (b"", "UTF-8"),
    ],
)
def test_a_typing_error_in_the_playbook_fails_only_the_scheduled_run(
    step, repository, left_by_its_event, text, mistake
):
    relearn(step)
    repository.files[PLAYBOOK] = text
    left_by_its_event(mistake)
    done = step("schedule")
    assert done.code == 1 and mistake in done.log and done.log.count("::error") == 1


def test_an_event_does_not_use_a_model_that_the_files_have_outdated(learned, repository, left_by_its_event):
    repository.files[PLAYBOOK] = 'derive = false\n[labels]\nareas = ["os: *"]\n'
    repository.files[".github/triage/labels.json"] = '{"labels": [{"name": "os: linux"}, {"name": "os: windows"}]}'
    left_by_its_event("The bot learned other labels")


def test_after_a_failed_relearning_the_sweep_and_the_events_use_what_they_had(learned, step, github, repository):
    swept = repository.open_issue(*REPORT, age=timedelta(hours=1))
    github.faults.append(Fault(422, matches=lambda request: "query Export" in str(request.body), times=100))
    done = step("workflow_dispatch")
    assert done.code == 1 and "Relearning failed" in done.log and "learned" not in done.outputs
    step(payload=github.payload("opened", opened := repository.open_issue(*REPORT)))
    assert AREA in swept.labels and AREA in opened.labels


def test_a_long_export_leaves_the_sweep_requests_and_goes_on_in_later_runs(step, github, repository):
    add_history(repository, 900)
    issue = repository.open_issue(*REPORT, age=timedelta(hours=1))
    github.limits.primary["graphql"] = (32, timedelta(hours=1))
    assert "The history is incomplete" in relearn(step).log
    assert AREA in issue.labels and not github.limits.tripped
    github.limits = Limits(github.clock)  # a later hour
    assert "It has 901 issues" in relearn(step).summary


@pytest.mark.parametrize("method", ["HEAD", "GET"])
def test_a_429_from_hugging_face_is_not_waited_out_and_only_scheduled_runs_try_again(
    step, github, repository, tmp_path, method
):
    def event_labels_offline():
        hub.paths.clear()
        done = step(payload=github.payload("opened", issue := repository.open_issue(*REPORT)))
        assert (done.code, hub.paths) == (0, []) and AREA in issue.labels
        return done

    add_history(repository)
    repository.files[PLAYBOOK] = f'[related]\nencoder = "acme/tiny@{COMMIT}"\n'
    with FakeHub(tmp_path) as hub:
        downloads = tmp_path / "triage-auto/encoder"  # as action.yml has it
        step = partial(step, variables=hub.variables | {"HF_HUB_CACHE": str(downloads)})
        hub.limited = (method,)
        log = relearn(step).log
        assert "Hugging Face answers 429" in log and "Waiting" not in log
        assert "by words alone" in event_labels_offline().log
        assert "learned" not in step("schedule").outputs and hub.paths

        hub.limited = ()
        relearn(step)
        assert load_model(tmp_path / MODEL).index.vectors
        assert "::warning" not in event_labels_offline().log

        cut(next(downloads.glob("*/snapshots/*/onnx/model.onnx")))
        assert "by words alone" not in relearn(step).log
