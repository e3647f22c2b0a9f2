"""`queue: true` through the action."""

import re
from datetime import timedelta
from pathlib import Path

import pytest

from tests.action.harness import run_main
from tests.digest.support import CRASH
from tests.fakes.github import Fault
from tests.fakes.openai_server import FakeOpenAI, answer
from tests.live.harness import tick

AN_HOUR = timedelta(hours=1)
SAMPLE = Path(__file__).parents[1] / "data/format-4/queue.md"


@pytest.fixture
def step(github, repository, tmp_path):
    return lambda *event, **inputs: run_main(github, tmp_path, *event, **{"queue": "true"} | inputs)


def queues(repository):
    return [issue for issue in repository.issues.values() if issue.title == "Triage queue"]


def test_a_sweep_opens_the_queue_and_a_tick_is_carried_out_by_its_own_event(step, github, repository):
    crash = repository.open_issue("It stops", CRASH, age=AN_HOUR)
    assert step().code == 0
    (queue,) = queues(repository)
    assert "The issue reports a crash. `Segmentation fault:`" in queue.body
    tick(queue, "Take `triage review` off")
    payload = github.payload("edited", queue, "maintainer")
    assert (step("issues", payload, queue="false").code, "triage review" in crash.labels) == (0, True)
    done = step("issues", payload)
    assert (done.code, done.outputs["outcome"], "triage review" in crash.labels) == (0, "labelled", False)
    assert "A maintainer ticked" in done.summary and "triage review" in Path(done.outputs["record-path"]).read_text()


def test_closing_turns_it_off_and_reopening_turns_it_on(step, repository):
    step()
    (queue,) = queues(repository)
    queue.close()
    repository.open_issue("It stops", CRASH, age=AN_HOUR)
    assert "The queue is off" in step().log
    assert (queues(repository), "Grave" in queue.body) == ([queue], False)
    queue.reopen()
    step()
    assert "Grave" in queue.body


def test_a_dry_run_only_shows_it(step, github, repository):
    repository.open_issue("It stops", CRASH, age=AN_HOUR)
    assert "### Grave reports (1)" in step(dry_run="true").summary
    assert github.writes == []


def test_no_second_queue_is_opened_when_the_first_cannot_be_looked_for(step, github, repository):
    step()
    github.faults.append(Fault(422, matches=lambda request: "OpenedBy" in str(request.body)))
    assert (step().code, len(queues(repository))) == (1, 1)


def test_the_queue_stays_as_it_was_when_the_reports_cannot_be_read(step, github, repository):
    repository.open_issue("It stops", CRASH, age=timedelta(days=90))
    step(days=0)
    github.faults.append(
        Fault(429, matches=lambda each: "DigestBodies" in str(each.body), headers={"retry-after": "3000"})
    )
    assert ("incomplete" in step(days=0).log, "reports a crash" in queues(repository)[0].body) == (True, True)


def test_an_ordinary_event_costs_no_more_requests(step, github, repository):
    counts = []
    for queue in ("false", "true"):
        github.requests.clear()
        step("issues", github.payload("opened", repository.open_issue("It stops", CRASH)), queue=queue)
        counts.append(len(github.requests))
    assert counts[0] == counts[1]


def test_a_language_model_is_asked_once_for_an_issues_original(step, repository):
    original = repository.open_issue("Cursor leaves trails", "The blinking cursor smears.", age=timedelta(days=50))
    original.label("triaged")
    repeat = repository.open_issue("Smeared cursor", "Blinking leaves trails on my screen.", age=timedelta(days=40))
    with FakeOpenAI(answer(same_as=[{"number": original.number, "confidence": 97}])) as server:
        for _ in range(2):
            assert step(openai_base_url=server.url, days=0).code == 0
            assert f"Close [#{repeat.number}]" in queues(repository)[0].body
    assert len(server.requests) == 1


def test_a_sweeps_summary_leads_with_flags_and_only_counts_what_was_skipped(step, repository):
    repository.open_issue("It stops", CRASH, age=2 * AN_HOUR)
    repository.open_issue("Add a dilation option to torch.nn.Fold", "Please add this feature.", age=AN_HOUR)
    settled = repository.open_issue("Add an option", "Please add this feature.", age=AN_HOUR)
    settled.label("triage review", "module: nn", "feature")
    settled.backdate(AN_HOUR)
    summary = step(queue="false").summary
    assert summary.index("It stops") < summary.index("dilation")
    assert "1 skipped" in summary and "Add an option" not in summary


def test_a_tick_in_a_queue_of_format_4_is_carried_out(step, github, repository):
    flagged = repository.open_issue("It stops", CRASH, labels=["triage review"])
    queue = repository.open_issue("Triage queue", SAMPLE.read_text("utf-8"), author="github-actions[bot]")
    tick(queue, "Take `triage review` off")
    step("issues", github.payload("edited", queue, "maintainer"))
    assert flagged.labels == []


def test_a_bot_that_closes_the_queue_brings_a_warning(step, repository):
    step()
    queues(repository)[0].close(by="stale[bot]")
    assert "::warning::The queue is off" in step().log


@pytest.mark.parametrize("inputs", [{}, {"dry_run": "true"}, {"command": "digest"}])
def test_no_summary_log_or_page_points_out_a_vulnerability(step, repository, inputs):
    """On a public repository anyone can read these. An output goes only to the workflow, so it keeps the reason."""
    report = "A crafted checkpoint gives remote code execution in torch.load, which is a security vulnerability."
    repository.open_issue("Loading", report, age=AN_HOUR)
    done = step(**inputs)
    page = Path(done.outputs["report-path"]).read_text("utf-8") if "command" in inputs else ""
    assert "It may be grave." in done.summary
    assert not re.search("vulnerab|execution|[Ss]uggested", done.summary + done.log + page)
    assert "a security vulnerability" in done.outputs["digest" if "command" in inputs else "plans"]
