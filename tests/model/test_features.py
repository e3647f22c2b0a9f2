import numpy as np
import pytest

from triage.model.features import BLOCKS, SHARES, Excerpt, Terms, Vocabulary, words
from triage.read.parts import read_parts


def vector(title, body=""):
    terms = Terms.of(Excerpt.of(read_parts(title, body)), BLOCKS)
    keys = np.unique(terms.keys)
    rows, values = Vocabulary(keys, np.ones(len(keys))).weigh(terms, SHARES)
    return dict(zip(keys[rows].tolist(), values.tolist(), strict=True))


def test_a_vector_has_length_one():
    assert np.linalg.norm(list(vector("Lexer hangs", "It hangs on a comma.").values())) == pytest.approx(1)


def test_a_long_body_does_not_drown_the_title():
    (key,) = words("lexer")
    long = vector("lexer", " ".join(f"word{number}" for number in range(5000)))
    assert long[key] > 0.8 * vector("lexer", "one other")[key]


def test_the_first_and_last_errors_and_the_innermost_frames_are_read():
    frames = "".join(f'  File "/home/me/lib/pkg/m{number}.py", line 1\nValueError: e{number}\n' for number in range(9))
    excerpt = Excerpt.of(read_parts("t", f"```\nTraceback (most recent call last):\n{frames}```"))
    assert excerpt.errors.splitlines() == ["ValueError: e0", "ValueError: e7", "ValueError: e8"]
    assert excerpt.frames.splitlines() == [f"lib/pkg/m{number}.py" for number in range(5, 9)]
