import textwrap
from pathlib import Path

import pytest

from triage.testnames import Checkout


@pytest.fixture(scope="session")
def templates():
    """The templates that torch's generator made generated.jsonl from."""
    return Checkout(Path(__file__).with_name("checkout"))


@pytest.fixture
def checkout_of(tmp_path):
    """A checkout of test/test_it.py, and of other files given by name."""

    def make(text, **others):
        for name, content in ({"test_it": text} | others).items():
            (tmp_path / "test").mkdir(exist_ok=True)
            (tmp_path / f"test/{name}.py").write_text(textwrap.dedent(content).lstrip("\n"), "utf-8")
        return Checkout(tmp_path)

    return make
