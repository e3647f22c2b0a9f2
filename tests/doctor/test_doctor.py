from dataclasses import replace

import pytest

from tests.fakes.github import PERSONAL_TOKEN, READ_ONLY_TOKEN
from triage.config.labels import Label
from triage.doctor import Check
from triage.live import diagnose


def examine(bot, name="pytorch/pytorch", **options):
    with bot.connect(name) as repository:
        return diagnose(repository, bot.config, **options)


def said(diagnosis, status):
    return " ".join(line for line in diagnosis.lines() if line.startswith(status))


def test_a_ready_repository_passes_without_a_write(bot):
    for target in bot.config.playbook.transfer.targets:
        bot.github.add_repository(target)
    assert {check.status for check in examine(bot).checks} == {"ok"}
    assert not examine(bot, extra=[Check("model", "problem", "No answer.")]).ok
    assert not bot.github.writes


def test_what_triage_can_do_without_is_a_warning(bot):
    del bot.repository.labels["module: nn"]
    bot.repository.labels["module: cuda"].archived = bot.vision.archived = True
    diagnosis = examine(bot)
    assert diagnosis.ok
    for expected in ("module: nn", "module: cuda", "pytorch/vision takes no issues", "pytorch/ao cannot be seen"):
        assert expected in said(diagnosis, "warning")
    bot.transfer_token = ""
    assert "workflow's token cannot transfer" in said(examine(bot), "warning")


@pytest.mark.parametrize(
    ("harm", "expected"),
    [
        (lambda bot: bot.repository.labels.pop("bot-triaged"), "Nothing is written"),
        (lambda bot: bot.repository.labels.clear(), "do not fit"),
        (lambda bot: setattr(bot.repository, "archived", True), "archived"),
        (lambda bot: setattr(bot.repository, "name", "pytorch/new"), "now called pytorch/new"),
        (lambda bot: bot.repository.roles.update(operator="triage"), "needs write"),
        (lambda bot: bot.github.tokens.clear(), "Bad credentials"),
        (lambda bot: bot.github.world.repositories.clear(), "Could not resolve"),
    ],
)
def test_what_stops_triage_is_a_problem(bot, harm, expected):
    bot.token = PERSONAL_TOKEN
    harm(bot)
    diagnosis = examine(bot)
    assert not diagnosis.ok
    assert expected in said(diagnosis, "problem")


def test_it_creates_missing_labels_within_the_limits_and_no_forbidden_one(bot):
    odd = [Label(name="sev1"), Label(name="x" * 51), Label(name="wordy", description="word " * 50)]
    bot.config = replace(bot.config, labels=bot.config.labels | {label.name: label for label in odd})
    for name in list(bot.repository.labels)[:100]:
        del bot.repository.labels[name]
    diagnosis = examine(bot, create_labels=True)
    assert diagnosis.ok
    assert f"rejected {'x' * 51}" in said(diagnosis, "warning")
    assert "sev1" not in bot.repository.labels
    assert bot.repository.labels["wordy"].description.endswith("…")
    assert len(bot.github.writes) > 80
    assert not bot.github.limits.tripped


@pytest.mark.parametrize(("own_label", "is_created"), [("area/api", False), ("good first issue", True)])
def test_the_bundled_labels_go_only_to_a_repository_without_a_scheme_of_its_own(bot, own_label, is_created):
    bot.repository.labels.clear()
    bot.repository.add_label(own_label)
    diagnosis = examine(bot, create_labels=True)
    assert (diagnosis.ok, "module: nn" in bot.repository.labels) == (is_created, is_created)


def test_a_token_that_cannot_create_labels_tries_once(bot):
    bot.token = READ_ONLY_TOKEN
    bot.repository.labels.clear()
    assert "issues: write" in said(examine(bot, create_labels=True), "problem")
    assert len(bot.github.writes) == 1


def test_a_label_that_the_configuration_does_not_know_is_named(bot):
    bot.repository.add_label("wish")
    assert "does not know wish" in said(examine(bot), "warning")
