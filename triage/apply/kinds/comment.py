"""Posts the one comment of a run, and deletes it again for an undo."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field

from triage.apply.write import Planned, Write
from triage.config import Config
from triage.config.folder import TEMPLATES_FILE, bundled_directory, load_file
from triage.config.templates import TemplatesFile
from triage.github.marker import Marker, read_marker
from triage.github.repository import Repository
from triage.github.snapshot import Did, Entry, Snapshot
from triage.plan import Plan

_CLOSING_NOTICE = "closing_notice"  # the template that says that the issue is closed, and that a reply reopens it


class PostComment(Write):
    plan_fields = ("templates", "asks", "mentions", "comment_lists")

    kind: str = "comment"
    templates: tuple[str, ...] = ()
    text: str = Field("", exclude=True)

    @classmethod
    def carrying_out(cls, planned: Planned) -> Iterator[Self]:
        plan = planned.plan
        if plan.templates or plan.mentions:
            text = f"{_marker(planned).render()}\n\n{comment_text(plan, planned.config)}"
            yield cls(templates=plan.templates, text=text, run=planned.run)

    def send(self, repository: Repository, snapshot: Snapshot) -> None:
        self.request(repository, "POST", "/comments", body=self.text)

    def explains(self, entry: Entry) -> bool:
        marker = read_marker(entry.body) if entry.did is Did.COMMENT and self.run in entry.body else None
        return marker is not None and (marker.run, marker.templates) == (self.run, self.templates)

    def reversal(self, entry: Entry) -> tuple[str, Write]:
        return "the comment", DeleteComment(comment_id=entry.comment_id, author=entry.actor)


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


def comment_text(plan: Plan, config: Config) -> str:
    """The templates, each with its list, then the closing notice and the mentions. No word is the reporter's."""
    parts = []
    for key in plan.templates:
        listed = "\n".join(f"- {item}" for item in plan.comment_lists.get(key, ()))
        parts.append(f"{_template(key, config)}\n\n{listed}".strip())
    notice = _template(_CLOSING_NOTICE, config) if plan.close else ""
    mentions = " ".join(["cc", *(f"@{name}" for name in plan.mentions)]) if plan.mentions else ""
    return "\n\n".join(filter(None, ["\n\n---\n\n".join(parts), notice, mentions]))


def _template(key: str, config: Config) -> str:
    """A user's file may be older than the templates for closing, so the bundled ones stand in."""
    if key in config.templates:
        return config.templates[key].comment
    return load_file(bundled_directory() / TEMPLATES_FILE, TemplatesFile).templates[key].comment


def _marker(planned: Planned) -> Marker:
    plan, snapshot = planned.plan, planned.snapshot
    return Marker(
        **plan.model_dump(include=set(Marker.model_fields)),
        repository=planned.repository,
        issue=plan.number,
        node_id=snapshot.node_id,
        run=planned.run,
        seen=len(snapshot.timeline),
        labels=plan.add_labels,
        redact=plan.new_body is not None,
    )
