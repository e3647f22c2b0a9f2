import pytest

from triage.read.references import cited_issues


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("See #12, (#7) and #12 again.", [12, 7]),
        ("https://github.com/Acme/Widget/issues/5#issuecomment-1 and acme/widget#6", [5, 6]),
        ("other/place#5, https://github.com/other/place/issues/6", []),
        ("`#5` and\n```\n#6\n```\nbut #7", [7]),
        ("#3 0x7f12 in main, &#39; and page.html#4", []),
    ],
)
def test_only_issues_of_this_repository_outside_code_are_cited(text, numbers):
    assert cited_issues(text, "acme/widget") == numbers
