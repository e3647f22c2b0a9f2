import json

from tests.cli.live import triage
from tests.fakes.github import Fault


def test_it_lists_first_and_acts_only_with_apply(bot):
    question, moved = bot.open("question"), bot.open("vision")
    bot.manual(question, moved)
    listing = triage(bot, "undo", bot.record_path).stdout
    assert "to take back the close" in listing
    assert "to pytorch/vision: move it back by hand" in listing
    assert question.state == "closed"
    result = triage(bot, "undo", bot.record_path, "--apply", "--format", "json")
    assert [json.loads(line)["number"] for line in result.stdout.splitlines()] == [1, 2]
    assert (result.exit_code, question.state, question.labels, question.comments) == (0, "open", [], [])


def test_a_rate_limit_stops_it_and_says_how_to_go_on(bot):
    bot.manual(bot.open("bug"), bot.open("bug"))
    bot.github.faults.append(Fault(429, headers={"retry-after": "3000"}))
    result = triage(bot, "undo", bot.record_path, "--apply")
    assert (result.exit_code, len(bot.github.writes)) == (1, 3)
    assert "Not reached" in result.stdout
    assert "same command" in result.stderr
