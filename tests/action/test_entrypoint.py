import json
import re
from datetime import timedelta
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.action.harness import example, run_main
from tests.fakes.github import APP_TOKEN, READ_ONLY_TOKEN, WORKFLOW_TOKEN, Fault
from tests.fakes.openai_server import FakeOpenAI, answer, claim, error

HOUR = timedelta(hours=1)


def test_a_new_issue_is_labelled_in_one_write_and_reported(github, repository, step):
    for number in range(600 - len(repository.labels)):
        repository.add_label(f"other: {number}")
    issue = repository.open_issue(*example("compiler-bug"))
    done = step(payload=github.payload("opened", issue), release_context="v2.13.1", python_options=["-X", "importtime"])
    assert done.code == 0, done.log
    assert {"oncall: pt2", "module: inductor", "release triage", "triage review", "bot-triaged"} <= set(issue.labels)
    assert len(github.requests) <= 6 and len(github.writes) == 1
    assert (done.outputs["outcome"], json.loads(done.outputs["labels"])) == ("review", issue.labels)
    assert [plan["number"] for plan in json.loads(done.outputs["plans"])] == [issue.number]
    assert json.loads(Path(done.outputs["record-path"]).read_text())["changes"]
    assert "| 2.5a | `oncall: pt2` |" in done.summary
    assert not re.search(r"\| +(openai|sklearn|scipy|rich|click)$", done.log, re.M)


def test_name_duplicates_turns_the_comment_on_without_a_file(github, repository, step):
    original, copy = (repository.open_issue(*example("feature-request")) for _ in range(2))
    done = step(payload=github.payload("opened", copy), name_duplicates="true")
    assert done.code == 0, done.log
    assert f"- #{original.number} (open)" in copy.comments[0].body


def test_a_dry_run_writes_nothing(github, repository, step):
    repository.open_issue(*example("usage-question"))
    done = step("workflow_dispatch", issue_number="https://github.com/pytorch/pytorch/issues/1", dry_run="True")
    assert (done.outputs["outcome"], done.outputs["record-path"], github.writes) == ("closed", "", [])
    assert "dry run" in done.summary


def test_with_no_event_and_no_number_it_sweeps_within_its_bounds(repository, step):
    old = repository.open_issue(*example("feature-request"), age=timedelta(days=40))
    issues = [repository.open_issue(*example("feature-request"), age=HOUR) for _ in range(3)]
    done = step(max_issues=2, max_age_days="", classifier=" ")
    assert (sum(bool(issue.labels) for issue in issues), old.labels) == (2, [])
    assert "Stopped early" in done.summary


@pytest.mark.parametrize(("token", "outcome"), [(APP_TOKEN, "transferred"), ("", "review")])
def test_a_transfer_needs_its_own_token(github, repository, step, token, outcome):
    issue = repository.open_issue(*example("wrong-repository"))
    done = step(payload=github.payload("opened", issue), transfer_token=token)
    assert (done.code, done.outputs["outcome"], issue.is_here) == (0, outcome, not token)
    assert "pytorch/audio" in done.summary


def test_a_routed_issue_costs_no_request_and_no_classification(github, repository, step):
    issue = repository.open_issue(*example("compiler-bug"), labels=["oncall: jit"])
    with FakeOpenAI() as openai:
        done = step(payload=github.payload("opened", issue), openai_base_url=openai.url)
    assert (done.outputs["outcome"], github.requests, openai.requests) == ("skipped", [], [])


def test_an_event_that_can_lead_to_nothing_costs_no_request_and_loads_no_model(github, repository, step):
    issue = repository.open_issue(labels=["triaged", "bot-triaged"])
    payload = github.payload("created", issue, comment=issue.comment("Any news?"))
    done = step("issue_comment", payload, release_context="Latest", model_path="missing.npz")
    assert (done.code, done.outputs["outcome"], github.requests) == (0, "skipped", [])
    assert "#1 skipped" in done.log and "missing.npz" not in done.log
    assert json.loads(Path(done.outputs["record-path"]).read_text())["changes"] == []


@pytest.mark.parametrize("release", ["2.13", "latest"])
def test_a_passing_outage_leaves_an_events_run_green_and_a_sweep_finishes_it(github, repository, step, release):
    issue = repository.open_issue(*example("compiler-bug"), age=HOUR)
    github.faults.append(Fault(502, matches=lambda _: True, times=99))
    done = step(payload=github.payload("opened", issue), release_context=release)
    assert (done.code, done.outputs["outcome"], issue.labels) == (0, "failed", [])
    assert re.search("^::warning.*502", done.log, re.M) and "::error" not in done.log
    github.faults.clear()
    assert step().code == 0 and "oncall: pt2" in issue.labels


@pytest.mark.parametrize("inputs", [{}, {"event": "workflow_dispatch", "issue_number": 1}], ids=["sweep", "manual"])
def test_an_outage_fails_a_sweep_and_a_manual_run(github, repository, step, inputs):
    repository.open_issue(*example("compiler-bug"), age=HOUR)
    github.faults.append(Fault(502, matches=lambda _: True, times=99))
    done = step(**inputs)
    assert done.code == 1 and re.search("^::error.*502", done.log, re.M)


@pytest.mark.parametrize("command", ["learn", "evaluate"])
def test_a_repository_with_no_history_is_no_failure(step, command):
    done = step(command=command, model_path="model.npz", history_path="history.jsonl.gz")
    assert done.code == 0, done.log
    assert "holds 0 issues" in done.log


def test_a_language_model_is_asked_once(github, repository, step):
    issue = repository.open_issue(*example("feature-request"))
    with FakeOpenAI(
        answer(kind=claim("feature"), labels=[claim("module: special", quote="the left or the right decomposition")])
    ) as openai:
        step(
            payload=github.payload("opened", issue),
            openai_base_url=openai.url,
            openai_api_key="a-secret-key",
            model="m",
        )
    assert [request["model"] for request in openai.requests] == ["m"]
    assert "module: special" in issue.labels


def test_secrets_reach_no_log_summary_or_record(github, repository, step):
    title, body = example("feature-request")
    issue = repository.open_issue(f"{title} {WORKFLOW_TOKEN}", body)
    with FakeOpenAI(error(401, "Incorrect key: a-secret-key")) as openai:
        done = step(payload=github.payload("opened", issue), openai_base_url=openai.url, openai_api_key="a-secret-key")
    written = done.log + done.summary + str(done.outputs) + Path(done.outputs["record-path"]).read_text()
    assert (done.code, "triaged" in issue.labels, "::warning" in done.log) == (0, True, True)
    assert "a-secret-key" not in written and WORKFLOW_TOKEN not in written


def test_an_issues_text_stays_text(github, repository, step):
    title = "Segfault\n::add-mask::x ##[error] \x1b[2J @someone <img src=x> `|` [a](https://example.org) $(id)"
    done = step(payload=github.payload("opened", repository.open_issue(title, None)))
    assert done.code == 0
    assert not re.search(r"^\s*::|##\[|\x1b", done.log, re.M)
    html = re.sub(r"<code>.*?</code>", "", MarkdownIt("commonmark").enable("table").render(done.summary))
    assert "Segfault" in done.summary
    assert not re.search("@someone|<img|example.org", html)


def test_a_doubtful_setting_is_a_warning_in_the_log(step, tmp_path):
    (tmp_path / "playbook.toml").write_text('extends = "pytorch"\n[evidence.labels]\n"module: cdua" = []')
    done = step(config_dir=".")
    assert done.code == 0 and re.search("^::warning.*module: cdua", done.log, re.M), done.log


@pytest.mark.parametrize("mistake", [b"[waitng]", b"[waiting", b"# \xff", b'[[rules]]\nadd = "module: cdua"'])
def test_a_mistake_in_a_folder_fails_the_sweep_and_not_the_reporters_run(github, repository, tmp_path, mistake):
    (tmp_path / "playbook.toml").write_bytes(b'extends = "pytorch"\n' + mistake + b"\n")
    issue = repository.open_issue(*example("compiler-bug"), age=HOUR)
    done = run_main(github, tmp_path, payload=github.payload("opened", issue), config_dir=".")
    assert (done.code, done.outputs["outcome"], github.writes) == (0, "skipped", [])
    assert re.search("^::warning.*playbook.toml", done.log, re.M) and "::error" not in done.log
    assert run_main(github, tmp_path, config_dir=".").code == 1


def test_a_lost_cached_model_is_only_a_warning(github, repository, step, tmp_path):
    (tmp_path / "cached.npz").write_bytes(b"PK\x03\x04 cut short")
    issue = repository.open_issue(*example("compiler-bug"))
    done = step(payload=github.payload("opened", issue), model_path="cached.npz")
    assert (done.code, "oncall: pt2" in issue.labels) == (0, True)
    assert re.search("::warning.*cached.npz", done.log) and "cached.npz" in done.summary


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"config_dir": ".github/triage"}, "needs a checkout"),
        ({"dry_run": "perhaps"}, "dry-run"),
        ({"command": "tirage"}, "command: Input should be 'triage'"),
        ({"issue_number": "1, two"}, "'two' is not an issue"),
        ({"release_context": "2.12 or 2.13"}, "names 2.12 and 2.13"),
        ({"classifier": "llm"}, "needs an API key"),
        ({"github_token": ""}, "no token"),
        ({"command": "learn"}, "model-path or config-dir"),
        ({"event": "issues"}, "names no issue"),
    ],
)
def test_bad_input_fails_before_any_write(github, repository, step, inputs, cause):
    repository.open_issue(*example("usage-question"), age=HOUR)
    done = step(**inputs)
    assert (done.code, github.writes) == (1, [])
    assert re.search(f"^::error.*{cause}", done.log, re.M) and cause in done.summary
    assert "Traceback" not in done.log


def test_a_failure_goes_to_the_log_and_the_summary_only(github, repository, step):
    issue = repository.open_issue(*example("usage-question"))
    done = step(payload=github.payload("opened", issue), github_token=READ_ONLY_TOKEN)
    assert (done.code, done.outputs["outcome"], issue.comments) == (1, "failed", [])
    assert "::error" in done.log and "**Error:**" in done.summary


def test_doctor_creates_missing_labels_when_asked(repository, step):
    del repository.labels["module: nn"]
    assert "module: nn" in step(command="doctor").summary
    assert "module: nn" not in repository.labels
    assert step(command="doctor", create_labels="true").code == 0
    assert "module: nn" in repository.labels
