"""One repository, and everything that is read from it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Self
from urllib.parse import quote

from triage.errors import InputError
from triage.github import queries
from triage.github.client import Client
from triage.github.clock import SYSTEM_CLOCK, Clock
from triage.github.errors import Gone, NoRepository, NotFound, Refused
from triage.github.thread import (
    Edit,
    Thread,
    edits_from_graphql,
    thread_from_graphql,
    thread_from_rest,
    timeline_from_rest,
)

PUBLIC_API = "https://api.github.com"
_NAME = re.compile(r"(?:https?://[^/]+/)?([\w-][\w.-]*/(?!\.+/?$)[\w.-]+?)(?:\.git)?/?", re.ASCII)
_OUTSIDERS_ROLES = frozenset({"", "none", "read"})


@dataclass(frozen=True)
class RepositoryLabel:
    name: str
    description: str = ""
    archived: bool = False


class Repository:
    def __init__(self, name: str, client: Client, transfer_client: Client, clock: Clock) -> None:
        self.name, self.client, self.transfer_client, self.clock = name, client, transfer_client, clock
        self.path = f"/repos/{name}"
        self.roles: dict[str, bool] = {}  # who has been looked up, and whether they are a maintainer
        self.warn_of_hidden_roles: Callable[[str], None] | None = None  # without it, a hidden role is an error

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
        return name.casefold() == self.name.casefold()

    @cached_property
    def viewer(self) -> str:
        """The token's account. REST's /user refuses the workflow's token and an App's."""
        login: str = self.client.query(queries.VIEWER)["viewer"]["login"]
        return login

    @cached_property
    def labels(self) -> dict[str, RepositoryLabel]:
        """By case-folded name."""
        try:
            records = list(self.client.pages(f"{self.path}/labels"))
        except Gone:
            raise NoRepository(f"{self.name} has been renamed or moved. Give its present name.") from None
        except NotFound:
            raise NoRepository(f"There is no repository {self.name} that this token can see. Check both.") from None
        return {
            record["name"].casefold(): RepositoryLabel(
                record["name"], record.get("description") or "", archived=bool(record.get("archived_at"))
            )
            for record in records
        }

    def usable_label(self, name: str) -> str | None:
        """The repository's spelling of a label that can be added."""
        label = self.labels.get(name.casefold())
        return label.name if label and not label.archived else None

    def is_maintainer(self, login: str) -> bool:
        """By role, since `author_association` shows an organisation's private members as outsiders."""
        if login not in self.roles:
            try:
                role = self.client.get(f"{self.path}/collaborators/{quote(login, safe='')}/permission")["role_name"]
            except NotFound:
                role = ""
            except Refused:
                if self.warn_of_hidden_roles is None:
                    raise
                self.warn_of_hidden_roles("This token cannot read roles, so some maintainers may pass for outsiders.")
                role = ""
            self.roles[login] = (role or "") not in _OUTSIDERS_ROLES
        return self.roles[login]

    def glance(self, number: int) -> Thread:
        """The issue as it is now, without its timeline: one request."""
        return thread_from_rest(self.client.get(f"{self.path}/issues/{number}"))

    def thread(self, number: int) -> Thread:
        thread = self.glance(number)
        records = list(self.client.pages(f"{self.path}/issues/{number}/timeline"))
        return replace(thread, timeline=timeline_from_rest(records))

    def threads(self, listed: Sequence[Thread]) -> dict[int, Thread]:
        """Many in one request, by number, except any that has left or whose timeline is over a page long."""
        nodes = self.client.query(queries.THREADS, ids=[thread.node_id for thread in listed])["nodes"]
        return {
            node["number"]: thread_from_graphql(node)
            for node in nodes
            if node
            and self.is_named(node["repository"]["nameWithOwner"])
            and not node["timelineItems"]["pageInfo"]["hasNextPage"]
        }

    def edits(self, thread: Thread, with_text: bool = False) -> tuple[Edit, ...]:
        (node,) = self.client.query(queries.EDITS, ids=[thread.node_id], withText=with_text)["nodes"]
        return edits_from_graphql(node) if node else ()

    def issue_pages(self, document: str, **variables: str | None) -> Iterator[dict[str, Any]]:
        """The pages of a query over `repository.issues`, each fetched when it is asked for."""
        owner, name = self.name.split("/")
        after = None
        while True:
            page = self.client.query(document, owner=owner, name=name, after=after, **variables)["repository"]["issues"]
            yield page | {"nodes": [node for node in page["nodes"] if node]}
            if not page["pageInfo"]["hasNextPage"]:
                return
            after = page["pageInfo"]["endCursor"]

    def recent_writes(self, marker_label: str, since: datetime) -> Iterator[datetime]:
        """When earlier runs may have written, judged by the issues that they marked. It errs towards too many."""
        for page in self.issue_pages(queries.RECENTLY_MARKED, label=marker_label, since=since.isoformat()):
            for node in page["nodes"]:
                comments = [comment["createdAt"] for comment in node["comments"]["nodes"] if comment]
                stamps = filter(None, [node["updatedAt"], node["closedAt"], node["lastEditedAt"], *comments])
                yield from (moment for moment in map(datetime.fromisoformat, stamps) if moment >= since)


def describe_repository(client: Client, full_name: str) -> dict[str, Any]:
    owner, name = full_name.split("/")
    found: dict[str, Any] = client.query(queries.REPOSITORY, owner=owner, name=name)["repository"]
    return found


def connect(
    repository: str,
    token: str,
    *,
    api_url: str,
    transfer_token: str = "",
    clock: Clock = SYSTEM_CLOCK,
    timeout: float = 30,
) -> Repository:
    """Sends no request. Close the result, or use it in a `with`."""
    named = _NAME.fullmatch(repository.strip())
    if named is None:
        raise InputError(f"{repository!r} is not a repository. Give it as OWNER/REPO.")
    client = Client(token, api_url, clock, timeout)
    if transfer_token.strip() in ("", token.strip()):
        return Repository(named[1], client, client, clock)
    return Repository(named[1], client, Client(transfer_token, api_url, clock, timeout), clock)
