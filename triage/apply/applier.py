"""Carries a plan out in the fewest writes, ordered so that any prefix of them can be finished later."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from triage.apply import writes
from triage.apply.record import Change, Record
from triage.config import Config, templates
from triage.decide import refuse_transfer
from triage.github.errors import Delayed, Denied, NotFound, OutOfBudget, Refused
from triage.github.marker import Marker
from triage.github.repository import Repository
from triage.github.thread import Thread
from triage.issue import Issue
from triage.plan import Plan

_LATEST_EFFECT = timedelta(minutes=1)  # of a write whose answer never came
_EVENT_LAG = timedelta(seconds=2)


class Overtaken(Exception):
    """The issue is no longer as it was read, so the rest of the plan has not been carried out."""


@dataclass
class _Progress:
    issue: Issue  # as it was planned, with its history
    expected: Thread  # as GitHub should now show it
    has_written: bool = False

    def advance(self, comments: int = 0, **changes: Any) -> None:
        thread = self.expected
        issue = replace(thread.issue, **changes)
        self.expected = replace(thread, issue=issue, comment_count=thread.comment_count + comments)


@dataclass
class Applier:
    repository: Repository
    config: Config
    record: Record
    record_path: Path | None
    _refusals: dict[str, str] = field(default_factory=dict)  # by target: why the token may not transfer there

    def carry_out(self, plan: Plan, issue: Issue, thread: Thread) -> Plan:
        """Comment, body, labels, then close or transfer. Returns the plan as it turned out."""
        if plan.transfer_to in self._refusals and not plan.templates and plan.new_body is None:
            plan = self._refused(plan, issue, self._refusals[plan.transfer_to])
        progress, number = _Progress(issue, thread), plan.number
        steps = (plan.templates, plan.new_body is not None, plan.add_labels, plan.close)
        self.repository.client.budget.make_room(sum(map(bool, steps)) + 2 * bool(plan.transfer_to))
        if plan.templates:
            with self._change(progress, "comment", templates=plan.templates):
                writes.comment(self.repository, number, self._comment(plan, thread))
            progress.advance(comments=1)
        if plan.new_body is not None and plan.new_body != thread.issue.body:
            with self._change(progress, "body", old_body=thread.issue.body, new_body=plan.new_body):
                writes.set_body(self.repository, number, plan.new_body)
            progress.advance(body=plan.new_body)
        self._label(plan, progress)
        if plan.close:
            with self._change(progress, "close"):
                writes.close(self.repository, number)
        return self._transfer(plan, plan.transfer_to, progress) if plan.transfer_to else plan

    def part_done(self, plan: Plan, earlier_changes: int) -> Plan:
        """The part of an interrupted plan that the record's newer changes carried out."""
        done = {change.kind for change in self.record.changes[earlier_changes:]}
        labels = plan.add_labels if "labels" in done else ()
        return Plan(
            number=plan.number,
            outcome=plan.outcome,
            add_labels=labels,
            templates=plan.templates if "comment" in done else (),
            new_body=plan.new_body if "body" in done else None,
            reasons=tuple(reason for reason in plan.reasons if labels or not reason.labels),
        )

    def _label(self, plan: Plan, progress: _Progress) -> None:
        present = progress.expected.issue
        if labels := tuple(name for name in plan.add_labels if not present.has_label(name)):
            with self._change(progress, "labels", labels=labels):
                writes.add_labels(self.repository, plan.number, labels)
            progress.advance(labels=(*present.labels, *labels))

    def _transfer(self, plan: Plan, target: str, progress: _Progress) -> Plan:
        self._confirm_unchanged(progress)
        try:
            with self._change(progress, "transfer", look=False, target=target):
                writes.transfer(self.repository, progress.expected.node_id, target)
        except Refused as refusal:
            if isinstance(refusal, Denied | NotFound):
                self._refusals[target] = str(refusal)
            plan = self._refused(plan, progress.issue, str(refusal))
            self._label(plan, progress)
        return plan

    def _refused(self, plan: Plan, issue: Issue, why: str) -> Plan:
        flagged = refuse_transfer(plan, issue, self.config.playbook, why)
        spelled = tuple(filter(None, map(self.repository.usable_label, flagged.add_labels)))
        return flagged.model_copy(update={"add_labels": spelled})

    @contextmanager
    def _change(self, progress: _Progress, kind: Any, look: bool = True, **details: Any) -> Iterator[None]:
        """Around one write: look again before the first and before any that overrides, and keep the record."""
        if look and (not progress.has_written or kind in ("body", "close")):
            self._confirm_unchanged(progress)
        client = self.repository.transfer_client if kind == "transfer" else self.repository.client
        sent_at = self.repository.client.server_time
        change = Change(
            issue=progress.issue.number,
            kind=kind,
            not_before=sent_at - _EVENT_LAG,
            not_after=sent_at + _LATEST_EFFECT,
            **details,
        )
        self.record.changes.append(change)
        self.record.save(self.record_path)
        try:
            yield
        except (Refused, Delayed, OutOfBudget):
            self.record.changes.pop()
            self.record.save(self.record_path)
            raise
        change.confirmed, change.not_after = True, client.server_time + _EVENT_LAG
        self.record.save(self.record_path)
        progress.has_written = True

    def _confirm_unchanged(self, progress: _Progress) -> None:
        """A label that came and went shows only in the time stamp, which our own writes move as well."""
        now, expected = self.repository.glance(progress.issue.number), progress.expected
        if not now.looks_like(expected) or (not progress.has_written and now.updated_at != expected.updated_at):
            raise Overtaken

    def _comment(self, plan: Plan, thread: Thread) -> str:
        marker = Marker(
            repository=self.repository.name,
            issue=plan.number,
            node_id=thread.node_id,
            run=self.record.run,
            outcome=plan.outcome,
            templates=plan.templates,
            labels=plan.add_labels,
            redact=plan.new_body is not None,
            close=plan.close,
            transfer_to=plan.transfer_to,
        )
        texts = {key: self.config.templates[key].comment for key in plan.templates}
        if templates.DUPLICATE in texts:
            texts[templates.DUPLICATE] += "\n\n" + "\n".join(f"- #{number}" for number in plan.duplicates)
        return f"{marker.render()}\n\n" + "\n\n---\n\n".join(texts.values())
