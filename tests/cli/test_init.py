import pytest

from tests.cli.live import triage
from tests.learn.histories import OPENINGS, TOPICS, history, write
from tests.scaffold.widget import EXAMPLE, NAME, add_widget, check_out, uncomment_examples
from triage.config import load_config


def test_from_a_repository_to_a_labelled_issue(bot, tmp_path):
    repository, out = bot.github.add_repository("acme/widget", [*TOPICS, *OPENINGS, "P-high"]), tmp_path / "config"
    repository.add_label("area/display", "Drawing on the screen")
    for issue in history(120):
        repository.open_issue(issue.title, issue.body).label(*issue.labels)
    out.mkdir()
    (out / ".gitignore").write_text("model.npz")
    assert "area/*" in triage(bot, "init", "acme/widget", "--out", out).stdout
    assert load_config(out).label("area/display").description == "Drawing on the screen"
    assert (out / ".gitignore").read_text() == "model.npz\nhistory.jsonl.gz\n"
    assert triage(bot, "learn", out / "history.jsonl.gz", "--config", out).exit_code == 0
    triage(bot, "doctor", "acme/widget", "--config", out, "--create-labels")
    new = repository.open_issue("Failure in proxy handshake", "The socket fails on the second packet.")
    record = tmp_path / "record.json"
    result = triage(bot, "run", "acme/widget", new.number, "--config", out, "--apply", "--record", record)
    assert (result.exit_code, set(new.labels)) == (0, {"area/network", "bug", "bot-triaged"})


def test_it_overwrites_nothing_without_force(bot, tmp_path):
    file, mine = write(tmp_path / "history.jsonl", history(5)), tmp_path / "labels.json"
    mine.write_text("mine")
    result = triage(bot, "init", "--from", file, "--out", tmp_path)
    assert (result.exit_code, "--force" in result.stderr, mine.read_text()) == (1, True, "mine")
    assert not (tmp_path / "playbook.toml").exists()
    assert triage(bot, "init", "--from", file, "--out", tmp_path, "--force").exit_code == 0
    assert load_config(tmp_path).playbook.labels.areas == ("area/*",)


@pytest.mark.parametrize("source", [(), ("acme/widget", "--from", "history.jsonl")])
def test_it_wants_exactly_one_source(bot, tmp_path, source):
    result = triage(bot, "init", *source, "--out", tmp_path)
    assert (result.exit_code, "either OWNER/REPO or --from" in result.stderr) == (2, True)


def test_with_no_history_every_documented_step_succeeds_and_gives_the_example(bot, tmp_path):
    add_widget(bot.github)
    out = check_out(tmp_path / "widget")
    assert "7 from .github/ISSUE_TEMPLATE, and 2 commented out" in triage(bot, "init", NAME, "--out", out).stdout
    uncomment_examples(out)
    for command in (
        ("learn", out / "history.jsonl.gz"),
        ("evaluate", out / "history.jsonl.gz", "--split", "20%"),
        ("doctor", NAME, "--create-labels"),
    ):
        result = triage(bot, *command, "--config", out)
        assert result.exit_code == 0, result.output
    assert load_config(out).playbook.rules == load_config(EXAMPLE / ".github/triage").playbook.pass_rules


def test_in_a_checkout_of_another_repository_the_files_come_through_the_api(bot, tmp_path):
    form = "body:\n- attributes: {label: Part, options: [API]}"
    add_widget(bot.github).files = {".github/ISSUE_TEMPLATE/bug.yml": form, ".github/labeler.yml": "bug: crash"}
    out = check_out(tmp_path / "other")
    (tmp_path / "other/.git").mkdir()
    (tmp_path / "other/.git/config").write_text('[remote "origin"]\n\turl = git@github.com:acme/gadget.git\n')
    triage(bot, "init", NAME, "--out", out)
    assert [rule.title for rule in load_config(out).playbook.rules] == ["Part is API", "the body matches (?-i)crash"]


def test_a_repository_without_forms_has_its_owners_and_its_waiting_label_is_shown(bot, tmp_path):
    add_widget(bot.github)
    form = "body:\n- attributes: {label: Part, options: [API]}"
    bot.github.add_repository("acme/.github").files = {".github/ISSUE_TEMPLATE/bug.yml": form}
    (tmp_path / ".git").mkdir()
    shown = triage(bot, "init", NAME, "--out", tmp_path / "out").stdout
    assert [rule.title for rule in load_config(tmp_path / "out").playbook.rules] == ["Part is API"]
    assert ["Waiting", "needs", "info"] in [line.split() for line in shown.splitlines()]
