from contextlib import closing
from datetime import timedelta

import pytest

from tests.fakes.github import WORKFLOW_TOKEN, Fault
from triage.github import queries
from triage.github.client import Client
from triage.github.errors import Delayed, Denied, NotFound, OutOfBudget, Refused, Unavailable
from triage.support.errors import InputError

ISSUE = "/repos/pytorch/pytorch/issues/1"
PYTORCH = 'repository(owner: "pytorch", name: "pytorch")'
BODIES = f"query Bodies($first: Int!) {{ {PYTORCH} {{ issues(first: $first) {{ nodes {{ body }} }} }} }}"


@pytest.fixture
def client(bot):
    bot.open()
    with closing(Client(WORKFLOW_TOKEN, bot.github.url, bot.github.clock, timeout=30)) as client:
        yield client


def everything(_):
    return True


@pytest.mark.parametrize("how", [500, 502, "reset"])
def test_a_read_is_retried_and_a_write_is_sent_once(github, client, how):
    github.faults.append(Fault(how, matches=everything, times=2))
    assert client.get(ISSUE)["number"] == 1
    github.faults.append(Fault(how, times=9))
    with pytest.raises(Unavailable):
        client.write("POST", f"{ISSUE}/comments", {"body": "Once"})
    assert (len(github.writes), len(github.requests), client.requests) == (1, 4, 4)


@pytest.mark.parametrize(
    ("status", "headers", "seconds"), [(403, {"retry-after": "7"}, 7), (429, {"retry-after": "90"}, 90), (429, {}, 60)]
)
def test_a_rate_limit_is_waited_out(github, client, status, headers, seconds):
    github.faults.append(Fault(status, matches=everything, headers=headers))
    start = github.clock.now()
    client.get(ISSUE)
    assert int((github.clock.now() - start).total_seconds()) == seconds


@pytest.mark.parametrize("resource", ["core", "graphql"])
def test_a_wait_beyond_the_cap_is_not_made(github, client, resource):
    github.limits.primary[resource] = (0, timedelta(hours=1))
    start = github.clock.now()
    with pytest.raises(OutOfBudget, match="until 10:00 UTC"):
        client.get(ISSUE) if resource == "core" else client.query(queries.VIEWER)
    assert github.clock.now() - start < timedelta(seconds=1)


@pytest.mark.parametrize(("headers", "seconds"), [({"retry-after": "7"}, 7), ({}, 60)])
def test_a_secondary_rate_limit_under_status_200_is_waited_out(github, client, headers, seconds):
    waits = []
    github.clock.during_wait.append(waits.append)
    github.faults.append(Fault("throttle", matches=everything, headers=headers))
    assert client.query_page(BODIES, 50)
    assert (waits, github.requests[-1].body["variables"]) == ([seconds], {"first": 50})


def test_a_throttled_mutation_is_delayed_and_not_taken_for_a_refusal(github, client):
    github.faults.append(Fault("throttle"))
    with pytest.raises(Delayed):
        client.mutate("mutation { __typename }")


def test_a_query_that_the_run_can_do_without_is_sent_once(github, client):
    search = '{ search(query: "repo:pytorch/pytorch is:issue created:>=2026-06-01", type: ISSUE) { issueCount } }'
    assert client.query_once(search) == {"search": {"issueCount": 1}}
    github.faults.append(Fault("throttle", matches=everything))
    with pytest.raises(OutOfBudget):
        client.query_once(search)
    assert client.requests == 2


def test_a_heavy_page_is_asked_for_again_with_fewer_issues(bot, client):
    for _ in range(20):
        bot.open().weight = 200
    assert len(client.query_page(BODIES, 50)["repository"]["issues"]["nodes"]) == 3
    assert [request.body["variables"]["first"] for request in bot.github.requests] == [50, 12, 3]


def test_a_missing_issue_is_none_and_a_missing_repository_is_an_error(client):
    found = client.query(
        f"query {{ {PYTORCH} {{ here: issue(number: 1) {{ number }} gone: issue(number: 9) {{ id }} }} }}"
    )
    assert found == {"repository": {"here": {"number": 1}, "gone": None}}
    with pytest.raises(NotFound):
        client.query('query { repository(owner: "pytorch", name: "typo") { id } }')


def test_an_enterprise_servers_addresses_work(bot):
    with closing(Client(WORKFLOW_TOKEN, f"{bot.github.url}/api/v3/", bot.github.clock, timeout=30)) as client:
        assert client.query(queries.VIEWER) == {"viewer": {"login": "github-actions[bot]"}}
        assert len(list(client.pages("/repos/pytorch/pytorch/labels"))) == len(bot.repository.labels) > 200


def test_no_message_holds_the_token(github, client):
    github.faults.append(Fault(401, matches=everything, message=f"Bad credentials: {WORKFLOW_TOKEN}"))
    with pytest.raises(Denied) as denial:
        client.get(ISSUE)
    assert WORKFLOW_TOKEN not in str(denial.value)
    with pytest.raises(InputError) as refusal:
        Client("sec\nret", github.url, github.clock, timeout=30)
    assert "ret" not in str(refusal.value).replace("characters", "")


def test_later_pages_do_not_go_back_to_a_size_that_timed_out(bot, client):
    for _ in range(20):
        bot.open().weight = 200
    for _ in range(4):
        client.query_page(BODIES, 50)
    assert [request.body["variables"]["first"] for request in bot.github.requests] == [50, 12, 3, 3, 3, 3]


def test_a_422_gives_its_reason_and_its_throttle_is_waited_out(github, client):
    github.faults.append(Fault(422, message="Validation Failed", errors=[{"field": "type", "code": "invalid"}]))
    with pytest.raises(Refused, match="Validation Failed: type is invalid"):
        client.write("PATCH", ISSUE, {"type": "Bug"})
    before = github.clock.now()
    github.faults.append(Fault(422, message="Validation Failed", errors=[{"message": "was submitted too quickly"}]))
    with pytest.raises(Delayed):
        client.write("POST", f"{ISSUE}/comments", {"body": "Hello"})
    assert (github.clock.now() - before).total_seconds() >= 60
