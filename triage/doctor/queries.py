"""Sends every kind of query that a run sends, so that one which this server rejects does not wait for an issue."""

from collections.abc import Iterator
from typing import Any

from triage.config import Config
from triage.doctor.check import Check
from triage.export.rows import EXPORT_QUERY
from triage.github import queries
from triage.github.errors import Refused
from triage.github.repository import Repository


def query_checks(repository: Repository, config: Config) -> Iterator[Check]:
    (owner, name), now = repository.name.split("/"), repository.clock.now().isoformat()
    here, signature = {"owner": owner, "name": name}, config.playbook.labels.signature
    search = f"repo:{repository.name} is:issue"
    samples: list[tuple[str, dict[str, Any]]] = [
        (queries.with_snapshot(queries.ONE_SNAPSHOT), here | {"number": 1}),
        (queries.with_snapshot(queries.numbered_snapshots(1)), here | {"n0": 1}),
        (queries.OPENED_BY, here | {"author": owner}),
        (queries.look_up(1, 1), here | {"l0": signature, "n0": 1}),
        (queries.assignments(1), here | {"p0": owner}),
        (queries.counts_since(1), here | {"since0": now}),
        (queries.OPEN_ISSUES, here | {"since": now}),
        (queries.WITH_LABEL, here | {"label": signature, "since": now}),
        (queries.FOLDER, here | {"folder": "HEAD:.github/triage"}),
        (queries.CANDIDATES, here | {"size": 1, "withChanged": True, "withSearch": True, "search": search}),
        (EXPORT_QUERY, here | {"first": 1, "direction": "DESC", "whole": True}),
    ]
    refusals = {}
    for document, variables in samples:
        try:
            repository.client.query(document, **variables)
        except Refused as refusal:
            refusals[str(refusal)] = Check("queries", "problem", str(refusal))
    yield from refusals.values() or [Check("queries", "ok", "GitHub answers every kind that a run sends.")]
