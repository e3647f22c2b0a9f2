"""With the real local classifier."""

import json

import pytest

from tests.cli.live import triage
from tests.fakes.github import PERSONAL_TOKEN
from tests.live.harness import LINK, NAME

REPORT = """torch.linalg.svd segfaults on an empty tensor.

```python
import torch
torch.linalg.svd(torch.empty(0, 3))
```

```
Segmentation fault (core dumped)
```

PyTorch version: 2.13.0+cpu
"""
TITLE = "torch.linalg.svd crashes with a segmentation fault"


def test_without_apply_it_shows_the_plan_and_changes_nothing(bot, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bot.open(f"{TITLE} \x1b[2J", REPORT)
    result = triage(bot, "run", NAME, "#1")
    assert result.exit_code == 0
    assert "module: crash" in result.stdout
    assert "\x1b" not in result.output
    assert "dry run" in result.stderr
    assert not bot.github.writes
    assert not list(tmp_path.iterdir())


def test_with_apply_the_issue_ends_as_the_plan_says(bot, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bot.repository.releases = ["v2.13.1"]
    issue = bot.open(TITLE, f"{REPORT}\nWeights: {LINK}")
    result = triage(bot, "run", NAME, "1", "--apply", "--release", "latest", "--format", "json")
    plan = json.loads(result.stdout)
    assert {"triage review", "release triage"} <= set(plan["add_labels"])
    assert (issue.labels, issue.body, len(issue.comments)) == (plan["add_labels"], plan["new_body"], 1)
    (record,) = tmp_path.iterdir()
    assert f"triage undo {record.name}" in result.stderr


def test_without_numbers_it_sweeps_and_says_what_is_left(bot, tmp_path):
    issues = [bot.open(TITLE, REPORT) for _ in range(3)]
    options = ("--apply", "--max-age-days", 0, "--max-issues", 2, "--record", tmp_path / "r.json")
    result = triage(bot, "run", NAME, *options)
    assert [bool(issue.labels) for issue in issues] == [False, True, True]
    assert (result.exit_code, "Left for the next run: 1 issue" in result.stderr) == (0, True)
    assert "Name a new file" in triage(bot, "run", NAME, *options).stderr


def test_a_failed_issue_is_named_and_fails_the_command(bot):
    bot.open(TITLE, REPORT)
    result = triage(bot, "run", NAME, "7,1", "--format", "json", GITHUB_TOKEN=None, GH_TOKEN=PERSONAL_TOKEN)
    assert (result.exit_code, json.loads(result.stdout)["number"]) == (1, 1)
    assert "#7" in result.stderr


@pytest.mark.parametrize("number", ["x", "0", "", "1.5"])
def test_a_bad_number_is_never_taken_for_a_sweep(bot, number):
    assert "not an issue" in triage(bot, "run", NAME, number).stderr
    assert not bot.github.requests


def test_a_missing_token_names_the_cure(bot):
    assert "Set GITHUB_TOKEN" in triage(bot, "run", NAME, GITHUB_TOKEN=" ").stderr
