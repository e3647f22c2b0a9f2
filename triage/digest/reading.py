"""Reads what the digest needs from GitHub, at about one request for every hundred issues."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import takewhile
from typing import Any

from triage.config.playbook import Playbook
from triage.github.client import PAGE_SIZE
from triage.github.errors import NoRepository, NotFound, OutOfBudget, Unavailable
from triage.github.queries import LISTED, PAGE, PLANNED, WHO, timeline
from triage.github.repository import Repository
from triage.github.snapshot import Snapshot, snapshot_from_graphql

_ISSUES = f"""query DigestIssues(
  $owner: String!, $name: String!, $first: Int!, $after: String,
  $states: [IssueState!], $filter: IssueFilters, $order: IssueOrder
) {{
  repository(owner: $owner, name: $name) {{
    issues(first: $first, after: $after, states: $states, filterBy: $filter, orderBy: $order) {{
      {PAGE} nodes {{
        ...Listed title url authorAssociation author {{ ...Who }} issueType {{ name }}
        duplicateOf {{ number repository {{ nameWithOwner }} }}
        assignees(first: 10) {{ nodes {{ login }} }} {PLANNED}
        userContentEdits(first: 20) {{ nodes {{ editedAt editor {{ ...Who }} }} }}
        {timeline(paging="first: 100")}
      }}
    }}
  }}
}}
{LISTED} {WHO}"""

_BODIES = "query DigestBodies($ids: [ID!]!) { nodes(ids: $ids) { ... on Issue { number body } } }"

_TIMELINES_A_REQUEST = 25  # long timelines that are continued together
_SPLIT_INTO = 4  # the parts into which a request for bodies is split when it times out
_MOST_UNREADABLE_BODIES = 3  # after this many single bodies have failed, GitHub is taken to be down

Node = dict[str, Any]


def read_issues(
    repository: Repository, playbook: Playbook, since: datetime, *, whole_backlog: bool
) -> tuple[list[Snapshot], str | None]:
    """The issues that changed since then, and the older open ones: all, or those that are marked or flagged.

    If GitHub stops answering midway, this returns what was read, and the reason.
    """
    nodes: dict[int, Node] = {}
    stopped = None
    flags = [playbook.labels.signature, playbook.labels.review, *([playbook.release.label] if playbook.release else [])]
    try:
        # The older ones go first: one that changes meanwhile then turns up among the recent ones.
        for listing in (_older_open(repository, None if whole_backlog else flags, since), _recent(repository, since)):
            for node in listing:
                nodes[node["number"]] = repository.without_foreign_original(node)
        _finish_timelines(repository, list(nodes.values()))
    except NotFound:
        raise NoRepository(f"There is no repository {repository.name} that this token can see. Check both.") from None
    except (OutOfBudget, Unavailable) as error:
        if not nodes:
            raise
        stopped = str(error)
    return [snapshot_from_graphql(nodes[number]) for number in sorted(nodes)], stopped


def read_bodies(repository: Repository, issues: Sequence[Snapshot]) -> tuple[dict[int, str], str | None]:
    """Return the bodies by issue number, and why the reading stopped early, if it did.

    One heavy issue makes its whole request time out, so a request that fails is split until that issue stands alone.
    """
    bodies: dict[int, str] = {}
    batches = _batches([each.node_id for each in issues], PAGE_SIZE)
    unreadable = 0
    while batches and unreadable < _MOST_UNREADABLE_BODIES:
        ids = batches.pop()
        try:
            nodes = repository.client.query(_BODIES, ids=ids)["nodes"]
            bodies |= {node["number"]: node["body"] for node in nodes if node}
        except OutOfBudget as error:
            return bodies, str(error)
        except Unavailable:
            if len(ids) == 1:
                unreadable += 1
            else:
                batches += _batches(ids, max(len(ids) // _SPLIT_INTO, 1))
    is_down = unreadable >= _MOST_UNREADABLE_BODIES or (unreadable and not bodies)
    return bodies, "GitHub kept failing to send them." if is_down else None


def _older_open(repository: Repository, labels: list[str] | None, since: datetime) -> Iterator[Node]:
    order = {"field": "UPDATED_AT", "direction": "ASC"}
    listed = _listing(repository, states=["OPEN"], filter={"labels": labels}, order=order)
    return takewhile(lambda node: datetime.fromisoformat(node["updatedAt"]) < since, listed)


def _recent(repository: Repository, since: datetime) -> Iterator[Node]:
    order = {"field": "CREATED_AT", "direction": "DESC"}  # by the time of change, issues would move between pages
    return _listing(repository, states=["OPEN", "CLOSED"], filter={"since": since.isoformat()}, order=order)


def _listing(repository: Repository, **variables: Any) -> Iterator[Node]:
    owner, name = repository.name.split("/")
    after = None
    while True:
        answer = repository.client.query_page(_ISSUES, PAGE_SIZE, owner=owner, name=name, after=after, **variables)
        page = answer["repository"]["issues"]
        yield from filter(None, page["nodes"])
        if not page["pageInfo"]["hasNextPage"]:
            return
        after = page["pageInfo"]["endCursor"]


def _finish_timelines(repository: Repository, nodes: list[Node]) -> None:
    """Add the rest of each timeline that is longer than a page to its node."""
    while nodes := [node for node in nodes if node["timelineItems"]["pageInfo"]["hasNextPage"]]:
        batch = nodes[:_TIMELINES_A_REQUEST]
        numbers = {f"number{n}": node["number"] for n, node in enumerate(batch)}
        cursors = {f"after{n}": node["timelineItems"]["pageInfo"]["endCursor"] for n, node in enumerate(batch)}
        answer = repository.query(_next_timeline_pages(len(batch)), **numbers, **cursors)
        for n, node in enumerate(batch):
            timeline = node["timelineItems"]
            if issue := answer[f"issue{n}"]:
                timeline["nodes"] += issue["timelineItems"]["nodes"]
                timeline["pageInfo"] = issue["timelineItems"]["pageInfo"]
            else:  # it was moved or deleted a moment ago
                timeline["pageInfo"]["hasNextPage"] = False


def _next_timeline_pages(count: int) -> str:
    """A query that goes on with several long timelines at once: `issueN` is issue `$numberN`, from `$afterN`."""
    variables = ", ".join(f"$number{n}: Int!, $after{n}: String" for n in range(count))
    pages = (timeline(paging=f"first: 100, after: $after{n}") for n in range(count))
    issues = " ".join(f"issue{n}: issue(number: $number{n}) {{ {page} }}" for n, page in enumerate(pages))
    return f"""query DigestTimelines($owner: String!, $name: String!, {variables}) {{
  repository(owner: $owner, name: $name) {{ {issues} }}
}}
{WHO}"""


def _batches(ids: list[str], size: int) -> list[list[str]]:
    return [ids[start : start + size] for start in range(0, len(ids), size)]
