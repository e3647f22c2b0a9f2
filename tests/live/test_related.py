from dataclasses import replace

from tests.fakes.github import Fault
from tests.live.harness import plan_of


def searches(bot):
    return [request.query["q"] for request in bot.github.requests if "search" in request.path]


def test_a_single_issue_gets_older_ones_from_one_search(bot):
    bot.open("torch.linalg.svd hangs", labels=["module: linear algebra"])
    bot.open("torch.linalg.svd hangs", pull=True)
    bot.open("Something else")
    issue = bot.open("bug when torch.linalg.svd hangs")
    bot.open("torch.linalg.svd hangs later")
    (result,) = bot.event(issue).results
    assert [(other.number, other.labels) for other in result.verdict.related] == [(1, ("module: linear algebra",))]
    assert result.verdict.plan.duplicates == ()
    assert searches(bot) == ["repo:pytorch/pytorch is:issue torch.linalg.svd hangs"]


def test_a_title_cannot_steer_the_search(bot):
    bot.event(bot.open('bug repo:other/secret "x" OR NOT -label:a'))
    (query,) = searches(bot)
    assert all(term.isalpha() and term.islower() for term in query.split()[2:])


def test_a_failed_search_is_one_request_and_a_warning(bot):
    bot.github.faults.append(Fault(403, matches=lambda request: "search" in request.path, headers={"retry-after": "9"}))
    report = bot.event(bot.open("bug in conv2d"))
    assert plan_of(report).outcome == "triaged"
    assert "search" in report.warnings[0]
    assert len(searches(bot)) == 1


def test_several_issues_or_the_setting_mean_no_search(bot):
    bot.manual(bot.open("bug in conv2d"), bot.open("bug in conv3d"))
    playbook = bot.config.playbook
    off = playbook.model_copy(update={"related": playbook.related.model_copy(update={"search": False})})
    bot.config = replace(bot.config, playbook=off)
    bot.event(bot.open("bug in conv1d"))
    assert not searches(bot)
