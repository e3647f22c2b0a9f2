from functools import partial

import pytest

from tests.action.harness import run_step
from tests.fakes.github import FakeGitHub
from tests.live.harness import label_names
from triage.github.client import SystemClock


@pytest.fixture
def github():
    """In real time, for a client in another process."""
    with FakeGitHub(SystemClock()) as server:
        yield server


@pytest.fixture
def repository(github):
    pytorch = github.add_repository("pytorch/pytorch", label_names())
    github.add_repository("pytorch/audio", ["bot-triaged"])
    return pytorch


@pytest.fixture
def step(github, repository, tmp_path):
    return partial(run_step, github, tmp_path)
