"""Runs workflows with `act`, against the fake GitHub. `.ci/workflows` sets this up; elsewhere the tests are skipped."""

import fcntl
import json
import os
import re
import shutil
import socket
import struct
import subprocess
from pathlib import Path

import pytest
import yaml
from packaging.utils import canonicalize_name

from tests.action.conftest import github, repository  # noqa: F401
from tests.action.harness import ROOT
from tests.fakes.github import WORKFLOW_TOKEN

SET_INTERFACE_FLAGS, UP = 0x8914, 0x1
NOTHING = "true"
KEEP = 'cp -r "$STEP_PATH" "$STORE/"'
SAVE = f'{KEEP}; echo "$STEP_KEY" > "$STORE/.$(basename "$STEP_PATH").key"'
RESTORE = """
name=$(basename "$STEP_PATH")
if [ -e "$STORE/$name" ]; then
  cp -r "$STORE/$name" "$STEP_PATH"
  touch "$STORE/$name"
  echo "key=$(cat "$STORE/.$name.key")" >> "$GITHUB_OUTPUT"
fi
"""
# Small stand-ins for GitHub's own actions, which would need the network. `act` copies the checkout itself.
STAND_INS = {
    "actions/checkout": {"": NOTHING},
    "actions/upload-artifact": {"": KEEP},
    "actions/cache": {"restore": RESTORE, "save": SAVE},
}


@pytest.fixture(scope="session", autouse=True)
def isolated_network():
    if "TRIAGE_WHEELS" not in os.environ:
        pytest.skip("run .ci/workflows")
    # `act` calls a public address at every start, so it must have no way out.
    routes = Path("/proc/net/route").read_text()
    assert len(routes.splitlines()) <= 1, "run these tests inside `unshare -n`"
    with socket.socket() as control:
        fcntl.ioctl(control, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))


@pytest.fixture(scope="session")
def package_index(tmp_path_factory):
    """The wheels as an index in a folder, from which the action installs as it does on a runner."""
    index = tmp_path_factory.mktemp("index")
    for wheel in Path(os.environ["TRIAGE_WHEELS"]).iterdir():
        (project := index / canonicalize_name(wheel.name.partition("-")[0])).mkdir(exist_ok=True)
        with (project / "index.html").open("a") as page:
            page.write(f'<a href="{wheel.as_uri()}">{wheel.name}</a>\n')
    return index


@pytest.fixture
def checkout(tmp_path):
    directory = tmp_path / "checkout"
    shutil.copytree(
        ROOT,
        directory,
        ignore=shutil.ignore_patterns(".venv", ".git", ".tools", ".hypothesis", ".*_cache", "__pycache__"),
    )
    return directory


@pytest.fixture
def store(tmp_path):
    """What the stand-ins keep: artifacts and cache entries."""
    (tmp_path / "store").mkdir()
    return tmp_path / "store"


@pytest.fixture
def act(github, repository, store, package_index, tmp_path, request):  # noqa: F811
    """Runs a workflow, which must succeed, and returns its log. Other keywords are repository variables."""

    def run(workflow, event, payload=None, *, workspace=None, env=None, **variables):
        workspace = workspace or request.getfixturevalue("checkout")
        (tmp_path / "event.json").write_text(json.dumps(payload or {}))
        command = ["act", event, "-C", workspace, "-W", workflow, "-e", tmp_path / "event.json"]
        command += ["-P", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-", "--no-cache-server"]
        command += ["--artifact-server-addr", "127.0.0.1", "--github-instance", f"127.0.0.1:{github.port}"]
        command += ["--action-cache-path", tmp_path / "act", "-s", f"GITHUB_TOKEN={WORKFLOW_TOKEN}"]
        settings = {"GITHUB_API_URL": github.url, "GITHUB_REPOSITORY": repository.name, "STORE": store}
        settings |= {"HF_HUB_OFFLINE": 1, "OPENBLAS_NUM_THREADS": 1, "PIP_INDEX_URL": package_index.as_uri()} | (
            env or {}
        )
        command += [word for name, value in settings.items() for word in ("--env", f"{name}={value}")]
        command += [word for name, value in variables.items() for word in ("--var", f"{name}={value}")]
        steps = workflow.read_text() + (ROOT / "action.yml").read_text()
        for name, ref in set(re.findall(r"uses: ([\w-]+/[\w-]+)\S*@(\S+)", steps)):
            folder = _stand_in(tmp_path, name) if name in STAND_INS else request.getfixturevalue("checkout")
            command += ["--local-repository", f"{name}@{ref}={folder}"]
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "ACT_DISABLE_VERSION_CHECK": "1"}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=240)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def _stand_in(directory, name):
    for subfolder, script in STAND_INS[name].items():
        env = {"STEP_PATH": "${{ inputs.path }}", "STEP_KEY": "${{ inputs.key }}"}
        manifest = {
            "name": name,
            "inputs": {"path": {}, "key": {}},
            "outputs": {"cache-matched-key": {"value": "${{ steps.only.outputs.key }}"}},
            "runs": {"using": "composite", "steps": [{"id": "only", "shell": "bash", "run": script, "env": env}]},
        }
        (directory / name / subfolder).mkdir(parents=True, exist_ok=True)
        (directory / name / subfolder / "action.yml").write_text(yaml.safe_dump(manifest))
    return directory / name
