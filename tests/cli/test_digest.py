import json

import pytest

from tests.cli.live import triage
from tests.digest.support import labelled
from tests.fakes.github import FakeGitHub, Fault
from tests.live.harness import NAME
from triage.github.client import SystemClock


@pytest.fixture
def github():
    """In real time, which the command's period is counted from."""
    with FakeGitHub(SystemClock()) as server:
        yield server


def test_json_is_one_line_and_the_page_is_written_beside_it(bot, tmp_path):
    labelled(bot, "Ünï\u2028code ##[error]", "module: nn", "triage review").unlabel("module: nn")
    result = triage(bot, "digest", NAME, "--days", 7, "--format", "json", "--html", tmp_path / "new" / "digest.html")
    (line,) = result.stdout.splitlines()
    digest = json.loads(line)
    assert (result.exit_code, digest["handled"], digest["corrected"], "##[" in line) == (0, 1, 1, False)
    assert (digest["labels"]["module: nn"]["added"], digest["labels"]["module: nn"]["removed"]) == (1, 1)
    assert [(each["title"], bool(each["why"])) for each in digest["needs_person"]] == [
        ("Ünï\u2028code ##[error]", True)
    ]
    assert "Ünï code" in (tmp_path / "new" / "digest.html").read_text("utf-8")
    assert bot.github.writes == []


def test_an_incomplete_digest_is_shown_and_fails(bot):
    for _ in range(101):
        labelled(bot, "Fine", "triaged")
    bot.github.faults.append(Fault(429, matches=lambda _: True, skip=3, headers={"retry-after": "3000"}))
    result = triage(bot, "digest", NAME)
    assert (result.exit_code, "Issues handled" in result.stdout, "incomplete" in result.stderr) == (1, True, True)


def test_a_negative_period_is_refused(bot):
    result = triage(bot, "digest", NAME, "--days", -1)
    assert (result.exit_code, "--days" in result.stderr) == (2, True)
