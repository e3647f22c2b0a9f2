"""The GraphQL documents of a run. A page of 100 issues costs one point for each list in an issue."""

from collections.abc import Iterable
from re import sub

WHO = "fragment Who on Actor { __typename login }"
LISTED = """fragment Listed on Issue {
  id number state stateReason locked createdAt updatedAt comments { totalCount } labels(first: 100) { nodes { name } }
}"""
PAGE = "pageInfo { hasNextPage endCursor }"

# The timeline's events that are read, each with what is read of it besides its time and actor.
_EVENTS = {
    "LabeledEvent": "label { name }",
    "UnlabeledEvent": "label { name }",
    "AssignedEvent": "assignee { ...Who }",
    "UnassignedEvent": "assignee { ...Who }",
    "CommentDeletedEvent": "deletedCommentAuthor { ...Who }",
    **dict.fromkeys(("ClosedEvent", "ReopenedEvent", "TransferredEvent", "RenamedTitleEvent"), ""),
    **dict.fromkeys(("IssueTypeAddedEvent", "IssueTypeChangedEvent", "IssueTypeRemovedEvent"), ""),
}


def timeline(more_events: Iterable[str] = (), paging: str = "first: 100, after: $after") -> str:
    """The selection of an issue's timeline. It needs the fragment `Who`."""
    events = dict.fromkeys(more_events, "") | _EVENTS
    types = ", ".join(sub(r"\B([A-Z])", r"_\1", name).upper() for name in events)
    fields = " ".join(f"... on {name} {{ createdAt actor {{ ...Who }} {more} }}" for name, more in events.items())
    return f"""timelineItems({paging}, itemTypes: [ISSUE_COMMENT, {types}]) {{ {PAGE} nodes {{
  __typename {fields}
  ... on IssueComment {{ createdAt lastEditedAt author {{ ...Who }} authorAssociation body fullDatabaseId }}
}} }}"""


def with_snapshot(document: str, more_events: Iterable[str] = ()) -> str:
    """The document, with the fragment `Snapshot` that it uses. It must declare `$after`, the timeline's cursor."""
    return f"""{document}
fragment Snapshot on Issue {{
  ...Listed title body url authorAssociation author {{ ...Who }} repository {{ nameWithOwner }}
  assignees(first: 10) {{ nodes {{ login }} }} issueType {{ name }}
  userContentEdits(first: 100) {{ nodes {{ editedAt editor {{ ...Who }} diff }} }}
  {timeline(more_events)}
}}
{LISTED} {WHO}"""


def labels_by_name(count: int) -> str:
    """A query for the labels named by the variables `$l0`, `$l1` and so on."""
    variables = ", ".join(f"$l{index}: String!" for index in range(count))
    fields = " ".join(f"l{index}: label(name: $l{index}) {{ name }}" for index in range(count))
    return f"""query Labels($owner: String!, $name: String!, {variables}) {{
  repository(owner: $owner, name: $name) {{ {fields} }}
}}"""


def issues_by_number(count: int) -> str:
    """A query for the title and state of the issues that the variables `$n0`, `$n1` and so on name."""
    variables = ", ".join(f"$n{index}: Int!" for index in range(count))
    fields = " ".join(f"n{index}: issue(number: $n{index}) {{ ...Glimpse }}" for index in range(count))
    return f"""query Glimpses($owner: String!, $name: String!, {variables}) {{
  repository(owner: $owner, name: $name) {{ {fields} }}
}}
fragment Glimpse on Issue {{ number title closed repository {{ nameWithOwner }} }}"""


def counts_since(count: int) -> str:
    """A query for how many issues have changed since each of the variables `$since0`, `$since1` and so on."""
    names = [f"since{index}" for index in range(count)]
    variables = ", ".join(f"${name}: DateTime!" for name in names)
    fields = " ".join(f"{name}: issues(first: 1, filterBy: {{since: ${name}}}) {{ totalCount }}" for name in names)
    return f"""query Counts($owner: String!, $name: String!, {variables}) {{
  repository(owner: $owner, name: $name) {{ {fields} }}
}}"""


ONE_SNAPSHOT = """query OneSnapshot($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { issue(number: $number) { ...Snapshot } }
}"""

SNAPSHOTS = "query Snapshots($ids: [ID!]!, $after: String) { nodes(ids: $ids) { ...Snapshot } }"

VIEWER = "query Viewer { viewer { login } }"

OPEN_ISSUES = f"""query OpenIssues($owner: String!, $name: String!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    issues(first: 100, after: $after, states: [OPEN], orderBy: {{field: CREATED_AT, direction: DESC}}) {{
      {PAGE} nodes {{ ...Listed }}
    }}
  }}
}}
{LISTED}"""

RECENTLY_MARKED = f"""query RecentlyMarked(
  $owner: String!, $name: String!, $after: String, $label: String!, $since: DateTime!, $states: [IssueState!]
) {{
  repository(owner: $owner, name: $name) {{
    issues(first: 100, after: $after, states: $states, filterBy: {{labels: [$label], since: $since}}) {{
      {PAGE} nodes {{ ...Listed closedAt lastEditedAt lastComment: comments(last: 1) {{ nodes {{ createdAt }} }} }}
    }}
  }}
}}
{LISTED}"""

REPOSITORY = """query Repository($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) { id nameWithOwner isArchived hasIssuesEnabled viewerPermission }
}"""
