import pytest

from tests.digest.support import CRASH, digest_of, labelled, needs
from tests.fakes.github import READ_ONLY_TOKEN, Fault
from triage.digest import build_digest
from triage.github.errors import NoRepository, Unavailable


def any_request(_):
    return True


def test_two_thousand_issues_take_at_most_sixty_requests(bot):
    """The worst case: every one needs a person, some are from before the period, and some have long timelines."""
    bot.github.keeps_answers = False
    for number in range(2000):
        issue = labelled(bot, "Slow", "triage review", body="")
        for person in range(120 if number % 100 == 0 else 0):
            issue.comment("Same here.", by=f"user{person}")
        bot.github.clock.advance(days=40 * (number == 550))
    digest = digest_of(bot)
    assert (len(digest.needs_person), digest.handled, digest.complete) == (2000, 1449, True)
    assert digest.requests == len(bot.github.requests) <= 60


def test_a_correction_at_the_end_of_a_long_timeline_is_found(bot):
    issue, deleted = (labelled(bot, "Busy", "module: nn") for _ in range(2))
    for _ in range(250):
        issue.comment("Same here.")
        deleted.comment("Same here.")
    issue.unlabel("module: nn")
    bot.github.before_request.append(lambda request: "DigestTimelines" in str(request.body) and deleted.delete())
    assert digest_of(bot).corrected == 1


def test_heavy_issues_cost_at_most_their_own_reason(bot):
    issues = [labelled(bot, "It stops", "triage review", body=CRASH) for _ in range(30)]
    issues[3].weight, issues[20].weight = 990, 2000
    digest = digest_of(bot)
    assert [each.number for each in digest.needs_person if "a crash" not in each.why] == [issues[20].number]
    assert (digest.complete, "body of 1 of" in digest.warnings[-1]) == (True, True)


@pytest.mark.parametrize(
    "fault", [{"how": 502, "times": 3}, {"how": "throttle"}, {"how": 429, "headers": {"retry-after": "300"}}]
)
def test_time_outs_and_rate_limits_are_waited_out(bot, fault):
    labelled(bot, "Slow", "triage review")
    bot.github.faults.append(Fault(matches=any_request, skip=1, **fault))
    digest = digest_of(bot)
    assert (needs(digest), digest.handled, digest.complete) == ({1: ["review"]}, 1, True)
    assert bot.github.faults[0].struck


def test_a_long_rate_limit_gives_what_was_read_and_says_so(bot):
    for _ in range(130):
        labelled(bot, "Fine", "triaged")
    bot.github.faults.append(Fault(429, matches=any_request, skip=3, headers={"retry-after": "3000"}))
    digest = digest_of(bot)
    assert (digest.handled, digest.complete, "incomplete" in digest.warnings[0]) == (100, False, True)


def test_an_outage_is_an_error_and_never_an_empty_digest(bot):
    bot.github.faults.append(Fault(502, matches=any_request, times=100))
    with pytest.raises(Unavailable):
        digest_of(bot)


def test_a_missing_repository_is_named(bot):
    with bot.connect("pytorch/absent", READ_ONLY_TOKEN) as repository, pytest.raises(NoRepository, match="absent"):
        build_digest(repository, bot.config)
