"""An issue and its timeline as GitHub tells them, in one shape for REST and GraphQL."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import Any

from triage.issue import Issue, is_bot
from triage.read.issues import MAINTAINER_ASSOCIATIONS, parse_issue


class Did(StrEnum):
    COMMENT = "commented"
    LABEL = "labeled"
    UNLABEL = "unlabeled"
    CLOSE = "closed"
    REOPEN = "reopened"
    TRANSFER = "transferred"


_REST_KINDS = {kind.value: kind for kind in Did}
_GRAPHQL_KINDS = {"IssueComment": Did.COMMENT} | {f"{kind.title()}Event": kind for kind in Did}


@dataclass(frozen=True, eq=False)  # two entries that look alike are still two
class Entry:
    did: Did
    actor: str  # empty for a deleted account
    at: datetime
    label: str = ""  # case-folded
    body: str = ""
    comment_id: int = 0
    by_member: bool = False
    edited: bool = False  # of a comment, and only from REST


@dataclass(frozen=True)
class Edit:
    editor: str
    at: datetime
    body: str | None = None


@dataclass(frozen=True)
class Thread:
    issue: Issue  # without comments or history
    node_id: str
    updated_at: datetime
    comment_count: int
    timeline: tuple[Entry, ...] = ()
    edits: tuple[Edit, ...] | None = None  # oldest first; REST does not tell them

    def looks_like(self, other: "Thread") -> bool:
        """Whether what people can change is the same in both."""
        return self._visible() == other._visible()

    def _visible(self) -> tuple[object, ...]:
        issue = self.issue
        labels = set(map(str.casefold, issue.labels))
        return issue.title, issue.body, labels, issue.closed, issue.locked, self.comment_count


def thread_from_rest(record: dict[str, Any]) -> Thread:
    issue = parse_issue(record, "GitHub's answer")
    return Thread(issue, record["node_id"], datetime.fromisoformat(record["updated_at"]), record["comments"])


def timeline_from_rest(records: list[dict[str, Any]]) -> tuple[Entry, ...]:
    return tuple(
        Entry(
            did=_REST_KINDS[record["event"]],
            actor=_login(record.get("user") or record.get("actor")),
            at=datetime.fromisoformat(record["created_at"]),
            label=(record.get("label") or {}).get("name", "").casefold(),
            body=record.get("body") or "",
            comment_id=record["id"] if record["event"] == Did.COMMENT else 0,
            by_member=record.get("author_association") in MAINTAINER_ASSOCIATIONS,
            edited=record.get("updated_at", record["created_at"]) != record["created_at"],
        )
        for record in records
        if record.get("event") in _REST_KINDS
    )


def thread_from_graphql(node: dict[str, Any]) -> Thread:
    """From any of our queries: what one does not ask for stays empty."""
    issue = parse_issue({"title": "", **node}, "GitHub's answer")
    return Thread(
        issue=replace(issue, author=_login(node.get("author"))),
        node_id=node["id"],
        updated_at=datetime.fromisoformat(node["updatedAt"]),
        comment_count=node["comments"]["totalCount"],
        timeline=tuple(map(_entry_from_graphql, _nodes(node.get("timelineItems")))),
        edits=edits_from_graphql(node) if "userContentEdits" in node else None,
    )


def edits_from_graphql(node: dict[str, Any]) -> tuple[Edit, ...]:
    edits = (
        Edit(_login(edit["editor"]), datetime.fromisoformat(edit["editedAt"]), edit.get("diff"))
        for edit in reversed(_nodes(node["userContentEdits"]))
    )
    return tuple(sorted(edits, key=lambda edit: edit.at))


def _entry_from_graphql(node: dict[str, Any]) -> Entry:
    return Entry(
        did=_GRAPHQL_KINDS[node["__typename"]],
        actor=_login(node.get("author") or node.get("actor")),
        at=datetime.fromisoformat(node["createdAt"]),
        label=(node.get("label") or {}).get("name", "").casefold(),
        body=node.get("body", ""),
        comment_id=int(node.get("fullDatabaseId") or 0),
        by_member=node.get("authorAssociation") in MAINTAINER_ASSOCIATIONS,
    )


def _nodes(connection: dict[str, Any] | None) -> list[dict[str, Any]]:
    return [node for node in (connection or {}).get("nodes") or () if node]


def _login(actor: dict[str, Any] | None) -> str:
    """GraphQL leaves off the suffix by which REST, and we, tell a bot from a person of the same name."""
    if not actor:
        return ""
    login: str = actor["login"]
    return f"{login}[bot]" if actor.get("__typename") == "Bot" and not is_bot(login) else login
