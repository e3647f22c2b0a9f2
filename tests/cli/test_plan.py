import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted((ROOT / "examples").glob("*.md"))
PUBLIC_FIELDS = {
    "number",
    "outcome",
    "add_labels",
    "templates",
    "close",
    "transfer_to",
    "new_body",
    "scores",
    "related",
}


def plan(*arguments, text="", **options):
    command = [sys.executable, "-c", "from triage.cli.main import main; main()", "plan", "--classifier", "local"]
    return subprocess.run([*command, *arguments], input=text, capture_output=True, encoding="utf-8", **options)


def plans(*arguments, **options):
    done = plan(*arguments, "--format", "json", **options)
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_json_is_one_plan_a_line_in_input_order_and_the_examples_reach_every_outcome():
    found = plans(*EXAMPLES, "--release", "2.13")
    assert [one["number"] for one in found] == list(range(1, len(EXAMPLES) + 1))
    assert {one["outcome"] for one in found} >= {"triaged", "closed", "waiting", "transferred", "redirected"}
    for one in found:
        assert one.keys() >= PUBLIC_FIELDS and all({"rule", "text"} <= reason.keys() for reason in one["reasons"])
        assert sum(name.startswith("oncall:") for name in one["scores"]) >= 8
        assert any(name.startswith("module:") for name in one["scores"])


def test_the_terminal_shows_each_label_with_its_rule_and_evidence():
    lines = plan(*EXAMPLES).stdout.splitlines()
    assert any(line.split()[:3] == ["2.5c", "module:", "inductor"] and "← aot_eager" in line for line in lines)
    assert any("Template: TestCommon.test_out" in line for line in lines)
    assert lines[-1].startswith(f"{len(EXAMPLES)} issues: ")


def test_a_title_cannot_drive_the_terminal_or_the_runner():
    record = json.dumps(
        {"title": "\x1b]0;x\x07 [red]a[/red] ##[error] 模型\n::error::x", "body": "https://a.example/a.zip ##[b]"}
    )
    shown = plan("-", text=record, env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout
    assert "[red]a[/red]" in shown
    assert not any(piece in shown for piece in ("\x1b", "\x07", "##[", "\n::"))
    printed = plan("-", "--format", "json", text=record).stdout
    assert "##[" not in printed and json.loads(printed)["new_body"].endswith("##[b]")


def test_odd_bodies_are_ordinary_input():
    bodies = [
        None,
        "x" * 65_536,
        "```\nnever closed",
        "\u202e\0\ud800 e\u0301",
        "模型在训练时崩溃，没有任何错误信息",
        "[" * 30_000,
        "\n" * 9,
    ]
    found = plans("-", text="\n".join(json.dumps({"title": "torch.topk fails", "body": body}) for body in bodies))
    assert [("bot-triaged" in one["add_labels"], one["close"]) for one in found] == [(True, False)] * len(bodies)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["gone.json"], "Cannot read gone.json"), (["-", "--config", "gone"], "not a configuration")],
)
def test_a_failure_is_one_line_on_standard_error(arguments, cause):
    done = plan(*arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert cause in done.stderr


def test_the_wheel_carries_the_configuration_and_the_model(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert (tmp_path / "site/triage/bundled/model.npz").stat().st_size <= 5_000_000
    assert plans(*EXAMPLES, cwd=tmp_path / "site") == plans(*EXAMPLES, cwd=ROOT)
