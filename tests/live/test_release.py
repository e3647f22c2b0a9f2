import pytest

from triage.read.versions import Release


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ([], None),
        (["nightly", "v3.0.0.dev1"], None),
        (["v2.14.0-rc1", "v2.9.2", "v2.13.1", "v2.13.0"], Release(2, 13)),
        (["release-1.4"], Release(1, 4)),
    ],
)
def test_it_is_the_highest_final_release(bot, tags, expected):
    bot.repository.releases = tags
    with bot.connect() as repository:
        assert repository.latest_release() == expected
