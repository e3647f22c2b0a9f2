import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triage.config.templates import OPENING
from triage.timeline.marker import Marker, read_marker


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text(st.sampled_from('-<>!"\\}\n é')), max_size=3))
def test_any_label_stays_inside_the_hidden_comment(labels):
    marker = Marker(format_version=3, repository="a/b--c", issue=1, outcome="waiting", templates=("t",), labels=labels)
    text = marker.above("").strip()
    assert "--" not in text[4:-3]
    assert read_marker(f"{text}\r\n\r\nThanks! -->") == marker


@pytest.mark.parametrize(
    "text", ["", f"{OPENING}{{}} -->", f"{OPENING}{{x}} -->", f'{OPENING}{{"a":{"[" * 9999}}} -->']
)
def test_a_damaged_marker_is_none(text):
    assert read_marker(text) is None
