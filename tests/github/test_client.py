from contextlib import closing
from datetime import timedelta

import pytest

from tests.fakes.github import WORKFLOW_TOKEN, Fault
from triage.errors import InputError
from triage.github import queries
from triage.github.client import Client
from triage.github.errors import Denied, OutOfBudget, Unavailable

ISSUE = "/repos/pytorch/pytorch/issues/1"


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
