import gc
import os
import tempfile
from pathlib import Path

import pytest

# No test downloads a sentence encoder, or finds one that this machine has cached.
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["HF_HUB_CACHE"] = str(Path(tempfile.gettempdir(), "issue-triage-tests-have-no-hub-cache"))
# The workers already fill the cores, so numpy's own threads would only get in their way.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
# With thousands of tests in memory, collecting garbage as often as usual takes a twentieth of the run.
gc.set_threshold(50_000)


@pytest.fixture
def github():
    """A fake GitHub on a simulated clock, with no repository yet."""
    from tests.fakes.github import FakeGitHub

    with FakeGitHub() as server:
        yield server


@pytest.fixture
def bot(github, tmp_path):
    """The product with a scripted classifier, and a repository of the bundled labels for it to triage."""
    from tests.live.harness import Bot

    return Bot(github, tmp_path)
