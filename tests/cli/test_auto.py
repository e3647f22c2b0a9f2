"""`--config auto`, and a local folder over what it derives."""

import json
import shutil
import stat
from datetime import timedelta
from types import SimpleNamespace

import pytest

from tests.action.conftest import github as real_time_github
from tests.cli.live import triage
from tests.fakes.github import Fault
from tests.scaffold.widget import NAME, add_history, add_widget

PLAYBOOK = ".github/triage/playbook.toml"
RULE = '[[rules]]\nwhen = { title = "flag" }\nadd = "%s"\n'


github = real_time_github


@pytest.fixture
def repository(github):
    return add_widget(github)


@pytest.fixture
def command(github, repository, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, config="auto", **variables):
        variables = {"XDG_CACHE_HOME": str(tmp_path / "cache")} | variables
        return triage(SimpleNamespace(github=github), *arguments, "--config", config, "--format", "json", **variables)

    return run


def open_issue(repository):
    text = "The flag is ignored when I change the terminal."
    return repository.open_issue("The flag is ignored", text, age=timedelta(hours=1))


def added(result):
    return set(json.loads(result.stdout)["add_labels"])


def test_every_command_works_from_one_private_cache_and_only_apply_writes(command, github, repository, tmp_path):
    add_history(repository)
    issue = open_issue(repository)
    cold = command("run", NAME, TTY_COMPATIBLE="1", TTY_INTERACTIVE="1")
    assert {"area: cli", "bot-triaged"} <= added(cold) and "Exporting issues" in cold.stderr
    assert cold.stderr.count("Warning:") == 1  # that there is no sentence encoder
    assert stat.S_IMODE((tmp_path / "cache/issue-triage-action").stat().st_mode) == 0o700
    learned = (receipt := next(tmp_path.rglob("receipt.json"))).read_text()
    assert json.loads(command("related", NAME.upper(), issue.number).stdout)["related"]
    assert json.loads(command("digest", NAME).stdout)["repository"] == NAME
    doctor = command("doctor", NAME)
    assert (doctor.exit_code, github.writes) == (0, []), doctor.stdout
    assert command("run", NAME, "--apply").exit_code == 0 and set(issue.labels) == added(cold)
    assert "Wrote" not in command("run", NAME).stderr and receipt.read_text() == learned


def test_a_local_folder_takes_the_place_of_the_committed_one(command, repository, tmp_path):
    open_issue(repository)
    repository.files[PLAYBOOK] = RULE % "os: linux"
    (local := tmp_path / PLAYBOOK).parent.mkdir(parents=True)
    local.write_text(RULE % "os: windows")
    assert added(command("run", NAME)) & {"os: linux", "os: windows"} == {"os: linux"}
    assert added(command("run", NAME, config=local.parent)) & {"os: linux", "os: windows"} == {"os: windows"}
    local.write_text("derive = true\n[[rules]]\nad = 1\n")
    local.with_name("labels.json").write_text('{"labels": []}')
    assert f"{local}: rules[0]" in command("run", NAME, config=local.parent).stderr
    repository.files[PLAYBOOK] = "[certainty\n"
    assert f"{NAME}/{PLAYBOOK} is not valid TOML" in command("run", NAME).stderr


def test_a_foreign_or_stale_cache_is_learned_again(command, github, repository, tmp_path):
    github.add_repository("acme/other", repository.labels).open_issue("Another's issue", "")
    command("doctor", "acme/other")
    (folder,) = (tmp_path / "cache").glob("*/*/*")
    shutil.copytree(folder, own := folder.with_name(folder.name.replace("other", "widget")))
    log = command("doctor", NAME).stderr
    assert "made for another repository" in log and "holds 0 issues" in log
    receipt = own / "learned/receipt.json"
    receipt.write_text(json.dumps(json.loads(receipt.read_text()) | {"learned_at": "2026-01-01T00:00:00Z"}))
    github.faults.append(Fault(422, matches=lambda request: "query Export" in str(request.body)))
    failed = command("doctor", NAME)
    assert failed.exit_code == 0 and "uses what was learned on 2026-01-01" in failed.stderr
    assert "Wrote" in command("doctor", NAME).stderr


def test_an_export_learns_nothing(github, repository, tmp_path):
    open_issue(repository)
    result = triage(SimpleNamespace(github=github), "export", NAME, "--out", tmp_path / "h.jsonl", "--config", "auto")
    assert (result.exit_code, "1 new or changed" in result.stdout, result.stderr) == (0, True, "")


def test_what_cannot_work_is_named(command, tmp_path):
    (file := tmp_path / "issue.md").write_text("A title\n\nA body")
    assert "needs OWNER/REPO" in command("related", file).stderr
    assert "Set XDG_CACHE_HOME" in command("run", NAME, XDG_CACHE_HOME=str(file)).stderr
    assert "no repository acme/absent" in command("run", "acme/absent").stderr
    assert "standard input" in command("evaluate", "-").stderr
