import pytest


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
