import json

from tests.cli.live import triage
from tests.live.harness import NAME


def test_it_fails_until_the_labels_are_created(bot):
    del bot.repository.labels["bot-triaged"]
    result = triage(bot, "doctor", NAME)
    assert (result.exit_code, "bot-triaged" in result.stdout, bot.github.writes) == (1, True, [])
    result = triage(bot, "doctor", NAME, "--create-labels", "--format", "json")
    statuses = {check["subject"]: check["status"] for check in map(json.loads, result.stdout.splitlines())}
    assert (result.exit_code, statuses["labels"], statuses["local model"]) == (0, "ok", "ok")


def test_a_language_model_that_does_not_answer_is_a_problem(bot):
    result = triage(bot, "doctor", NAME, "--base-url", f"{bot.github.url}/v1", "--model", "any")
    assert result.exit_code == 1
    assert "problem  language model" in result.stdout
