"""The digest's GraphQL documents. The listing leaves out bodies, which are read only for issues that need a reason."""

from triage.github.queries import LISTED, PAGE, PLANNED, WHO, timeline

ISSUES = f"""query DigestIssues(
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

BODIES = "query DigestBodies($ids: [ID!]!) { nodes(ids: $ids) { ... on Issue { number body } } }"


def next_timeline_pages(count: int) -> str:
    """A query that goes on with several long timelines at once: `issueN` is issue `$numberN`, from `$afterN`."""
    variables = ", ".join(f"$number{n}: Int!, $after{n}: String" for n in range(count))
    pages = (timeline(paging=f"first: 100, after: $after{n}") for n in range(count))
    issues = " ".join(f"issue{n}: issue(number: $number{n}) {{ {page} }}" for n, page in enumerate(pages))
    return f"""query DigestTimelines($owner: String!, $name: String!, {variables}) {{
  repository(owner: $owner, name: $name) {{ {issues} }}
}}
{WHO}"""
