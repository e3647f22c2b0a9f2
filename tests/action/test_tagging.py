"""The release workflow's own script, against a local bare repository that stands for GitHub."""

import os
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
import yaml

from tests.action.harness import ROOT

CI, RELEASE = (yaml.safe_load((ROOT / ".github/workflows" / name).read_text()) for name in ("ci.yml", "release.yml"))
SCRIPT = RELEASE["jobs"]["tag"]["steps"][-1]["run"]
SHELL = ["bash", "--noprofile", "--norc", "-eo", "pipefail"]  # what `shell: bash` means on a runner


class Project:
    def __init__(self, folder):
        self.folder, self.origin, self.work, self._runs = folder, folder / "origin.git", folder / "work", count()
        self.script = folder / "release.sh"
        self.script.write_text(SCRIPT)
        self._environment = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(folder),
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        (folder / ".gitconfig").write_text("[user]\nname = Maintainer\nemail = maintainer@example.com\n")
        self.git(folder, "init", "--bare", "--initial-branch=main", self.origin)
        self.git(folder, "init", "--initial-branch=main", self.work)

    def git(self, folder, *words):
        done = self._run(folder, "git", *words)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, version):
        (self.work / "pyproject.toml").write_text(f'[tool.other]\nversion = "9.9.9"\n[project]\nversion = "{version}"')
        self.git(self.work, "add", ".")
        self.git(self.work, "commit", "--allow-empty", "--message", f"Version {version}")
        self.git(self.work, "push", self.origin, "main")
        return self.git(self.work, "rev-parse", "HEAD")

    def check_out(self, commit):
        checkout = self.folder / f"run-{next(self._runs)}"
        self.git(self.folder, "clone", self.origin, checkout)
        self.git(checkout, "checkout", commit)
        return checkout

    def run_in(self, checkout):
        return self._run(checkout, *SHELL, self.script)

    def release(self, commit):
        done = self.run_in(self.check_out(commit))
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def tags(self):
        return {tag: self.git(self.origin, "rev-list", "-1", tag) for tag in self.git(self.origin, "tag").split()}

    def _run(self, folder, *command):
        return subprocess.run(command, cwd=folder, env=self._environment, capture_output=True, text=True, timeout=60)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def add_hook(path, script):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def test_a_release_waits_for_the_checks_and_is_the_only_job_that_may_write():
    release = CI["jobs"]["release"]
    assert release["uses"] == "./.github/workflows/release.yml"
    assert {release["needs"]} == CI["jobs"].keys() - {"release"}
    assert "(" not in release["if"]  # a function such as always() would let it run after a failure
    assert list(RELEASE[True]) == ["workflow_call"]  # YAML reads the key `on` as true
    assert release["permissions"] == RELEASE["jobs"]["tag"]["permissions"] == {"contents": "write"}
    assert CI["jobs"]["checks"]["permissions"] == {"contents": "read"}


def test_v1_resolves_to_the_newest_release(project):
    project.release(first := project.commit("1.9.0"))
    assert project.tags() == {"v1": first, "v1.9.0": first}
    project.release(second := project.commit("1.10.0"))
    assert project.tags() == {"v1": second, "v1.9.0": first, "v1.10.0": second}


def test_the_commit_that_passed_is_tagged_and_not_a_later_one(project):
    passed, _ = project.commit("1.3.0"), project.commit("1.3.0")
    project.release(passed)
    assert project.tags() == {"v1": passed, "v1.3.0": passed}


def test_a_version_is_released_once(project):
    project.release(first := project.commit("1.3.0"))
    assert "already released" in project.release(project.commit("1.3.0"))
    assert project.tags() == {"v1": first, "v1.3.0": first}


@pytest.mark.parametrize("version", ["1.4.0rc1", "1.4.0.dev0", "1.4", ""])
def test_only_a_final_version_is_released(project, version):
    project.release(project.commit(version))
    assert project.tags() == {}


def test_a_new_major_version_leaves_v1_alone(project):
    project.release(one := project.commit("1.3.0"))
    project.release(two := project.commit("2.0.0"))
    assert project.tags() == {"v1": one, "v1.3.0": one, "v2": two, "v2.0.0": two}


def test_v1_never_moves_to_a_lower_version(project):
    project.release(higher := project.commit("1.4.0"))
    assert "::warning::v1 stays" in project.release(lower := project.commit("1.3.1"))
    assert project.tags() == {"v1": higher, "v1.4.0": higher, "v1.3.1": lower}


def test_v1_never_moves_to_an_earlier_commit(project):
    earlier, later = project.commit("1.4.0"), project.commit("1.3.1")
    project.release(later)
    assert "::warning::v1 stays" in project.release(earlier)
    assert project.tags()["v1"] == later


def test_tags_that_were_made_by_hand_do_not_hold_v1_back(project):
    project.commit("1.2.0")
    for tag in ("v1", "v1.2.0", "v1.4.0rc1", "v10.0.0"):
        project.git(project.origin, "tag", "--annotate", "--message", tag, tag, "main")
    project.release(commit := project.commit("1.3.0"))
    assert project.tags()["v1"] == commit


@pytest.mark.parametrize("has_v1", [False, True], ids=["the first release", "a later release"])
@pytest.mark.parametrize(
    ("slow", "fast", "winner"), [(0, 2, 2), (2, 0, 2), (0, 1, 1)], ids=["by a newer", "by an older", "by the same"]
)
def test_a_run_that_is_overtaken_during_its_push_leaves_v1_on_the_newest_release(project, has_v1, slow, fast, winner):
    if has_v1:
        project.release(project.commit("1.2.0"))
    commits = [project.commit(version) for version in ("1.3.0", "1.3.0", "1.4.0")]
    overtaken, other = project.check_out(commits[slow]), project.check_out(commits[fast])
    add_hook(overtaken / ".git/hooks/pre-push", f'rm "$0"; cd "{other}" && {" ".join(SHELL)} "{project.script}"')
    done = project.run_in(overtaken)
    assert done.returncode == 0 and "rejected" in done.stderr
    tags = project.tags()
    assert tags["v1"] == commits[winner] and tags["v1.3.0"] == commits[min(slow, fast) if winner == 2 else fast]


def test_a_refused_push_writes_neither_tag_and_the_next_run_makes_up_for_it(project):
    commit = project.commit("1.3.0")
    add_hook(hook := project.origin / "hooks/update", '[ "$1" != refs/tags/v1 ]')
    done = project.run_in(project.check_out(commit))
    assert done.returncode == 1 and "::error::v1.3.0 could not be pushed" in done.stdout
    assert project.tags() == {}
    hook.unlink()
    project.release(commit)
    assert project.tags() == {"v1": commit, "v1.3.0": commit}
