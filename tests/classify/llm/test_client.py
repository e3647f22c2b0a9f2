from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.fakes.openai_server import HANG, RESET, TRICKLE, FakeOpenAI, Response, answer, completion, error
from triage.classify.llm.client import DEFAULT_MODEL, ChatClient
from triage.classify.llm.prompt import Prompt
from triage.support.errors import InputError

KEY = "secret-0123456789"


def connect(server, *, api_key=KEY, model="fake", timeout=20):
    return ChatClient(api_key=api_key, base_url=server.url, model=model, timeout=timeout)


def ask(client, data="data"):
    return client.ask(lambda context: Prompt("prefix", data, {"type": "string"}))


def ask_many(client):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(lambda _: ask(client), range(8)))


def in_turn(*replies):
    queue = list(replies)
    return lambda request: queue.pop(0) if queue else answer()


def test_a_request_is_strict_unstored_and_without_tools_or_temperature():
    with FakeOpenAI() as server:
        ask(connect(server, api_key=f"{KEY}\n", model=""))

    (request,) = server.requests
    assert (request["model"], request["store"]) == (DEFAULT_MODEL, False)
    assert request["response_format"]["json_schema"]["strict"] is True
    assert not {"tools", "temperature"} & request.keys()
    assert server.authorizations == [f"Bearer {KEY}"]


def test_a_server_without_a_key_is_not_sent_the_environments(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with FakeOpenAI() as server:
        assert ask(connect(server, api_key="")).text

    assert KEY not in server.authorizations[0]


@pytest.mark.parametrize("ending", ["/", "/chat/completions", " \n"])
def test_a_base_url_as_people_paste_it(ending):
    with FakeOpenAI() as server:
        assert ask(ChatClient(api_key="", base_url=server.url + ending, model="", timeout=20)).text


@pytest.mark.parametrize(
    ("api_key", "base_url", "message"),
    [
        ("", "", "needs an API key or a base URL"),
        ("", "127.0.0.1:8080", "not an address"),
        ("", "http://127.0.0.1:port/v1", "not an address"),
        ("two words", "http://127.0.0.1:8080", "Copy it again"),
    ],
)
def test_bad_settings_fail_before_any_request(api_key, base_url, message):
    with pytest.raises(InputError, match=message):
        ChatClient(api_key=api_key, base_url=base_url, model="", timeout=1)


def test_the_dialect_is_found_once_for_all_threads():
    def without_schemas(request):
        strict = request["response_format"]["type"] == "json_schema"
        return error(400, "response_format json_schema is unavailable") if strict else answer()

    with FakeOpenAI(without_schemas) as server:
        replies = ask_many(connect(server))

    assert all(reply.text for reply in replies)
    assert sorted(reply.usage.requests for reply in replies) == [1] * 7 + [2]


def test_a_server_that_never_says_why_gets_the_plainest_request():
    def bare(request):
        return answer() if request.keys() == {"model", "messages", "max_tokens"} else error(422, "Bad request")

    with FakeOpenAI(bare) as server:
        client = connect(server, model="")
        assert ask(client).text
        assert ask(client).usage.requests == 1


@pytest.mark.parametrize(
    "rejection", [error(400, "This exceeds the maximum context length"), error(400, "No", code="content_filter")]
)
def test_what_one_issue_provokes_leaves_the_next_request_as_it_was(rejection):
    with FakeOpenAI(in_turn(rejection)) as server:
        client = connect(server)
        assert ask(client).problem
        assert ask(client).text

    assert server.requests[0] == server.requests[1]


def test_an_accepted_dialect_is_never_given_up():
    with FakeOpenAI(in_turn(answer(), error(400, "Bad schema"))) as server:
        client = connect(server)
        problems = [ask(client).problem for _ in range(3)]

    assert list(map(bool, problems)) == [False, True, False]
    assert server.requests[0] == server.requests[2]


@pytest.mark.parametrize("hiccup", [error(429, "Slow down"), error(503, "Busy"), RESET])
def test_a_passing_failure_is_tried_once_more(hiccup):
    with FakeOpenAI(in_turn(hiccup)) as server:
        reply = ask(connect(server))

    assert (reply.problem, reply.usage.requests) == ("", 2)


@pytest.mark.parametrize(
    ("outage", "requests"),
    [
        (error(500, "Oops"), 2),
        (RESET, 2),
        (error(401, "Wrong key"), 1),
        (error(429, "Pay up", code="insufficient_quota"), 1),
        (error(429, "Come back tomorrow", retry_after="86400"), 1),
        (error(400, "Never"), 4),
    ],
)
def test_an_outage_is_met_once_a_run(outage, requests):
    with FakeOpenAI(outage) as server:
        replies = ask_many(connect(server))

    assert all("unavailable" in reply.problem for reply in replies)
    assert len(server.requests) == requests


@pytest.mark.parametrize("silence", [HANG, TRICKLE], ids=["hang", "trickle"])
def test_a_time_out_is_waited_for_once_a_run(silence):
    with FakeOpenAI(silence) as server:
        replies = ask_many(connect(server, timeout=0.2))

    assert all("no answer in 0.2 s" in reply.problem for reply in replies)
    assert sum(reply.usage.requests for reply in replies) == 1


@pytest.mark.parametrize("status", [400, 401, 404, 500])
def test_a_key_that_the_server_repeats_reaches_no_warning(status):
    with FakeOpenAI(error(status, f"{'x' * 190} {KEY} is wrong")) as server:
        problem = ask(connect(server)).problem

    assert f"HTTP {status}" in problem
    assert KEY[:6] not in problem


@pytest.mark.parametrize("ending", ["?api-version=2025-04-01", "/chat/completions?api-version=2025-04-01"])
def test_an_azure_address_keeps_its_version(ending):
    with FakeOpenAI() as server:
        assert ask(ChatClient(api_key=KEY, base_url=server.url + ending, model="fake", timeout=20)).text
    assert server.queries == ["api-version=2025-04-01"]


@pytest.mark.parametrize(
    "failure",
    [
        Response({"error": {"code": 502, "message": "Provider returned error"}}),
        error(403, "This model requires moderation, and your input was flagged for violence."),
        completion('{"root', finish_reason="error"),
    ],
)
def test_openrouters_error_about_one_request_leaves_the_model_on(failure):
    with FakeOpenAI(in_turn(failure)) as server:
        client = connect(server)
        first, second = ask(client), ask(client)
    assert first.problem and "key" not in first.problem and "URL" not in first.problem
    assert second.text and not second.problem
