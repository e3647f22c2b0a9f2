"""Sharing work among cores changes no result. Each case runs in a new process, since a test worker has threads."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest

from tests.scripted import pytorch_config
from triage.assemble import ClassifierSettings, assemble
from triage.read.issues import read_issues

pytestmark = pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
CASES = Path(__file__).parent / "data/cases.jsonl"
ON_ONE_CORE = "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"


def run(code, *arguments):
    start = "import os, signal; from triage.support import parallel; first = os.getpid()\n"
    start += "on_every_core = lambda work, *rest: parallel.on_every_core(lambda batch: map(work, batch), *rest)"
    command = [sys.executable, "-c", f"{start}\n{code}", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=100, check=False)


def test_results_come_in_order_and_from_several_processes():
    found = json.loads(run("print(list(on_every_core(lambda n: [n, os.getpid()], range(3000))))").stdout)
    assert [number for number, _ in found] == list(range(3000))
    assert len({process for _, process in found}) > 1


def test_long_items_are_read_only_a_few_ahead():
    code = "items = iter(range(1000)); results = on_every_core(str, items, lambda _: 1_000_000)"
    assert 20 <= int(run(f"{code}; [next(results) for _ in range(20)]; print(next(items))").stdout) < 40


def test_the_share_of_a_killed_process_is_done_all_the_same():
    work = "lambda n: n if os.getpid() == first else os.kill(os.getpid(), signal.SIGKILL)"
    assert json.loads(run(f"print(list(on_every_core({work}, range(100))))").stdout) == list(range(100))


def test_no_process_outlives_a_killed_parent():
    """`run` waits until every process that holds the output has ended."""
    work = "lambda n: n == 99 and os.kill(first, signal.SIGKILL)"
    assert run(f"list(on_every_core({work}, range(100)))").returncode == -9


@pytest.mark.parametrize("bad", [50, 51])
def test_an_error_in_any_share_is_raised(bad):
    errors = run(f"list(on_every_core(lambda n: 1 / (n - {bad}), range(100)))").stderr
    assert errors.endswith("ZeroDivisionError: division by zero\n")


def test_an_issue_gets_the_same_plan_in_a_batch_as_alone():
    pipeline = assemble(pytorch_config(), ClassifierSettings("local"), None, print)
    issues = [*islice(read_issues(CASES), 120)]
    issues[5] = replace(issues[5], closed=True)
    issues[6] = replace(issues[6], labels=("module: nn",))
    together = [verdict.as_json() for verdict in pipeline.plan_batch(issues)]
    assert together == [pipeline.plan(issue).as_json() for issue in issues]
    assert together[5]["outcome"] == "skipped" and len({each["outcome"] for each in together}) > 3


def test_plans_are_the_same_on_one_core_and_stop_at_a_bad_line(tmp_path):
    (file := tmp_path / "issues.jsonl").write_bytes(b"".join(CASES.read_bytes().splitlines(True)[:60]) + b"[1]\n")
    plan = "from triage.cli.main import main; main()"
    shared, alone = (run(code, "plan", file, "--format", "json") for code in (plan, f"{ON_ONE_CORE}\n{plan}"))
    assert len(shared.stdout.splitlines()) == 60 and "line 61" in shared.stderr
    assert (shared.stdout, shared.stderr) == (alone.stdout, alone.stderr)
