"""What a change of the configuration would do: `evaluate --against`, and the action on a pull request."""

import json
from functools import partial

import pytest
from click.testing import CliRunner

from tests.action.conftest import github as real_time_github
from tests.action.harness import run_main
from tests.evaluate.support import history, save
from tests.fakes.github.server import READ_ONLY_TOKEN
from tests.scaffold.widget import add_history, add_widget
from triage.cli.main import main

PLAYBOOK = ".github/triage/playbook.toml"
HEAD = "c0ffee" * 6 + "1234"
EVENT = {"pull_request": {"head": {"sha": HEAD, "repo": {"full_name": "stranger/widget", "fork": True}}}}


def rule(title, label):
    return f'[[rules]]\nwhen = {{ title = "{title}" }}\nadd = "{label}"\n'


def folder(path, playbook, labels=()):
    path.mkdir()
    (path / "playbook.toml").write_text(playbook)
    if labels:
        (path / "labels.json").write_text(json.dumps({"labels": [{"name": name} for name in labels]}))
    return path


def evaluate(*arguments):
    result = CliRunner().invoke(main, ["evaluate", *map(str, arguments), "--classifier", "local"])
    assert result.exit_code == 0, result.output
    return result.stdout


def test_it_lists_the_plans_that_differ_with_what_maintainers_did(tmp_path):
    rows = [
        {"number": 1, "title": "Alpha <script>\x1b[2J", "labels": ["y"], "state": "closed"},
        {"number": 2, "title": "Alpha too", "labels": ["x"]},
        {"number": 3, "title": "Beta", "labels": ["x"]},
        {"number": 4, "title": "Alpha again"},
        {"number": 5, "title": "Gamma", "labels": ["y"]},
    ]
    before = folder(tmp_path / "before", rule("Beta", "y") + rule("Gamma", "y"), "xy")
    after = folder(tmp_path / "after", rule("Alpha", "x") + rule("Gamma", "y"), "xy")
    run = partial(evaluate, save(tmp_path, rows), "--config", after, "--against")
    found = json.loads(run(before, "--format", "json"))["differences"]
    scores = [(each["number"], each["better"], each["worse"]) for each in found]
    assert scores == [(1, 0, 1), (4, 0, 0), (3, 1, 0), (2, 1, 0)]
    assert "x" in found[0]["plan"]["add_labels"] and (found[0]["labels"], found[0]["closed"]) == (["y"], True)
    text, page = run(before, "--html", tmp_path / "page.html"), (tmp_path / "page.html").read_text("utf-8")
    assert "4 of 5 issues" in text and "out on 2, and go against it on 1" in text and "not handled yet" in text
    assert "\x1b" not in text and "Plans that differ" in page and "Alpha &lt;script&gt;" in page
    assert "0 of 5 issues" in run(after)


def test_a_folder_that_only_adds_is_compared_with_what_the_history_alone_gives(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    change = folder(tmp_path / "change", rule("case59", "area/parser"))
    found = json.loads(evaluate(save(tmp_path, history()), "--config", change, "--against", "auto", "--format", "json"))
    assert (found["trained_on"], [each["number"] for each in found["differences"]]) == (48, [59])


github = real_time_github


@pytest.fixture
def repository(github):
    widget = add_widget(github)
    add_history(widget, 25)
    return widget


@pytest.fixture
def preview(github, repository, tmp_path):
    github.tokens[READ_ONLY_TOKEN].only.add(repository.id)

    def run(files, event=EVENT):
        repository.commits[HEAD] = files
        inputs = {"command": "evaluate", "config_dir": "auto", "github_token": READ_ONLY_TOKEN}
        done = run_main(github, tmp_path, "pull_request", event, **inputs)
        assert not done.outputs.keys() & {"learned", "exported"}  # `action.yml` would save the cache
        return done

    return run


def test_a_pull_request_is_compared_with_the_default_branch_and_leaves_the_cache(preview, github, repository, tmp_path):
    repository.files[PLAYBOOK] = rule("archive", "os: linux")
    run_main(github, tmp_path, config_dir="auto", command="learn")
    cached = {path: path.read_bytes() for path in tmp_path.glob("triage-auto*/*.*")}
    done = preview({PLAYBOOK: rule("archive", "os: windows")})
    assert (done.code, github.writes) == (0, []) and "from the start" not in done.log
    assert "1 of 5 issues" in done.summary
    assert "| `os: linux` | `os: windows` | `area: import/export` `bug` closed |" in done.summary
    assert cached and all(path.read_bytes() == content for path, content in cached.items())


def test_with_no_cache_it_previews_the_removal_of_a_broken_folder(preview, repository, tmp_path):
    repository.files[PLAYBOOK] = "[certainty\n"
    done = preview({"README.md": ""})
    assert done.code == 0 and "default branch's files cannot be used" in done.log and "0 of 5 issues" in done.summary
    assert not list(tmp_path.glob("triage-auto*"))


@pytest.mark.parametrize(
    ("files", "event", "cause"),
    [
        ({PLAYBOOK: "[[rules]]\nad = 1"}, EVENT, f"{PLAYBOOK}: rules[0]"),
        ({}, EVENT, "does not show the pull request's commit"),
        ({}, {"pull_request": None}, "names no pull request"),
    ],
)
def test_a_proposal_that_cannot_be_read_fails_the_check(preview, files, event, cause):
    done = preview(files, event)
    assert done.code == 1 and cause in done.log
