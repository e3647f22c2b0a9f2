"""The GraphQL documents of a run. A page of 100 issues costs one point for each list in an issue."""

from collections.abc import Iterable
from re import sub

WHO = "fragment Who on Actor { __typename login }"
LISTED = """fragment Listed on Issue {
  id number state stateReason locked createdAt updatedAt lastEditedAt
  comments { totalCount } labels(first: 100) { nodes { name } }
}"""
PAGE = "pageInfo { hasNextPage endCursor }"
PLANNED = "milestone { number } isPinned closedByPullRequestsReferences(first: 1) { totalCount }"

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
  ... on IssueComment {{
    createdAt lastEditedAt author {{ ...Who }} editor {{ ...Who }} authorAssociation body fullDatabaseId
  }}
}} }}"""


def with_snapshot(document: str, more_events: Iterable[str] = ()) -> str:
    """The document, with the fragment `Snapshot` that it uses. It must declare `$after`, the timeline's cursor."""
    return f"""{document}
fragment Snapshot on Issue {{
  ...Listed title body url authorAssociation author {{ ...Who }} repository {{ nameWithOwner }}
  assignees(first: 10) {{ nodes {{ login }} }} issueType {{ name }} {PLANNED}
  userContentEdits(first: 100) {{ nodes {{ editedAt editor {{ ...Who }} diff }} }}
  {timeline(more_events)}
}}
{LISTED} {WHO}"""


def look_up(labels: int, issues: int, *, with_issue: bool = False, with_text: bool = False) -> str:
    """A query for the labels that the variables `$l0`, `$l1` and so on name, and the issues that `$n0` and on name.

    With `with_issue` it also reads the issue `$number`, and has to go through `with_snapshot`.
    With `with_text` it reads the other issues' bodies and labels.
    """
    variables = [*(f"$l{n}: String!" for n in range(labels)), *(f"$n{n}: Int!" for n in range(issues))]
    other = "number fullDatabaseId createdAt title closed stateReason isPinned repository { nameWithOwner }"
    other += " body labels(first: 20) { nodes { name } }" if with_text else ""
    fields = [f"l{n}: label(name: $l{n}) {{ name }}" for n in range(labels)]
    fields += [f"n{n}: issue(number: $n{n}) {{ {other} }}" for n in range(issues)]
    if with_issue:
        variables.append("$number: Int!, $after: String")
        fields.append("issue(number: $number) { ...Snapshot }")
    return _of_repository("query LookUp", ", ".join(variables), " ".join(fields))


def numbered_snapshots(count: int) -> str:
    """A query for the issues that the variables `$n0`, `$n1` and so on name. It has to go through `with_snapshot`."""
    variables = ", ".join(f"$n{n}: Int!" for n in range(count))
    fields = " ".join(f"n{n}: issue(number: $n{n}) {{ ...Snapshot }}" for n in range(count))
    return _of_repository("query Snapshots", f"$after: String, {variables}", fields)


def assignments(count: int) -> str:
    """A query for the latest assignments of the people whom the variables `$p0`, `$p1` and so on name."""
    variables = ", ".join(f"$p{n}: String!" for n in range(count))
    latest = "first: 20, orderBy: {field: UPDATED_AT, direction: DESC}"
    fields = " ".join(f"p{n}: issues({latest}, filterBy: {{assignee: $p{n}}}) {{ ...Assigned }}" for n in range(count))
    return f"""{_of_repository("query Assignments", variables, fields)}
fragment Assigned on IssueConnection {{ nodes {{ timelineItems(last: 10, itemTypes: [ASSIGNED_EVENT]) {{
  nodes {{ __typename ... on AssignedEvent {{ createdAt assignee {{ ...Who }} }} }}
}} }} }}
{WHO}"""


def counts_since(count: int) -> str:
    """A query for how many issues have changed since each of the variables `$since0`, `$since1` and so on."""
    variables = ", ".join(f"$since{n}: DateTime!" for n in range(count))
    fields = (f"since{n}: issues(first: 1, filterBy: {{since: $since{n}}}) {{ totalCount }}" for n in range(count))
    return _of_repository("query Counts", variables, " ".join(fields))


def _of_repository(operation: str, variables: str, fields: str) -> str:
    """A document that reads these fields of the repository that `$owner` and `$name` name."""
    repository = f"repository(owner: $owner, name: $name) {{ {fields} }}"
    return f"{operation}($owner: String!, $name: String!, {variables}) {{ {repository} }}"


def _listing(operation: str, variables: str, arguments: str, fields: str) -> str:
    """A document for `Repository.issue_pages`, which reads these fields of the issues that the arguments select."""
    issues = f"issues(first: 100, after: $after, {arguments}) {{ {PAGE} nodes {{ {fields} }} }}"
    document = _of_repository(operation, f"$after: String, {variables}", issues)
    return f"{document} {LISTED}" if "...Listed" in fields else document


VIEWER = "query Viewer { viewer { login } }"
REPOSITORY = _of_repository("query Repository", "", "id nameWithOwner isArchived hasIssuesEnabled viewerPermission")
ONE_SNAPSHOT = _of_repository(
    "query OneSnapshot", "$number: Int!, $after: String", "issue(number: $number) { ...Snapshot }"
)
ORIGINAL = _of_repository(
    "query Original",
    "$number: Int!",
    "issue(number: $number) { closed duplicateOf { number repository { nameWithOwner } } }",
)
PARENT = _of_repository("query Planning", "$number: Int!", "issue(number: $number) { parent { number } }")
PARENT_AND_STATUS = PARENT.replace("parent {", "status { name } parent {")
FOLDER = _of_repository(
    "query Folder",
    "$folder: String!",
    """object(expression: $folder) {
      __typename ... on Tree { entries { name object { __typename ... on Blob { text isTruncated } } } }
    }""",
)
OPEN_ISSUES = _listing(
    "query OpenIssues",
    "$since: DateTime!",
    "states: [OPEN], filterBy: {since: $since}, orderBy: {field: CREATED_AT, direction: DESC}",
    "...Listed",
)
WITH_LABEL = _listing(
    "query WithLabel",
    "$label: String!, $since: DateTime!, $states: [IssueState!]",
    "states: $states, filterBy: {labels: [$label], since: $since}",
    "...Listed closedAt lastComment: comments(last: 1) { nodes { createdAt } }",
)
OPENED_BY = _listing(
    "query OpenedBy",
    "$author: String!",
    "filterBy: {createdBy: $author}, orderBy: {field: UPDATED_AT, direction: DESC}",
    "number title body closed",
)

# The candidates for related issues: those newly opened, those newly changed, and a search's results, in one request.
CANDIDATES = """
query($owner: String!, $name: String!, $size: Int!, $after: String, $since: DateTime,
      $withChanged: Boolean!, $withSearch: Boolean!, $search: String!) {
  repository(owner: $owner, name: $name) {
    opened: issues(first: $size, after: $after, filterBy: {since: $since},
                   orderBy: {field: CREATED_AT, direction: DESC}) {
      pageInfo { hasNextPage endCursor }
      nodes { ...Candidate }
    }
    changed: issues(first: 30, filterBy: {since: $since},
                    orderBy: {field: UPDATED_AT, direction: DESC}) @include(if: $withChanged) {
      nodes { ...Candidate }
    }
  }
  search(query: $search, type: ISSUE, first: 20) @include(if: $withSearch) { nodes { ...Candidate } }
}
fragment Candidate on Issue {
  number title body state stateReason isPinned authorAssociation labels(first: 20) { nodes { name } }
  duplicateOf { number repository { nameWithOwner } }
}
"""
