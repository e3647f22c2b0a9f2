"""Runs the product against the fake GitHub, with a classifier that does as an issue's title says."""

import json
from functools import cache
from itertools import count

from tests.fakes.github import APP_TOKEN, PERSONAL_TOKEN, WORKFLOW_TOKEN
from triage.apply.queue import find_queue, write_queue
from triage.apply.undo import undo
from triage.apply.writer import load_record
from triage.assessment import Assessment
from triage.config import load_config
from triage.digest import build_digest
from triage.live import Event, Numbers, Sweep, connect, run
from triage.pipeline import Pipeline
from triage.read.versions import Release
from triage.report.queue import queue_text

NAME = "pytorch/pytorch"
LINK = "https://drive.google.com/file/d/abc/view"
SURE = {"confidence": 0.99}


def sure(value):
    return {"value": value, **SURE}


BUG = {"kind": sure("bug"), "labels": [sure("module: nn")]}
SCRIPT = {
    "bug": BUG,
    "crash": BUG | {"severity": {"crash": SURE}},
    "feature": {"kind": sure("feature"), "labels": [sure("module: nn"), sure("feature")]},
    "question": {"kind": sure("question"), "only_asks": SURE},
    "unclear": {"kind": sure("unclear")},
    "vague": BUG | {"lacks_reproduction": SURE},
    "vague-crash": {"kind": sure("bug"), "lacks_reproduction": SURE, "severity": {"crash": SURE}},
    "unsure": {"kind": sure("bug"), "suggestions": [{"value": "module: cuda", "confidence": 0.6}]},
    "nothing": {"kind": sure("bug")},
    "cuda": {"kind": sure("bug"), "labels": [sure("module: cuda")]},
    "unsure-feature": {
        "kind": sure("feature"),
        "labels": [sure("feature")],
        "suggestions": [{"value": "module: cuda", "confidence": 0.6}],
    },
    "edge": BUG | {"edge_case": SURE},
    "rounding": BUG | {"edge_case": SURE, "expected_numerics": SURE, "within_rounding": SURE},
    "vision": BUG | {"transfer": sure("pytorch/vision")},
    "here": BUG | {"transfer": sure(NAME)},
    "jit": {"kind": sure("bug"), "queue": sure("oncall: jit")},
    "compile": {"kind": sure("bug"), "queue": sure("oncall: pt2"), "labels": [sure("module: dynamo")]},
}

RULES = """
[waiting]
label = "needs info"
close_after_days = 40

[[rules]]
when = { field = "Device", is = "CUDA" }
add = "module: cuda"

[[rules]]
when = { field = "Device", is = "CPU" }
add = "module: cpu"

[[rules]]
when = { label = "module: cuda" }
assign = "insider"
mention = "pytorch/gpu"
type = "Bug"

[[rules]]
when = { empty = "Version" }
ask = "details"
"""

ORDERS = """
[[rules]]
when = { added = "needs reproduction" }
ask = "repro"
remove = "triage review"

[[rules]]
when = { added = "module: fft" }
assign = ["maintainer", "insider"]
rotate = true
add = "module: linear algebra"

[[rules]]
when = { command = "dup" }
comment = "known"
close = "duplicate"

[[rules]]
when = { body = "widget._core" }
original = 1
comment = "known"
close = "duplicate"
"""
TEXTS = {
    "details": "Please fill in:",
    "repro": "{reporter}, please add a script, as {this} shows.",
    "soon": "Please answer by {deadline}.",
    "known": "See {original}.",
}

config = cache(load_config)


def form(device="CUDA", version="2.12"):
    return f"### Device\n\n{device}\n\n### Version\n\n{version or '_No response_'}"


class ScriptedClassifier:
    """The title's first word picks the assessment, until the body or a comment says `now: WORD`."""

    def __init__(self):
        self.seen = []

    def assess(self, facts, precedents=()):
        issue = facts.issue
        self.seen.append(issue.number)
        word = scripted_word(issue.title, issue.body, [comment.body for comment in issue.comments])
        return Assessment.model_validate({"classifier": "scripted", **SCRIPT[word]})


def scripted_word(title, body, comments):
    return " ".join([f"now: {title}", body or "", *comments]).rpartition("now: ")[2].split()[0]


def label_names():
    return [*(label.name for label in config().labels.values()), "high priority", "needs reproduction"]


class Bot:
    def __init__(self, github, directory):
        self.github, self.directory = github, directory
        self.repository = github.add_repository(NAME, label_names())
        self.vision = github.add_repository("pytorch/vision", ["bot-triaged"])
        self.token, self.transfer_token = WORKFLOW_TOKEN, APP_TOKEN
        self.classifier, self.config, self.workers, self.timeout = ScriptedClassifier(), config(), 1, 30
        self.record_path, self.has_queue = None, False
        self._runs = count(1)

    def open(self, *arguments, **options):
        return self.repository.open_issue(*arguments, **options)

    def configure(self, settings=RULES):
        """Extend the bundled configuration, by default with rules that use every kind of write."""
        texts = {key: {"comment": text} for key, text in TEXTS.items()}
        (self.directory / "templates.json").write_text(json.dumps({"templates": texts}))
        (self.directory / "playbook.toml").write_text(f'extends = "pytorch"\n{settings}')
        self.config = load_config(self.directory)
        self.repository.add_label("needs info")

    def connect(self, name=NAME, token=None):
        settings = {"transfer_token": self.transfer_token, "clock": self.github.clock, "timeout": self.timeout}
        return connect(name, token or self.token, api_url=self.github.url, **settings)

    def pipeline(self):
        return Pipeline(self.config, self.classifier, Release(2, 13), workers=self.workers)

    def run(self, selection, apply=True, name=NAME):
        self.record_path = self.directory / f"record-{next(self._runs)}.json"
        with self.connect(name) as repository:
            return run(
                repository,
                self.pipeline(),
                selection,
                apply=apply,
                record_path=self.record_path,
                with_ticks=self.has_queue,
            )

    def event(self, issue, action="opened", sender=None, **details):
        name = "issue_comment" if "comment" in details else "issues"
        return self.run(Event(name, self.github.payload(action, issue, sender, **details)), name=issue.repository.name)

    def reply(self, issue, text, by="reporter"):
        return self.event(issue, "created", comment=issue.comment(text, by=by))

    def manual(self, *issues, **options):
        return self.run(Numbers([issue.number for issue in issues]), **options)

    def sweep(self, **bounds):
        """Once the issues are old enough for a sweep to take them."""
        self.github.clock.advance(minutes=16)
        return self.run(Sweep(**bounds))

    def sweep_after(self, *days):
        for pause in days:
            self.github.clock.advance(days=pause)
            assert not self.sweep().failed

    def keep_queue(self, days=30):
        """Write the queue as a scheduled run does after its sweep, and return its issue."""
        self.has_queue = True
        with self.connect() as repository:
            queue = find_queue(repository)
            text = queue_text(build_digest(repository, self.config, days))
            return self.repository.issues[write_queue(repository, queue, text)]

    def order(self, issue, label, by="maintainer"):
        issue.label(label, by=by)
        return self.event(issue, "labeled", by, label=label)

    def undo(self, path=None, token=PERSONAL_TOKEN, apply=True):
        self.github.clock.advance(seconds=30)
        with self.connect(token=token) as repository:
            return list(undo(repository, load_record(path or self.record_path), apply=apply))

    def is_idle(self, issue):
        """Whether no trigger has anything left to write."""
        before = len(self.github.writes)
        reports = [self.event(issue), self.sweep(), self.manual(issue)]
        return len(self.github.writes) == before and not any(report.failed for report in reports)


def tick(queue, words, by="maintainer", body=None):
    """Tick the first empty box that has these words. `body` is that of a page which may be out of date."""
    body = body or queue.body
    line = next(line for line in body.split("\n") if line.startswith("  - [ ]") and words in line)
    queue.edit(body.replace(line, line.replace("[ ]", "[x]", 1)), by=by)


def plan_of(report):
    (result,) = report.results
    assert result.error is None
    return result.verdict.plan


def state(issue):
    """All that a person sees of an issue, wherever it now is."""
    issue = issue.moved_to or issue
    comments = [comment.body.partition("-->")[2] for comment in issue.comments]
    fields = (issue.body, issue.state, issue.closed_at and issue.state_reason, list(issue.assignees), issue.issue_type)
    return issue.repository.name, sorted(issue.labels), comments, *fields
