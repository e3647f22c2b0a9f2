"""An issue and its timeline at one moment, as GitHub tells them."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import pairwise
from typing import Any

from triage.config.templates import OPENING
from triage.issue import Act, Issue, is_bot
from triage.read.issues import MAINTAINER_ASSOCIATIONS, parse_issue
from triage.read.references import cited_issues
from triage.support.names import Names, same_name


class Did(StrEnum):
    """What someone did to an issue. The values are GraphQL's type names."""

    COMMENT = "IssueComment"
    DELETE_COMMENT = "CommentDeletedEvent"
    EDIT = "UserContentEdit"
    RETITLE = "RenamedTitleEvent"
    LABEL = "LabeledEvent"
    UNLABEL = "UnlabeledEvent"
    CLOSE = "ClosedEvent"
    REOPEN = "ReopenedEvent"
    TRANSFER = "TransferredEvent"
    ASSIGN = "AssignedEvent"
    UNASSIGN = "UnassignedEvent"
    ADD_TYPE = "IssueTypeAddedEvent"
    CHANGE_TYPE = "IssueTypeChangedEvent"
    REMOVE_TYPE = "IssueTypeRemovedEvent"
    LOCK = "LockedEvent"
    PLAN = "MilestonedEvent"


_FIRST_REPLIES = 3  # a pointer to an older issue counts only in this many of the maintainers' first comments
ONE_REQUEST = timedelta(seconds=2)  # the labels of one request are logged within this time
ONE_PASS = timedelta(minutes=1)  # the longest time between the first and the last write of one plan
ANSWERS = (Did.COMMENT, Did.EDIT, Did.RETITLE)  # the ways to answer a request
TYPE_CHANGES = (Did.ADD_TYPE, Did.CHANGE_TYPE, Did.REMOVE_TYPE)
_REPORTERS_MOMENT = timedelta(seconds=30)  # what the reporter sets this soon after opening came with the issue
_OVERRIDES: dict[str, str] = {Did.REOPEN: Did.CLOSE, Did.CHANGE_TYPE: Did.ADD_TYPE, Did.REMOVE_TYPE: Did.ADD_TYPE}


@dataclass(frozen=True, eq=False)  # two entries that look alike are still two
class Entry:
    """One act in a timeline."""

    did: str  # a `Did`, or an event that a kind of write has asked for
    actor: str  # empty for a deleted account, and where GitHub names the organisation in place of the person
    at: datetime
    label: str = ""  # case-folded; compare it with `is_about`
    account: str = ""  # who was assigned or unassigned, or whose comment was deleted
    body: str = ""  # of a comment, or of the issue after an edit
    earlier_body: str = ""  # of the issue before an edit
    comment_id: int = 0
    by_member: bool = False
    edited_at: datetime | None = None  # when the comment was last changed
    editor: str = ""  # and by whom

    def is_about(self, label: str | None) -> bool:
        """Whether the act put this label on or took it off, in whatever letter case."""
        return same_name(self.label, label)

    @property
    def subject(self) -> str:
        """The label or the assignee that the act is about, or else its kind."""
        return self.label or (f"@{self.account.casefold()}" if self.account else self.did)

    @property
    def topic(self) -> tuple[str, str, str, int]:
        """The same for acts that override each other, such as adding a label and removing it."""
        # GitHub names the opposite of an event with a prefix, as in UnlabeledEvent and DemilestonedEvent.
        name = _OVERRIDES.get(self.did, self.did).casefold().removeprefix("un").removeprefix("de")
        return name, self.label, self.account, self.comment_id


@dataclass(frozen=True)
class Snapshot:
    issue: Issue  # without comments or history
    node_id: str
    updated_at: datetime
    comment_count: int
    timeline: tuple[Entry, ...] = ()  # oldest first
    edited_at: datetime | None = None

    @property
    def opening_labellings(self) -> list[Entry]:
        return [entry for entry in self.timeline if entry.did is Did.LABEL and self.came_with_issue(entry)]

    def came_with_issue(self, entry: Entry) -> bool:
        """Whether the form set it. GitHub logs a form's labels and type a moment after the issue is opened."""
        opened, is_reporters = self.issue.created_at, entry.actor == self.issue.author
        if opened is None or (is_bot(entry.actor) and not is_reporters):
            return False
        return entry.at - opened <= (_REPORTERS_MOMENT if is_reporters else ONE_REQUEST)

    def times_changed(self, act: Act, value: str) -> int:
        """How often anyone has changed what such an act would change: that label, the type or the state.

        A close rests on what the reporter has written, so for that their edits and comments count too.
        """
        if act in (Act.LABEL, Act.UNLABEL):
            return sum(entry.is_about(value) for entry in self.timeline)
        if act is Act.TYPE:
            return sum(entry.did in TYPE_CHANGES for entry in self.timeline)
        words = (entry for entry in self.timeline if entry.did in ANSWERS and entry.actor == self.issue.author)
        return len([*words, *(entry for entry in self.timeline if entry.did in (Did.CLOSE, Did.REOPEN))])

    def citations(self, repository: str) -> list[int]:
        """The older issues that maintainers named in their first comments, and that the report itself did not name.

        Whoever labelled another's issue is a maintainer, even if GitHub does not show them as a member.
        """
        labellers = {entry.actor for entry in self.timeline if entry.did is Did.LABEL} - {self.issue.author, ""}
        replies = [
            entry.body
            for entry in self.timeline
            if entry.did is Did.COMMENT and not is_bot(entry.actor) and OPENING not in entry.body
            if entry.by_member or entry.actor in labellers
        ]
        named = {number for reply in replies[:_FIRST_REPLIES] for number in cited_issues(reply, repository)}
        return sorted(
            each for each in named.difference(cited_issues(self.issue.body, repository)) if each < self.issue.number
        )

    def changes_since(self, earlier: "Snapshot") -> list[Entry]:
        """What differs between the two. The issue's own fields count too, since its timeline can lag behind them."""
        before, after = (Counter(tuple(vars(entry).values()) for entry in each.timeline) for each in (earlier, self))
        old, new, now = earlier.issue, self.issue, self.updated_at
        old_labels, new_labels = Names(old.labels), Names(new.labels)
        implied = (
            (old.title != new.title, Did.RETITLE),
            (old.body != new.body, Did.EDIT),
            (old.is_planned != new.is_planned, Did.PLAN),
            (old.locked != new.locked, Did.LOCK),
            (old.closed != new.closed, Did.CLOSE if new.closed else Did.REOPEN),
        )
        return [
            *(Entry(*fields) for fields in (after - before) + (before - after)),
            *(
                Entry(Did.LABEL if name in new_labels else Did.UNLABEL, "", now, name)
                for name in old_labels ^ new_labels
            ),
            *(Entry(did, "", now, body=new.body) for differs, did in implied if differs),
        ]


def snapshot_from_graphql(node: dict[str, Any]) -> Snapshot:
    """Read the answer to any query for an issue. What the query did not ask for stays empty."""
    issue = parse_issue({"title": "", **node}, "GitHub's answer")
    linked = node.get("closedByPullRequestsReferences", {"totalCount": 0})
    is_planned = bool(node.get("milestone") or node.get("isPinned") or (linked and linked["totalCount"]))
    entries = [*_edits(node), *map(_entry, _nodes(node.get("timelineItems")))]
    return Snapshot(
        replace(issue, is_planned=is_planned, hides_pull_requests=linked is None),
        node["id"],
        datetime.fromisoformat(node["updatedAt"]),
        node["comments"]["totalCount"],
        tuple(sorted(entries, key=lambda entry: entry.at)),
        _moment(node.get("lastEditedAt")),
    )


def login_of(actor: dict[str, Any] | None) -> str:
    """The account's name, ending in `[bot]` for every bot. GraphQL leaves that off, and REST does for `Copilot`."""
    login = str((actor or {}).get("login") or "")
    lacks_suffix = actor and actor.get("__typename", actor.get("type")) == "Bot" and not is_bot(login)
    return f"{login}[bot]" if lacks_suffix else login


def _entry(node: dict[str, Any]) -> Entry:
    name, actor = node["__typename"], node.get("author") or node.get("actor") or {}
    return Entry(
        did=next((did for did in Did if did == name), name),
        actor="" if actor.get("__typename") == "Organization" else login_of(actor),
        at=datetime.fromisoformat(node["createdAt"]),
        label=(node.get("label") or {}).get("name", "").casefold(),
        account=login_of(node.get("assignee") or node.get("deletedCommentAuthor")),
        body=node.get("body", ""),
        comment_id=int(node.get("fullDatabaseId") or 0),
        by_member=node.get("authorAssociation") in MAINTAINER_ASSOCIATIONS,
        edited_at=_moment(node.get("lastEditedAt")),
        editor=login_of(node.get("editor")),
    )


def _moment(stamp: str | None) -> datetime | None:
    return datetime.fromisoformat(stamp) if stamp else None


def _edits(node: dict[str, Any]) -> list[Entry]:
    """GitHub lists the body's revisions newest first, each with its whole text. The oldest is the original."""
    revisions = _nodes(node.get("userContentEdits"))[::-1]
    revisions.sort(key=lambda revision: revision["editedAt"])
    return [
        Entry(
            Did.EDIT,
            login_of(after["editor"]),
            datetime.fromisoformat(after["editedAt"]),
            body=after.get("diff") or "",
            earlier_body=before.get("diff") or "",
        )
        for before, after in pairwise(revisions)
    ]


def _nodes(connection: dict[str, Any] | None) -> list[dict[str, Any]]:
    return [node for node in (connection or {}).get("nodes") or () if node]
