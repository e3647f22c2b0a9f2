"""Connects to a repository and starts a run on it: for an event's issue, for chosen numbers, or as a sweep."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from triage.apply.kinds import KINDS
from triage.apply.writer import Record, Writer
from triage.config.playbook import Playbook
from triage.github.client import SYSTEM_CLOCK, Client, Clock
from triage.github.lookups import Lookups
from triage.github.repository import Repository, repository_name
from triage.live.events import event_issue, trigger_of
from triage.live.reconcile import Reconciler
from triage.live.related import refresh_related, with_live_candidates
from triage.live.runner import Runner
from triage.live.selection import Event, Numbers, Result, RunReport, Selection, Sweep, max_age
from triage.live.sweep import take_backlog
from triage.pipeline import Pipeline
from triage.read.versions import Release, parse_release_context
from triage.support.errors import Warn
from triage.timeline.history import Trigger

if TYPE_CHECKING:
    from triage.doctor import diagnose
    from triage.export import export_issues

__all__ = ["Event", "Numbers", "Sweep", "connect", "diagnose", "export_issues", "resolve_release", "run"]

_HOMES = {"diagnose": "triage.doctor", "export_issues": "triage.export"}


def connect(
    repository: str,
    token: str,
    *,
    api_url: str,
    transfer_token: str = "",
    clock: Clock = SYSTEM_CLOCK,
    timeout: float = 30,
) -> Repository:
    """Make a client for the repository, without a request. Close the result, or use it in a `with`."""
    name, client = repository_name(repository), Client(token, api_url, clock, timeout)
    has_one_token = transfer_token.strip() in ("", token.strip())
    transfer_client = client if has_one_token else Client(transfer_token, api_url, clock, timeout)
    return Repository(name, client, transfer_client, clock, tuple(event for kind in KINDS for event in kind.events))


def resolve_release(repository: Repository, context: str, warn: Warn) -> Release | None:
    """The release that `release-context` names. For `latest`, the repository is asked."""
    if context.strip().lower() != "latest":
        return parse_release_context(context)
    release = repository.latest_release()
    if release is None:
        warn(f"{repository.name} has no published release, so no bug is flagged for the release manager.")
    return release


def run(
    repository: Repository,
    pipeline: Pipeline,
    selection: Selection,
    *,
    apply: bool,
    record_path: Path | None,
    on_result: Callable[[Result], None] | None = None,
    with_ticks: bool = False,
) -> RunReport:
    """Triage the selected issues. It raises only when the repository is missing or does not fit the configuration.

    `with_ticks` first carries out what maintainers have ticked in the queue, except on another issue's event.
    """
    report, playbook, now = RunReport(), pipeline.config.playbook, repository.clock.now()
    record = Record(
        run=uuid4().hex,
        repository=repository.name,
        started_at=now,
        dry_run=not apply,
        signature=playbook.labels.signature,
        changes=[],
    )
    record.save(record_path)
    is_single = isinstance(selection, Event) or (isinstance(selection, Numbers) and len(set(selection.numbers)) == 1)
    pipeline = replace(pipeline, workers=1) if is_single else pipeline
    pipeline = with_live_candidates(pipeline, repository, report.warn, single=is_single)
    lookups = Lookups(repository, None if apply else report.warn, with_text=pipeline.sends_precedents)
    writer = Writer(lookups, record, record_path)
    reconciler = Reconciler(writer, pipeline, report.warn, apply, _trigger(selection, playbook, now))
    if with_ticks and (not isinstance(selection, Event) or event_issue(selection).looks_like_the_queue):
        Runner(reconciler, report, on_result).take_ticks(selection)
    runner = Runner(reconciler, report, on_result)
    if isinstance(selection, Sweep):
        take_backlog(runner, selection)
    elif isinstance(selection, Numbers):
        runner.take_numbers(selection.numbers)
    elif not report.queue:  # an event on the queue has been dealt with above
        runner.take_event(selection)
    refresh_related(report, lookups)
    report.requests = repository.requests
    return report


def _trigger(selection: Selection, playbook: Playbook, now: datetime) -> Trigger:
    if isinstance(selection, Event):
        return trigger_of(selection, playbook, now)
    if isinstance(selection, Sweep):
        return Trigger(is_sweep=True, too_old_before=now - max_age(selection.max_age_days))
    return Trigger(is_manual=True)


def __getattr__(name: str) -> Any:
    """The manual shows `diagnose` and `export_issues` here. They are imported on first use, as no run needs them."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(_HOMES[name]), name)
