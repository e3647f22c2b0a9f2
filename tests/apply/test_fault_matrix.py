"""Every write of every outcome fails, before and after its effect. The next run must finish the job."""

import copy
import multiprocessing
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from urllib3 import Timeout

from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, FakeGitHub, Fault
from tests.live.harness import LINK, NAME, ORDERS, RULES, Bot, ScriptedClassifier, form, state
from triage.apply.writer import load_record
from triage.live import Event, connect, run
from triage.pipeline import Pipeline


@dataclass
class Scenario:
    title: str
    writes: int
    body: str = "A body"
    transfer_token: str = APP_TOKEN
    answer: str | None = None  # the reporter's edit after our first run; the faults then strike the follow-up
    then: Callable | None = None  # anything else that happens after our first run
    has_rules: bool = False

    def stage(self, bot):
        bot.transfer_token, issue = self.transfer_token, bot.open(self.title, self.body)
        if self.has_rules:
            bot.configure(RULES + ORDERS)
        if self.answer or self.then:
            bot.event(issue)
            issue.edit(self.answer) if self.answer else self.then(bot, issue)
        return issue


def days_pass(bot, *days):
    """A sweep comes after each pause but the last."""
    bot.sweep_after(*days[:-1])
    bot.github.clock.advance(days=days[-1])


def order_a_close(bot, issue):
    issue.comment(f"/dup #{bot.open('bug', labels=['triaged']).number}", by="maintainer")


SCENARIOS = {
    "triaged": Scenario("bug", 1),
    "review": Scenario("crash", 1),
    "redirected": Scenario("jit", 1),
    "commented": Scenario("edge", 2),
    "waiting": Scenario("unclear", 2),
    "redacted": Scenario("bug", 3, LINK),
    "redacted-compiler": Scenario("compile", 3, LINK),
    "redacted-redirected": Scenario("jit", 3, LINK),
    "closed-question": Scenario("question", 3),
    "closed-numerics": Scenario("rounding", 3),
    "transferred": Scenario("vision", 2),
    "redacted-transferred": Scenario("vision", 4, LINK),
    "refused": Scenario("vision", 3, transfer_token=""),
    "redacted-refused": Scenario("vision", 6, LINK, transfer_token=""),
    "answered": Scenario("vague", 2, answer="now: bug"),
    "answered-with-a-link": Scenario("bug", 3, LINK, answer=f"Again: {LINK}"),
    "answered-with-a-question": Scenario("unclear", 2, answer="now: question"),
    "appealed": Scenario("question", 3, then=lambda bot, issue: issue.comment("It is a bug.")),
    "rules-assigned": Scenario("bug", 4, form(), has_rules=True),
    "rules-answered": Scenario("bug", 3, form("CPU", ""), answer=form("CPU"), has_rules=True),
    "rules-changed-field": Scenario("bug", 5, form("CPU"), answer=form("CUDA"), has_rules=True),
    "rules-warning": Scenario("bug", 1, form("CPU", ""), then=lambda bot, _: days_pass(bot, 35), has_rules=True),
    "rules-silence": Scenario("bug", 2, form("CPU", ""), then=lambda bot, _: days_pass(bot, 35, 8), has_rules=True),
    "order-asks": Scenario("crash", 3, then=lambda _, issue: issue.label("needs reproduction"), has_rules=True),
    "order-assigns": Scenario("jit", 2, then=lambda _, issue: issue.label("module: fft"), has_rules=True),
    "order-closes": Scenario("bug", 2, then=order_a_close, has_rules=True),
    "link-edited-in": Scenario("bug", 2, answer=LINK),
}
CELLS = [(name, write) for name, scenario in SCENARIOS.items() for write in range(scenario.writes)]
# Each way of failing leaves one of the same two states. So every write meets a 502, and these plans, which between
# them hold the playbook's own kinds of write, meet the other ways too.
IN_EVERY_WAY = ("redacted", "closed-question", "transferred", "refused", "answered")
MATRIX = [
    (name, write, how)
    for name, write in CELLS
    for how in (["kill", 502, "stall", "reset"] if name in IN_EVERY_WAY else [502])
]

_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(["tests.live.harness", "pytest"])


class ShortWhenStalled(Timeout):
    """A time-out that is short for the stalled request alone, so that a busy machine cannot fail any other."""

    def __init__(self, github, fault):
        super().__init__(connect=30)
        self.github, self.fault, self.sent = github, fault, len(github.requests)

    def clone(self):
        return ShortWhenStalled(self.github, self.fault)

    @property
    def read_timeout(self):
        while len(self.github.requests) == self.sent:
            time.sleep(0.0005)
        with self.github.lock:
            return 0.001 if self.fault.struck else 30


def _doomed_run(config, url, token, transfer_token, clock, payload, record_path):
    repository = connect(NAME, token, api_url=url, transfer_token=transfer_token, clock=clock)
    run(
        repository,
        Pipeline(config, ScriptedClassifier()),
        Event("issues", payload),
        apply=True,
        record_path=record_path,
    )


def trigger(bot, issue):
    """An event that leads to whatever is owed: on a closed issue only the reporter's reply does."""
    if issue.state == "closed":
        return bot.event(issue, "created", "reporter", comment=issue.comments[-1])
    if commands := [comment for comment in issue.comments if comment.body.startswith("/")]:
        return bot.event(issue, "created", comment=commands[-1])
    last = next((item for item in reversed(issue.timeline) if item.label and item.actor == "maintainer"), None)
    return bot.event(issue, "labeled", "maintainer", label=last.label) if last else bot.event(issue, "edited")


def interrupted_run(bot, issue, how, write, after_effect):
    fault = Fault("reset" if how == "kill" else how, after_effect, skip=write)
    bot.github.faults.append(fault)
    if how == "kill":
        github, bot.record_path = bot.github, bot.directory / "killed.json"
        settings = (
            bot.config,
            github.url,
            bot.token,
            bot.transfer_token,
            github.clock,
            github.payload("opened", issue),
        )
        process = _processes.Process(target=_doomed_run, args=(*settings, bot.record_path))
        fault.meanwhile = lambda: process.kill()
        with github.lock:  # no request is served until the process can be killed
            process.start()
        process.join()
        assert process.exitcode == -9
    else:
        bot.timeout = ShortWhenStalled(bot.github, fault) if how == "stall" else 30
        assert trigger(bot, issue).failed
        bot.timeout = 30
    with bot.github.lock:
        assert fault.struck
        bot.github.faults.clear()
    assert not load_record(bot.record_path).changes[-1].confirmed


@cache
def undisturbed_end(name):
    with FakeGitHub() as github, TemporaryDirectory() as directory:
        bot = Bot(github, Path(directory))
        issue = SCENARIOS[name].stage(bot)
        before = len(github.writes)
        assert not trigger(bot, issue).failed
        assert len(github.writes) - before == SCENARIOS[name].writes
        return state(issue)


def check_cell(bot, name, write, how, after_effect):
    scenario, repositories = SCENARIOS[name], {id(bot.repository): bot.repository, id(bot.vision): bot.vision}
    issue = scenario.stage(bot)
    comments = len(issue.comments)
    interrupted_run(bot, issue, how, write, after_effect)
    has_plan = len(issue.comments) > comments
    interrupted = copy.deepcopy(vars(issue), dict(repositories))
    for finish in (lambda: trigger(bot, issue), bot.sweep):
        vars(issue).update(copy.deepcopy(interrupted, dict(repositories)))
        bot.classifier.seen.clear()
        assert not finish().failed
        assert state(issue) == undisturbed_end(name)
        assert not (has_plan and bot.classifier.seen)


@pytest.mark.parametrize("after_effect", [False, True], ids=["before", "after"])
@pytest.mark.parametrize(("name", "write", "how"), MATRIX)
def test_an_event_and_a_sweep_each_reach_the_same_end(bot, name, write, how, after_effect):
    check_cell(bot, name, write, how, after_effect)


@pytest.mark.parametrize("token", [APP_TOKEN, PERSONAL_TOKEN])
@pytest.mark.parametrize(("name", "write"), [cell for cell in CELLS if "refused" not in cell[0]])
def test_so_they_do_under_other_tokens(bot, name, write, token):
    bot.token = token
    check_cell(bot, name, write, 502, after_effect=True)
    assert bot.is_idle(bot.repository.issues[1])
