import pytest

from triage.read.references import parse_issue_numbers
from triage.support.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        "12, #15 12",
        '["12", 15]',
        "Octo/Demo#12\nocto/demo#15",
        "https://github.com/octo/demo/issues/12#issuecomment-99 <github.com/octo/demo/issues/15/>",
        "https://api.github.com/repos/octo/demo/issues/12 https://git.example.org/octo/demo/issues/15?a=1",
    ],
)
def test_ways_to_name_an_issue(text):
    assert parse_issue_numbers(text, "octo/demo") == [12, 15]


@pytest.mark.parametrize("text", ["octo/other#12", "https://github.com/octo/other/issues/12"])
def test_an_issue_of_another_repository_is_refused(text):
    with pytest.raises(InputError, match="octo/other#12 is not an issue of octo/demo"):
        parse_issue_numbers(text, "octo/demo")


@pytest.mark.parametrize("text", ["0", "12a", "12/3", "https://github.com/octo/demo/issues"])
def test_anything_else_is_refused(text):
    with pytest.raises(InputError, match="is not an issue"):
        parse_issue_numbers(text, "octo/demo")
