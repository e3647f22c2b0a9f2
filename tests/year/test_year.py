"""A year of the shipped workflows on the fake GitHub, with real learning and the real classifier."""

import random
from collections import Counter
from datetime import timedelta
from itertools import takewhile
from statistics import median

import pytest

from tests.fakes.github import WORKFLOW_TOKEN, FakeGitHub, Fault
from tests.year.people import BOT, LABELS, MARKER, REVIEW, People, write_config
from tests.year.runner import Runner, scheduled
from triage.action import commands
from triage.action.job import Job, read_inputs, select_issues
from triage.assemble import assemble, choose_model
from triage.config import load_config
from triage.digest import build_digest
from triage.live import connect, run
from triage.support.errors import TriageError

NAME, LEARN, SWEEP = "acme/server", "triage-learn.yml", "triage-sweep.yml"
DAYS = 365
BUSY_WEEKDAYS = (0, 2, 3, 5)  # an issue is opened on each. More would only make the test slower
DROPPED = 0.08  # the share of scheduled runs that GitHub never starts
FLAKY = 0.15  # the share of days on which one write fails, before or after it has taken effect
OUTAGES = {*range(68, 71), 153, 154, *range(250, 253)}  # days on which every request fails
NO_SCHEDULE = {*range(146, 149), *range(300, 305)}  # days without any run. With the outages, two weeks in a row are hit


class Year:
    def __init__(self, github, folder, seed):
        self.github, self.chance = github, random.Random(seed)
        self.config = load_config(write_config(folder / "config"))
        self.people = People(github.add_repository(NAME, LABELS), self.chance)
        variables = {"TRIAGE_ENABLED": "true", "TRIAGE_LEARN": "true", "TRIAGE_CONFIG_DIR": str(folder / "config")}
        self.runner = Runner(github.clock, folder / "temp", variables, self._action)
        self.model_ages, self.failed_runs = [], 0
        self.learned = {}  # when each model was made, by its bytes
        self._pipelines = {}

    def live(self):
        self.people.write_history(60)
        start = self.github.clock.now().replace(hour=0, minute=0, second=0)
        for day in range(1, DAYS + 1):
            self._live_day(day, start + timedelta(days=day))
        self.github.faults.clear()
        self.github.clock.advance(hours=1)
        assert self.runner.run(SWEEP, "")

    def connect(self):
        return connect(NAME, WORKFLOW_TOKEN, api_url=self.github.url, clock=self.github.clock)

    def _live_day(self, day, midnight):
        faults = self.github.faults
        faults[:] = [Fault(502, matches=lambda _: True, times=1e9)] if day in OUTAGES else []
        if self.chance.random() < FLAKY:
            faults.append(Fault(502, after_effect=self.chance.random() < 0.5, skip=self.chance.randrange(2)))
        self._wait_until(midnight)
        if midnight.weekday() in BUSY_WEEKDAYS:
            self.people.open_issue()
        self.people.look_at_issues()
        runs = [(at, LEARN, cron) for at, cron in scheduled(LEARN, midnight)]
        runs += [(at, SWEEP, cron) for at, cron in scheduled(SWEEP, midnight) if at.hour == 12]  # one a day
        for at, workflow, cron in sorted(runs):
            if day not in NO_SCHEDULE and self.chance.random() >= DROPPED:
                self._wait_until(at + timedelta(minutes=self.chance.randrange(45)))  # scheduled runs start late
                self.failed_runs += not self.runner.run(workflow, cron)

    def _wait_until(self, moment):
        self.github.clock.advance(seconds=max((moment - self.github.clock.now()).total_seconds(), 0))

    def _action(self, given):
        environ = {f"INPUT_{name.upper()}": value for name, value in given.items()}
        environ |= {"GITHUB_TOKEN": WORKFLOW_TOKEN, "GITHUB_EVENT_NAME": "schedule"}
        inputs = read_inputs(environ)
        try:
            with self.connect() as repository:
                if inputs.command == "learn":
                    self._learn(Job(environ), inputs, repository)
                    return True
                sweep = select_issues(inputs, environ)
                return not run(repository, self._pipeline(inputs), sweep, apply=True, record_path=None).failed
        except TriageError:
            return False

    def _learn(self, job, inputs, repository):
        assert commands.learn(job, inputs, self.config, repository)
        model = choose_model(self.config, inputs.model_path, pytest.fail)
        assert model.learned and set(model.index.numbers) == set(self.people.repository.issues)
        self.learned[inputs.model_path.read_bytes()] = self.github.clock.now()

    def _pipeline(self, inputs):
        """The pipeline for the model that the cache gave, assembled once for each model."""
        model = inputs.model_path.read_bytes() if inputs.model_path.exists() else None
        if self.learned:
            self.model_ages.append(self.github.clock.now() - self.learned[model])
        if model not in self._pipelines:
            self._pipelines[model] = assemble(self.config, inputs.classifier_settings(inputs.folder), None, print)
        return self._pipelines[model]


pytestmark = pytest.mark.xdist_group("year")  # so that only one worker simulates it


@pytest.fixture(scope="module")
def year(tmp_path_factory):
    with FakeGitHub() as github:
        github.keeps_answers = False
        simulation = Year(github, tmp_path_factory.mktemp("year"), seed=1)
        simulation.live()
        yield simulation


def bots_acts(issue):
    return [item for item in issue.timeline if item.actor == BOT]


def test_the_year_had_its_troubles(year):
    assert year.failed_runs >= len(OUTAGES)
    assert year.runner.cache.expired >= 40
    assert len(year.people.acts) == 6
    assert min(year.people.acts.values()) >= 2


def test_every_issue_was_handled_once(year):
    assert len(year.people.tallies) > 200
    for issue in year.people.tallies:
        acts = Counter((item.event, item.label, (item.body or "").partition("-->")[2]) for item in bots_acts(issue))
        assert acts["labeled", MARKER, ""] == max(acts.values()) == 1, issue
        is_overdue = year.github.clock.now() - issue.created_at > timedelta(days=25)
        still_waits = issue.state == "open" and issue.labels == [MARKER]
        assert not (is_overdue and still_waits), issue


def test_the_model_was_never_more_than_two_weeks_old(year):
    assert len(year.model_ages) > 300
    assert max(year.model_ages) <= timedelta(days=14)
    assert 48 <= len(year.learned) <= 54


def awaits_review(issue):
    """Whether it is flagged, and the maintainer has done nothing to it since."""
    since_the_flag = takewhile(lambda item: item.label != REVIEW, reversed(issue.timeline))
    return REVIEW in issue.labels and all(item.actor != "maintainer" for item in since_the_flag)


@pytest.mark.parametrize("days", [30, DAYS + 1])
def test_the_digest_agrees_with_the_maintainers_own_count(year, days):
    with year.connect() as repository:
        digest = build_digest(repository, year.config, days)
    tallies = {issue: tally for issue, tally in year.people.tallies.items() if bots_acts(issue)[0].at >= digest.since}
    labellings = {issue: [item for item in bots_acts(issue) if item.event == "labeled"] for issue in tallies}
    added = Counter(item.label for items in labellings.values() for item in items if item.label not in (MARKER, REVIEW))
    removed = Counter(name for tally in tallies.values() for name in tally.removed)
    corrected = [issue for issue, tally in tallies.items() if tally.corrected]
    flagged = {issue.number for issue in year.people.tallies if issue.state == "open" and awaits_review(issue)}
    delays = [(items[0].at - issue.created_at).total_seconds() for issue, items in labellings.items()]

    assert (digest.handled, digest.corrected) == (len(tallies), len(corrected))
    assert {name: (each.added, each.removed) for name, each in digest.labels.items() if each.added} == {
        name: (added[name], removed[name]) for name in added
    }
    assert digest.missed_grave.hits == sum(tally.missed_grave for tally in tallies.values())
    assert {each.number for each in digest.needs_person if each.section in ("grave", "decisions")} == flagged
    assert digest.time_to_first_label.median_seconds == median(delays)
    for field, issues in (("handled", tallies), ("corrected", corrected)):
        by_week = Counter({week.start.isocalendar()[:2]: getattr(week, field) for week in digest.weeks})
        assert by_week == Counter(bots_acts(issue)[0].at.isocalendar()[:2] for issue in issues)
    assert (digest.complete, digest.unhandled) == (True, ())
