"""Posts a run's one comment or notes its plan in an earlier one, and reacts to a command that cannot be obeyed."""

import re
from collections.abc import Iterator
from typing import Any, Self

from pydantic import Field

from triage.apply.write import Planned, Write
from triage.config import Config, templates
from triage.config.folder import TEMPLATES_FILE, bundled_directory, load_file
from triage.github.errors import Refused
from triage.github.lookups import Lookups
from triage.github.repository import Repository
from triage.github.snapshot import Did, Entry, Snapshot, login_of
from triage.issue import State
from triage.plan import Plan
from triage.support.patterns import regex
from triage.timeline.marker import Marker, Pass, digest, read_marker, visible_text

_LOGIN = regex(r"[\w-]+", re.ASCII)


class PostComment(Write):
    plan_fields = ("templates", "asks", "mentions", "comment_lists")

    kind: str = "comment"
    templates: tuple[str, ...] = ()
    text: str = Field("", exclude=True)

    @classmethod
    def carrying_out(cls, planned: Planned) -> Iterator[Self]:
        plan = planned.plan
        if plan.templates or plan.mentions:
            text = comment_text(plan, planned.ledger.config, planned.snapshot.issue.author)
            place = {"repository": planned.ledger.repository, "issue": plan.number, "node_id": planned.snapshot.node_id}
            marker = Marker.model_validate({"format_version": 3, **place, "text": digest(text), **_fields(planned)})
            yield cls(templates=plan.templates, text=marker.above(text), run=planned.run)

    def send(self, repository: Repository, snapshot: Snapshot) -> None:
        self.request(repository, "POST", "/comments", body=self.text)

    def explains(self, entry: Entry) -> bool:
        marker = read_marker(entry.body) if entry.did is Did.COMMENT and self.run in entry.body else None
        return marker is not None and (marker.run, marker.templates) == (self.run, self.templates)

    def reversal(self, entry: Entry) -> tuple[str, Write]:
        return "the comment", DeleteComment(comment_id=entry.comment_id, author=entry.actor)


class RewriteMarker(Write):
    """Records a plan that has no comment in our latest one. Readers see no change, and nobody is notified."""

    plan_fields = ()

    kind: str = "marker"
    comment_id: int
    text: str = Field("", exclude=True)

    @classmethod
    def carrying_out(cls, planned: Planned) -> Iterator[Self]:
        plan, passes, lookups = planned.plan, planned.ledger.passes, planned.lookups
        is_refused = ("marker", str(plan.number)) in lookups.refusals
        if not passes or plan.templates or plan.mentions or is_refused or not (plan.changes_issue or plan.ends_wait):
            return
        follow_up = Pass(at=max(lookups.repository.client.server_time, passes[-1].at), **_fields(planned))
        if not _covers(passes[-1].plan, follow_up):
            comment = passes[-1].comment
            marker = planned.ledger.markers[comment]
            yield cls.keeping(comment, marker, (*marker.follow_ups, follow_up))

    @classmethod
    def keeping(cls, comment: Entry, marker: Marker, follow_ups: tuple[Pass, ...]) -> Self:
        text = marker.model_copy(update={"follow_ups": follow_ups}).above(visible_text(comment.body))
        return cls(comment_id=comment.comment_id, text=text)

    def send(self, repository: Repository, snapshot: Snapshot) -> None:
        repository.client.write("PATCH", f"{repository.path}/issues/comments/{self.comment_id}", {"body": self.text})

    def learn_from(self, refusal: Refused, lookups: Lookups) -> bool:
        """Go on without the marker, since carrying the plan out matters more than recording it."""
        issue = str(self.issue)
        lookups.refusals[self.kind, issue] = f"Our comment on #{issue} could not be brought up to date. {refusal}"
        return True

    def is_done(self, snapshot: Snapshot) -> bool:
        return any(self.explains(entry) and entry.body.strip() == self.text.strip() for entry in snapshot.timeline)

    def explains(self, entry: Entry) -> bool:
        return entry.comment_id == self.comment_id


class DeleteComment(Write):
    kind: str = "delete comment"
    comment_id: int
    author: str

    def send(self, repository: Repository, snapshot: Snapshot) -> None:
        repository.client.write("DELETE", f"{repository.path}/issues/comments/{self.comment_id}")

    def is_done(self, snapshot: Snapshot) -> bool:
        return all(entry.comment_id != self.comment_id for entry in snapshot.timeline)

    def explains(self, entry: Entry) -> bool:
        return entry.comment_id == self.comment_id or (entry.did is Did.DELETE_COMMENT and entry.account == self.author)


def react_once(repository: Repository, comment_id: int, *, apply: bool) -> bool:
    """Put a confused face on a command that cannot be obeyed. Returns False if we have done so before.

    The command's author does not read the run's warnings. A reaction leaves the issue and its timeline as they are,
    so it is no `Write`: it needs no last look, and it is not in the run record.
    """
    client, path = repository.client, f"{repository.path}/issues/comments/{comment_id}/reactions"
    if any(login_of(each["user"]) == repository.viewer for each in client.pages(path, content="confused")):
        return False
    if apply:
        client.budget.make_room(1)
        client.write("POST", path, {"content": "confused"})
    return True


def comment_text(plan: Plan, config: Config, reporter: str) -> str:
    """The templates, each with its list, then the closing notice and the mentions. No word is the reporter's."""
    parts = []
    for key in plan.templates:
        listed = "\n".join(f"- {item}" for item in plan.comment_lists.get(key, ()))
        advice = plan.duplicate_advice if key == templates.DUPLICATE and listed else ()
        text, *following = (_filled(each, plan, config, reporter) for each in (key, *advice))
        parts.append("\n\n".join([text, listed, *following]).strip())
    notice = _filled(templates.CLOSING_NOTICE, plan, config, reporter) if plan.can_be_appealed else ""
    mentions = " ".join(["cc", *(f"@{name}" for name in plan.mentions)]) if plan.mentions else ""
    return "\n\n".join(filter(None, ["\n\n---\n\n".join(parts), notice, mentions]))


def _filled(key: str, plan: Plan, config: Config, reporter: str) -> str:
    """The template with its placeholders filled in. Where a user's file lacks it, the bundled one stands in."""
    template = config.templates.get(key)
    text = (template or load_file(bundled_directory() / TEMPLATES_FILE, templates.TemplatesFile).templates[key]).comment
    # To mention `renovate[bot]` would notify whoever is called `renovate`.
    mention = f"@{reporter}" if _LOGIN.fullmatch(reporter) else f"`{reporter or 'ghost'}`"
    values = {
        templates.REPORTER: mention,
        templates.DEADLINE: plan.deadline and f"{plan.deadline:%Y-%m-%d}",
        templates.ORIGINAL: plan.duplicates and f"#{plan.duplicates[0]}",
    }
    for placeholder, value in values.items():
        text = text.replace(placeholder, value or placeholder)
    return text


def _fields(planned: Planned) -> dict[str, Any]:
    """What a marker records of the plan."""
    plan = planned.plan
    states = {State.CLOSED_BY_US: plan.can_be_appealed, State.WAITING: plan.asks, State.DONE: plan.ends_wait}
    return {name: getattr(plan, name) for name in Pass.model_fields.keys() & Plan.model_fields.keys()} | {
        "run": planned.run,
        "seen": len(planned.snapshot.timeline),
        "state": next((state for state, holds in states.items() if holds), None),
        "labels": plan.add_labels,
        "redact": plan.new_body is not None,
        "close": plan.can_be_appealed,
        "waiting_label": planned.ledger.config.playbook.waiting.label if plan.asks else None,
    }


def _covers(recorded: Pass, new: Pass) -> bool:
    """Whether a recorded pass lists all that a new one does, as when the new one only finishes it."""
    lists = ("labels", "remove_labels", "assignees", "other_writes")
    values = ("state", "redact", "close", "transfer_to", "issue_type")
    return all(set(getattr(new, name)) <= set(getattr(recorded, name)) for name in lists) and all(
        not getattr(new, name) or getattr(new, name) == getattr(recorded, name) for name in values
    )
