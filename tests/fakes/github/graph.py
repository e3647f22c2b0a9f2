"""The GraphQL endpoint: real execution of the product's documents, with GitHub's points."""

from datetime import datetime
from functools import cache
from pathlib import Path

from graphql import GraphQLError, build_schema, execute_sync, parse, validate

from tests.fakes.github import search, shapes
from tests.fakes.github.clock import stamp
from tests.fakes.github.faults import Rejected
from tests.fakes.github.state import is_bot

SCHEMA = build_schema(Path(__file__).with_name("schema.graphql").read_text())
HEAVIEST_QUERY = 1000  # a query times out when the weights of the issues whose bodies it reads add up to more
_TIME_LIMIT = 10  # seconds, after which GitHub gives up on a query
_ORGANISATION = "pytorch"
_ITEM_TYPES = {"commented": "ISSUE_COMMENT", "renamed": "RENAMED_TITLE_EVENT"}


@cache
def _document(text):
    document = parse(text)
    return document, validate(SCHEMA, document)


def _error(kind, message):
    return GraphQLError(message, extensions={"type": kind})


def _actor(login):
    if login is None:
        return None
    kind = "Bot" if is_bot(login) else "Organization" if login == _ORGANISATION else "User"
    return {"__typename": kind, "login": login.removesuffix("[bot]")}


def _item_type(item):
    return _ITEM_TYPES.get(item.event, f"{item.event.upper()}_EVENT")


def _issue_type(name):
    return name and {"id": f"IT_{name}", "name": name, "isEnabled": True}


def _label(found):
    """GraphQL does not say whether a label is archived."""
    return found and {"id": f"LA_{found.id}", "name": found.name, "description": found.description}


def _tree(repository, commit, folder):
    files, prefix = (
        repository.files if commit == "HEAD" else repository.commits.get(commit, {}),
        folder and f"{folder}/",
    )

    def entry(path, content):
        name, _, below = path.removeprefix(prefix).partition("/")
        blob = {"__typename": "Blob", "text": content if isinstance(content, str) else None, "isTruncated": False}
        return {"name": name, "object": {"__typename": "Tree"} if below else blob}

    entries = [entry(*file) for file in files.items() if file[0].startswith(prefix)]
    return {"__typename": "Tree", "entries": entries} if entries else None


class Execution:
    def __init__(self, world, token):
        self._world, self._token = world, token
        self._connections = self._weight = 0

    @property
    def points(self):
        return max(round(self._connections / 100), 1)

    def answer(self, body):
        document, errors = _document(body["query"])
        unknown = [field for field in self._world.unknown_fields if field in body["query"]]
        errors = errors or [GraphQLError(f"Field '{field}' doesn't exist on type 'Issue'") for field in unknown]
        if errors:
            return {"errors": [error.formatted for error in errors]}
        root = {
            "viewer": {"login": self._token.login},
            "repository": lambda _, owner, name: self._repository(self._find(f"{owner}/{name}")),
            "search": self._search,
            "node": lambda _, id: self._node(id),
            "nodes": lambda _, ids: [self._node(node_id) for node_id in ids],
            "transferIssue": self._transfer,
        }
        result = execute_sync(SCHEMA, document, root, variable_values=body.get("variables"))
        if self._weight > HEAVIEST_QUERY:
            self._world.pass_time(_TIME_LIMIT)
            raise Rejected(502, "Something went wrong while executing your query. This may be the result of a timeout.")
        errors = [{"message": error.message, "path": error.path, **error.extensions} for error in result.errors or ()]
        return {"data": result.data} | ({"errors": errors} if errors else {})

    def _find(self, name):
        if name.casefold() not in self._world.repositories:
            raise _error("NOT_FOUND", f"Could not resolve to a Repository with the name '{name}'.")
        return self._world.repositories[name.casefold()]

    def _node(self, node_id):
        issue = self._world.nodes.get(node_id)
        if issue is None or not issue.is_here:
            return _error("NOT_FOUND", f"Could not resolve to a node with the global id of '{node_id}'.")
        return self._issue(issue)

    def _search(self, _, query, type, **page):
        found = search.find(self._world, query)
        return self._page(found[:1000], self._issue, **page) | {"issueCount": len(found)}

    def _transfer(self, _, input):
        issue, target = self._world.nodes[input["issueId"]], self._world.nodes[input["repositoryId"]]
        if not issue.is_here:
            raise self._node(issue.node_id)
        if not (self._token.may_write(issue.repository) and self._token.may_write(target)):
            raise _error("FORBIDDEN", "Resource not accessible by integration")
        owners = {repository.name.split("/")[0] for repository in (issue.repository, target)}
        if target.archived or target is issue.repository or len(owners) > 1:
            raise _error("UNPROCESSABLE", "The issue cannot be transferred to that repository.")
        return {"issue": self._issue(issue.transfer(target, by=self._token.login))}

    def _connection(self, items, shape, first=None, last=None):
        size = first or last

        def nodes(_):
            if size is None or not 1 <= size <= 100:
                raise _error("EXCESSIVE_PAGINATION", "A connection needs `first` or `last`, from 1 to 100.")
            self._connections += 1
            return [shape(item) for item in (items[:first] if first else items[-last:])]

        page_info = {"hasNextPage": len(items) > (first or 1e9), "hasPreviousPage": len(items) > (last or 1e9)}
        return {"nodes": nodes, "totalCount": len(items), "pageInfo": page_info}

    def _page(self, items, shape, first=None, after=None):
        start = int(after or 0)
        page = self._connection(items[start:], shape, first)
        page["pageInfo"]["endCursor"] = str(start + (first or 0))
        return page | {"totalCount": len(items)}

    def _numbered(self, repository, number):
        issue = repository.issues.get(number)
        if issue is None or not issue.is_here or issue.is_pull_request:
            return _error("NOT_FOUND", f"Could not resolve to an Issue with the number of {number}.")
        return self._issue(issue)

    def _repository(self, repository):
        def labels(_, query="", **page):
            found = [label for name, label in repository.labels.items() if query.casefold() in name]
            return self._page(found, _label, **page)

        def assignable(_, query="", **page):
            logins = filter(repository.can_be_assigned, repository.roles)
            return self._page([login for login in logins if query.casefold() in login.casefold()], _actor, **page)

        def issue_types(_, **page):
            return None if repository.issue_types is None else self._page(repository.issue_types, _issue_type, **page)

        role = None if self._token.login.endswith("[bot]") else repository.roles.get(self._token.login, "read").upper()
        return {
            "id": repository.node_id,
            "nameWithOwner": repository.name,
            "isArchived": repository.archived,
            "hasIssuesEnabled": True,
            "viewerPermission": role,
            "issues": lambda _, **arguments: self._issues(repository, **arguments),
            "issue": lambda _, number: self._numbered(repository, number),
            "label": lambda _, name: _label(repository.labels.get(name.casefold())),
            "labels": labels,
            "object": lambda _, expression: _tree(repository, *expression.split(":", 1)),
            "assignableUsers": assignable,
            "issueTypes": issue_types,
        }

    def _issues(self, repository, first, after=None, states=("OPEN", "CLOSED"), orderBy=None, filterBy=None):
        order, filters = orderBy or {"field": "CREATED_AT", "direction": "ASC"}, filterBy or {}
        since = filters.get("since") and datetime.fromisoformat(filters["since"])
        labels = set(map(str.casefold, filters.get("labels") or ()))
        field, sign = order["field"].lower(), 1 if order["direction"] == "ASC" else -1
        keyed = sorted(
            (sign * int(getattr(issue, field).timestamp()), sign * issue.number, issue)
            for issue in repository.issues.values()
            if issue.is_here and not issue.is_pull_request and issue.state.upper() in states
            if not since or issue.updated_at >= since
            if not labels or labels.intersection(map(str.casefold, issue.labels))
            if filters.get("assignee") in (None, *issue.assignees)
            if filters.get("createdBy") in (None, issue.author)
        )
        if after and ":" not in after:
            raise _error("INVALID_CURSOR_ARGUMENTS", f"`{after}` does not appear to be a valid cursor.")
        cursor = after and tuple(map(int, after.split(":")))
        rest = [row for row in keyed if not cursor or row[:2] > cursor]
        page = self._connection(rest, lambda row: self._issue(row[2]), first)
        page["pageInfo"]["endCursor"] = "{}:{}".format(*rest[:first][-1]) if rest else None
        return page | {"totalCount": len(keyed)}

    def _issue(self, issue):
        if not issue.repository.is_public:
            return _error("FORBIDDEN", "Resource not accessible by integration")

        def item(found):
            return {
                "__typename": _item_type(found).title().replace("_", ""),
                "createdAt": stamp(found.at),
                "actor": _actor(found.actor),
                "author": _actor(found.actor),
                "authorAssociation": issue.repository.association(found.actor),
                "label": {"name": found.label},
                "body": found.body,
                "fullDatabaseId": str(found.id),
                "lastEditedAt": stamp(found.edited_at),
                "editor": _actor(found.editor),
                "url": f"{shapes.web_url(issue)}#issuecomment-{found.id}",
                "previousTitle": found.before,
                "currentTitle": found.after,
                "assignee": _actor(found.person),
                "deletedCommentAuthor": _actor(found.person),
                "issueType": _issue_type(found.after or found.before),
                "prevIssueType": _issue_type(found.before),
                "stateReason": found.reason and found.reason.upper(),
                "closer": {"__typename": "PullRequest"} if issue.is_fixed_by_a_merge else None,
                "duplicate": lambda _: self._issue(found.duplicate),
                "canonical": lambda _: self._issue(found.original),
                "duplicateOf": lambda _: found.original and self._issue(found.original),
            }

        def revision(found):
            return {"editedAt": stamp(found.at), "editor": _actor(found.editor), "diff": found.body}

        def timeline(_, itemTypes, last=None, **page):
            items = [found for found in issue.timeline if _item_type(found) in itemTypes]
            return self._connection(items, item, last=last) if last else self._page(items, item, **page)

        def body(_):
            self._weight += issue.weight
            return issue.body or ""

        return {
            "__typename": "Issue",
            "id": issue.node_id,
            "number": issue.number,
            "fullDatabaseId": str(issue.id),
            "milestone": issue.milestone and {"number": issue.milestone},
            "parent": issue.parent and {"number": issue.parent},
            "status": issue.status and {"name": issue.status},
            "isPinned": issue.pinned,
            "closedByPullRequestsReferences": None
            if issue.linked_pull_requests is None
            else {"totalCount": issue.linked_pull_requests},
            "title": issue.title,
            "body": body,
            "url": shapes.web_url(issue),
            "state": issue.state.upper(),
            "stateReason": issue.state_reason and issue.state_reason.upper(),
            "closed": issue.state == "closed",
            "locked": issue.locked,
            "author": _actor(issue.author),
            "authorAssociation": issue.repository.association(issue.author),
            "createdAt": stamp(issue.created_at),
            "updatedAt": stamp(issue.updated_at),
            "closedAt": stamp(issue.closed_at),
            "lastEditedAt": stamp(issue.revisions[-1].at) if issue.revisions else None,
            "repository": lambda _: self._repository(issue.repository),
            "labels": lambda _, **size: self._connection(issue.labels, lambda name: {"name": name}, **size),
            "comments": lambda _, **size: self._connection(issue.comments, item, **size),
            "userContentEdits": lambda _, **size: self._connection(issue.revisions[::-1], revision, **size),
            "timelineItems": timeline,
            "assignees": lambda _, **size: self._connection(issue.assignees, _actor, **size),
            "issueType": _issue_type(issue.issue_type),
            "duplicateOf": lambda _: issue.duplicate_of and self._issue(issue.duplicate_of),
        }
