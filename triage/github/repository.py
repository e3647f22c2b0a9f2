"""One repository, and the requests that read from it. What a run has found out is kept in `Lookups`."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, Self
from urllib.parse import quote

from triage.github import queries
from triage.github.client import Client, Clock
from triage.github.errors import GitHubError, Gone, NoRepository, NotFound, Refused, Unavailable
from triage.github.snapshot import Snapshot, snapshot_from_graphql
from triage.read.issues import parse_issue
from triage.read.versions import Release
from triage.support.errors import InputError
from triage.support.names import ByName, same_name
from triage.support.patterns import regex

PUBLIC_API = "https://api.github.com"
_NAME = regex(r"(?:https?://[^/]+/)?([\w-][\w.-]*/(?!\.+/?$)[\w.-]+?)(?:\.git)?/?", re.ASCII)
_FINAL_TAG = regex(r"(?:[a-z_]+[-/])?v?(\d{1,9})\.(\d{1,9})(?:\.\d+)*(?:\.post\d+)?", re.IGNORECASE)
_MOST_ASSIGNABLE = 1000  # a large organisation may have tens of thousands
_NO_REPOSITORY = "There is no repository {} that this token can see. Check both."


class RepositoryLabel(NamedTuple):
    name: str
    description: str = ""
    archived: bool = False
    id: int = 0


class Repository:
    def __init__(
        self, name: str, client: Client, transfer_client: Client, clock: Clock, more_events: tuple[str, ...]
    ) -> None:
        self.name, self.client, self.transfer_client, self.clock = name, client, transfer_client, clock
        self.more_events = more_events  # the timeline's events to read besides the usual ones
        self.path = f"/repos/{name}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.client.close()
        self.transfer_client.close()

    @property
    def requests(self) -> int:
        return sum(client.requests for client in {self.client, self.transfer_client})

    def is_named(self, name: str) -> bool:
        return same_name(name, self.name)

    def holds(self, node: dict[str, Any] | None) -> bool:
        """Whether GraphQL has found the issue, and in this repository. It also finds one that has been transferred."""
        return node is not None and self.is_named(node["repository"]["nameWithOwner"])

    def without_foreign_original(self, node: dict[str, Any]) -> dict[str, Any]:
        """An issue as GraphQL gives it, with `duplicateOf` only if that names an issue of this repository."""
        return node if self.holds(node["duplicateOf"]) else node | {"duplicateOf": None}

    def has_parent_or_status(self, number: int) -> bool:
        """A snapshot leaves these out, because a server without statuses would refuse that whole query."""
        try:
            found = self.query(queries.PARENT_AND_STATUS, number=number)
        except Refused:
            found = self.query(queries.PARENT, number=number)
        return any((found["issue"] or {}).values())

    def originals_of(self, number: int) -> tuple[int, ...]:
        """The issue that this one is closed as a duplicate of, then that one's original, and so on. A request each."""
        chain = [number]
        while (node := self.query(queries.ORIGINAL, number=chain[-1])["issue"]) and node["closed"]:
            original = node["duplicateOf"]
            if not self.holds(original) or original["number"] in chain:
                break
            chain.append(original["number"])
        return tuple(chain[1:])

    @cached_property
    def viewer(self) -> str:
        """The token's account. It is asked of GraphQL, since REST's /user refuses a workflow's or an App's token."""
        login: str = self.client.query(queries.VIEWER)["viewer"]["login"]
        return login

    def list_labels(self) -> ByName[RepositoryLabel]:
        """Every label. Listing them takes a request for each hundred."""
        try:
            records = list(self.client.pages(f"{self.path}/labels"))
        except Gone:
            raise NoRepository(f"{self.name} has been renamed or moved. Give its present name.") from None
        except NotFound:
            raise NoRepository(_NO_REPOSITORY.format(self.name)) from None
        labels = (
            RepositoryLabel(each["name"], each.get("description") or "", bool(each.get("archived_at")), each["id"])
            for each in records
        )
        return ByName({label.name: label for label in labels})

    def latest_release(self) -> Release | None:
        """The highest published version. GitHub's own "latest" may be a patch to an older one."""
        records = self.client.get(f"{self.path}/releases", per_page=30)
        tags = (_FINAL_TAG.fullmatch(each["tag_name"]) for each in records if not (each["draft"] or each["prerelease"]))
        newest = max(((int(tag[1]), int(tag[2])) for tag in tags if tag), default=None)
        return Release(*newest) if newest else None

    def may_triage(self, login: str) -> bool:
        """Whether the person is a maintainer. A comment's `author_association` misses private members."""
        try:
            found = self.client.get(f"{self.path}/collaborators/{quote(login, safe='')}/permission")
        except NotFound:
            return False
        # A custom role may have any name. The older `permission` calls the triage role "read".
        may_triage = ((found.get("user") or {}).get("permissions") or {}).get("triage")
        return bool(may_triage or found.get("role_name") == "triage" or found.get("permission") in ("write", "admin"))

    def assignable(self) -> list[str]:
        """The people who can be assigned, as far as a few requests list them. Nobody, if GitHub does not say."""
        try:
            return [each["login"] for each in islice(self.client.pages(f"{self.path}/assignees"), _MOST_ASSIGNABLE)]
        except GitHubError:
            return []

    def snapshot(self, number: int) -> Snapshot:
        """The issue as it is now. REST would need three requests for it, with time for a change between them."""
        document, items, after = queries.with_snapshot(queries.ONE_SNAPSHOT, self.more_events), [], None
        while True:
            node = self.query(document, number=number, after=after)["issue"]
            if not self.holds(node):
                return self._not_here(number)
            items += node["timelineItems"]["nodes"]
            if not node["timelineItems"]["pageInfo"]["hasNextPage"]:
                return snapshot_from_graphql(node | {"timelineItems": {"nodes": items}})
            after = node["timelineItems"]["pageInfo"]["endCursor"]

    def snapshots(self, numbers: Sequence[int]) -> dict[int, Snapshot]:
        """Many in one request, by number, except any that has left or whose timeline is over a page long."""
        document = queries.with_snapshot(queries.numbered_snapshots(len(numbers)), self.more_events)
        nodes = self.query(document, **{f"n{place}": number for place, number in enumerate(numbers)}).values()
        return {each.issue.number: each for each in map(self.whole_snapshot, nodes) if each}

    def whole_snapshot(self, node: dict[str, Any] | None) -> Snapshot | None:
        """The snapshot in an answer, unless the issue has left or its timeline goes on over another page."""
        is_whole = node and self.holds(node) and not node["timelineItems"]["pageInfo"]["hasNextPage"]
        return snapshot_from_graphql(node) if node and is_whole else None

    def files_in(
        self,
        folder: str,
        endings: tuple[str, ...],
        repository: str = "",
        *,
        list_others: bool = False,
        commit: str = "HEAD",
    ) -> dict[str, str]:
        """The text of these files in a folder of the default branch or of `commit`, by name, in one request.

        `repository` names another one of the same owner. `list_others` adds all else in the folder, with empty text.
        """
        tree = self.query(queries.FOLDER, repository, folder=f"{commit}:{folder}")["object"] or {}
        entries = (entry for entry in tree.get("entries") or () if entry["name"].lower().endswith(endings))
        files = {entry["name"]: entry["object"] for entry in entries if "text" in (entry["object"] or {})}
        for name, file in files.items():
            if file["text"] is None or file["isTruncated"]:
                raise InputError(f"GitHub does not send {folder}/{name} as text. Save it as UTF-8, or shorten it.")
        others = {entry["name"]: "" for entry in tree.get("entries") or ()} if list_others else {}
        return others | {name: file["text"] for name, file in files.items()}

    def issue_pages(self, document: str, **variables: Any) -> Iterator[dict[str, Any]]:
        """The pages of a query over `repository.issues`, each fetched when it is asked for."""
        after = None
        while True:
            page = self.query(document, after=after, **variables)["issues"]
            yield page | {"nodes": [node for node in page["nodes"] if node]}
            if not page["pageInfo"]["hasNextPage"]:
                return
            after = page["pageInfo"]["endCursor"]

    def with_label(self, label: str, since: datetime, *states: str) -> Iterator[dict[str, Any]]:
        """The issues in these states that have the label and have changed since then."""
        pages = self.issue_pages(queries.WITH_LABEL, label=label, since=since.isoformat(), states=states)
        return (node for page in pages for node in page["nodes"])

    def recent_writes(self, signature: str, since: datetime) -> Iterator[datetime]:
        """When earlier runs may have written, judged by the issues that they signed. It may count too many."""
        for node in self.with_label(signature, since, "OPEN", "CLOSED"):
            comments = [comment["createdAt"] for comment in node["lastComment"]["nodes"] if comment]
            stamps = filter(None, [node["updatedAt"], node["closedAt"], node["lastEditedAt"], *comments])
            yield from (moment for moment in map(datetime.fromisoformat, stamps) if moment >= since)

    def query(self, document: str, sibling: str = "", /, **variables: Any) -> Any:
        """The `repository` in the answer to a query that takes `$owner` and `$name`."""
        owner, name = self.name.split("/")
        try:
            return self.client.query(document, owner=owner, name=sibling or name, **variables)["repository"]
        except NotFound:
            raise NoRepository(_NO_REPOSITORY.format(self.name)) from None

    def _not_here(self, number: int) -> Snapshot:
        """Ask REST why GraphQL has no such issue: it may be a pull request, or have been moved or deleted."""
        try:
            record = self.client.get(f"{self.path}/issues/{number}")
        except Gone:
            self.list_labels()  # raises if it is the whole repository that has moved
            raise
        if "pull_request" not in record:
            raise Unavailable(f"GitHub does not show #{number} yet. The next run finishes the work.")
        return Snapshot(parse_issue(record, "GitHub's answer"), record["node_id"], self.client.server_time, 0)


def describe_repository(client: Client, full_name: str) -> dict[str, Any]:
    owner, name = full_name.split("/")
    found: dict[str, Any] = client.query(queries.REPOSITORY, owner=owner, name=name)["repository"]
    return found


def repository_name(text: str) -> str:
    """OWNER/REPO, from that or from a pasted address."""
    if named := _NAME.fullmatch(text.strip()):
        return named[1]
    raise InputError(f"{text!r} is not a repository. Give it as OWNER/REPO.")
