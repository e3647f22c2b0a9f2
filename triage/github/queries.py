"""Every GraphQL document that the product sends. A page of 100 issues costs one point for each list in an issue."""

_WHO = "fragment Who on Actor { __typename login }"
_LISTED = """fragment Listed on Issue {
  id number state locked createdAt updatedAt comments { totalCount } labels(first: 100) { nodes { name } }
}"""
_LABELLING = """
    ... on LabeledEvent { createdAt actor { ...Who } label { name } }
    ... on UnlabeledEvent { createdAt actor { ...Who } label { name } }
"""
_PAGE = "pageInfo { hasNextPage endCursor }"

VIEWER = "query Viewer { viewer { login } }"

OPEN_ISSUES = f"""query OpenIssues($owner: String!, $name: String!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    issues(first: 100, after: $after, states: [OPEN], orderBy: {{field: CREATED_AT, direction: DESC}}) {{
      {_PAGE} nodes {{ ...Listed }}
    }}
  }}
}}
{_LISTED}"""

THREADS = f"""query Threads($ids: [ID!]!) {{
  nodes(ids: $ids) {{ ... on Issue {{
    ...Listed title body url stateReason authorAssociation author {{ ...Who }} repository {{ nameWithOwner }}
    userContentEdits(first: 100) {{ nodes {{ editedAt editor {{ ...Who }} }} }}
    timelineItems(first: 100, itemTypes: [
      ISSUE_COMMENT, LABELED_EVENT, UNLABELED_EVENT, CLOSED_EVENT, REOPENED_EVENT, TRANSFERRED_EVENT
    ]) {{ {_PAGE} nodes {{
      __typename {_LABELLING}
      ... on IssueComment {{ createdAt author {{ ...Who }} authorAssociation body fullDatabaseId }}
      ... on ClosedEvent {{ createdAt actor {{ ...Who }} }}
      ... on ReopenedEvent {{ createdAt actor {{ ...Who }} }}
      ... on TransferredEvent {{ createdAt actor {{ ...Who }} }}
    }} }}
  }} }}
}}
{_LISTED} {_WHO}"""

EDITS = f"""query Edits($ids: [ID!]!, $withText: Boolean!) {{
  nodes(ids: $ids) {{ ... on Issue {{
    userContentEdits(first: 100) {{ nodes {{ editedAt editor {{ ...Who }} diff @include(if: $withText) }} }}
  }} }}
}}
{_WHO}"""

RECENTLY_MARKED = f"""query RecentlyMarked(
  $owner: String!, $name: String!, $after: String, $label: String!, $since: DateTime!
) {{
  repository(owner: $owner, name: $name) {{
    issues(first: 100, after: $after, filterBy: {{labels: [$label], since: $since}}) {{
      {_PAGE} nodes {{ updatedAt closedAt lastEditedAt comments(last: 1) {{ nodes {{ createdAt }} }} }}
    }}
  }}
}}"""

CHANGED_ISSUES = f"""query ChangedIssues($owner: String!, $name: String!, $after: String, $since: DateTime) {{
  repository(owner: $owner, name: $name) {{
    issues(first: 50, after: $after, filterBy: {{since: $since}}, orderBy: {{field: UPDATED_AT, direction: ASC}}) {{
      totalCount {_PAGE} nodes {{
        ...Listed title body
        timelineItems(last: 100, itemTypes: [LABELED_EVENT, UNLABELED_EVENT]) {{ nodes {{ __typename {_LABELLING} }} }}
      }}
    }}
  }}
}}
{_LISTED} {_WHO}"""

REPOSITORY = """query Repository($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) { id nameWithOwner isArchived hasIssuesEnabled viewerPermission }
}"""

TRANSFER = """mutation Transfer($issue: ID!, $target: ID!) {
  transferIssue(input: {issueId: $issue, repositoryId: $target}) { issue { url } }
}"""
