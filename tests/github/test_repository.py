import pytest

from tests.live.harness import LINK
from triage.support.errors import InputError


@pytest.mark.parametrize("name", ["pytorch/pytorch", " pytorch/pytorch/", "https://github.invalid/pytorch/pytorch.git"])
def test_a_repository_is_named_as_people_paste_it(bot, name):
    with bot.connect(name) as repository:
        assert repository.name == "pytorch/pytorch"
    assert not bot.github.requests


@pytest.mark.parametrize("name", ["", "pytorch", "a/b/c", "a/..", "../a", "a/b?x=1"])
def test_anything_else_is_refused(bot, name):
    with pytest.raises(InputError, match="OWNER/REPO"):
        bot.connect(name)


def test_an_issue_reads_the_same_alone_and_in_a_batch(bot):
    issue = bot.open("question", LINK, author="helper[bot]")
    bot.event(issue)
    issue.label("module: DeviceMesh")
    issue.reopen(by=None)
    issue.comment("Why?", by="maintainer")
    issue.unlabel("module: DeviceMesh")
    with bot.connect("PyTorch/PyTorch") as repository:
        single = repository.snapshot(1)
        bulk = repository.snapshots([1])[1]
    assert (bulk.issue, bulk.updated_at, bulk.comment_count) == (single.issue, single.updated_at, 2)
    assert list(map(vars, bulk.timeline)) == list(map(vars, single.timeline))
    assert len(bulk.timeline) == 7
