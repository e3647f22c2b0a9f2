"""Plans from an assessment that the test dictates, through the real pipeline."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache

from triage.assessment import Assessment, Choice, Finding, Kind, Severity
from triage.config import load_config
from triage.issue import History, Issue
from triage.pipeline import Pipeline
from triage.read.versions import Release
from triage.support.names import Names

NOW = datetime(2026, 6, 1, tzinfo=UTC)
SURE = Finding(confidence=0.99, evidence="as scripted")
pytorch_config = cache(load_config)


@dataclass
class Scripted:
    assessment: Assessment
    calls: int = 0

    def assess(self, facts, precedents=()):
        self.calls += 1
        return self.assessment


def says(*labels, kind="bug", kind_confidence=0.99, queue=None, queue_confidence=0.99, severity=(), **others):
    for key in ("transfer", "sub_queue"):
        if isinstance(others.get(key), str):
            others[key] = Choice[str](value=others[key], confidence=0.99)
    if kind == "question":
        others.setdefault("only_asks", SURE)
    if "expected_numerics" in others:
        others.setdefault("within_rounding", SURE)
    return Assessment(
        classifier="scripted",
        kind=Choice[Kind](value=Kind(kind), confidence=kind_confidence),
        queue=Choice[str | None](value=queue, confidence=queue_confidence),
        labels=tuple(Choice[str](value=label, confidence=0.9) for label in labels),
        severity={Severity(name): SURE for name in severity},
        **others,
    )


def an_issue(body="It fails.", *, title="Something fails", **fields):
    history = {key: fields.pop(key) for key in list(fields) if key in History.__dataclass_fields__}
    history |= {key: Names(names) for key, names in history.items() if key.endswith("_labels")}
    return Issue(number=7, title=title, body=body, history=History(**history), **fields)


def plan_for(assessment, issue=None, *, release=Release(2, 13), config=None, related=()):  # noqa: B008
    pipeline = Pipeline(config or pytorch_config(), Scripted(assessment), release, lambda facts: related)
    return pipeline.plan(issue or an_issue(), NOW).plan


def labels_of(plan):
    return set(plan.add_labels) - {"bot-triaged"}


def with_settings(table, **settings):
    config = pytorch_config()
    changed = getattr(config.playbook, table).model_copy(update=settings)
    return replace(config, playbook=config.playbook.model_copy(update={table: changed}))
