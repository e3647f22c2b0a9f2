"""The REST endpoints, named by their paths in GitHub's specification."""

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlencode

from tests.fakes.github import shapes
from tests.fakes.github.faults import Rejected
from tests.fakes.github.issue import LONGEST_TEXT

_REPOSITORY = "/repos/{owner}/{repo}"
_ISSUE = _REPOSITORY + "/issues/{issue_number}"
ROUTES = []


@dataclass
class Call:
    world: object
    base_url: str
    token: object
    request: object
    headers: dict
    parts: dict = None
    status: int = None

    @property
    def repository(self):
        name = f"{self.parts['owner']}/{self.parts['repo']}".casefold()
        found = self.world.repositories.get(name)
        if found is None:
            raise Rejected(404, "Not Found")
        if found.name.casefold() != name:
            raise self._redirect(self.request.path.replace(name, found.name))
        if self.request.is_write and not self.token.may_write(found):
            raise Rejected(403, "Resource not accessible by integration")
        if self.request.is_write and found.archived:
            raise Rejected(403, "Repository was archived so is read-only.")
        return found

    @property
    def issue(self):
        found = self.repository.issues.get(int(self.parts["issue_number"]))
        if found is None:
            raise Rejected(404, "Not Found")
        if found.deleted:
            raise Rejected(410, "This issue was deleted")
        if moved := found.moved_to:
            rest = self.request.path.partition(f"/issues/{found.number}")[2]
            raise self._redirect(f"/repos/{moved.repository.name}/issues/{moved.number}{rest}")
        return found

    def page(self, items, shape):
        size, page = min(int(self.request.query.get("per_page", 30)), 100), int(self.request.query.get("page", 1))
        if page * size < len(items):
            query = urlencode(self.request.query | {"page": page + 1})
            self.headers["link"] = f'<{self.base_url}{self.request.path}?{query}>; rel="next"'
        return [shape(item) for item in items[(page - 1) * size : page * size]]

    def _redirect(self, path):
        status = 307 if self.request.method == "POST" else 301
        return Rejected(status, "Moved Permanently", {"location": self.base_url + path})


def _route(method, template, status=200):
    def register(handler):
        pattern = re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", template.replace("{path}", "(?P<path>.*)")))
        ROUTES.append((method, template, pattern, status, handler))
        return handler

    return register


def find_route(request):
    for method, template, pattern, status, handler in ROUTES:
        if method == request.method and (found := pattern.fullmatch(request.path)):
            return template, {key: unquote(value) for key, value in found.groupdict().items()}, status, handler
    raise Rejected(404, "Not Found")


def answer(call):
    _, call.parts, call.status, handler = find_route(call.request)
    content = handler(call)
    return call.status, content


@_route("GET", _REPOSITORY + "/labels")
def _list_labels(call):
    return call.page(list(call.repository.labels.values()), shapes.label)


@_route("GET", _REPOSITORY + "/assignees")
def _list_assignees(call):
    return call.page(list(filter(call.repository.can_be_assigned, call.repository.roles)), shapes.user)


@_route("GET", _REPOSITORY + "/assignees/{assignee}", 204)
def _check_assignee(call):
    assignable = filter(call.repository.can_be_assigned, call.repository.roles)
    if call.parts["assignee"].casefold() not in map(str.casefold, assignable):
        raise Rejected(404, "Not Found")


@_route("GET", _REPOSITORY + "/issue-types")
def _list_issue_types(call):
    if call.repository.issue_types is None:
        raise Rejected(404, "Not Found")
    return [
        shapes.issue_type(name) | {"is_enabled": name not in call.repository.disabled_types}
        for name in call.repository.issue_types
    ]


@_route("POST", _REPOSITORY + "/labels", 201)
def _create_label(call):
    repository, fields = call.repository, call.request.body
    name, description = fields.get("name", ""), fields.get("description") or ""
    if not 0 < len(name) <= 50 or name.casefold() in repository.labels or len(description) > 100:
        raise Rejected(422, "Validation Failed")
    return shapes.label(repository.add_label(name, description))


@_route("GET", _REPOSITORY + "/releases")
def _list_releases(call):
    return call.page(list(enumerate(call.repository.releases)), lambda pair: shapes.release(call.repository, *pair))


@_route("GET", _REPOSITORY + "/collaborators/{username}/permission")
def _permission(call):
    login = call.parts["username"]
    if login == "ghost":
        raise Rejected(404, "ghost is not a user")
    return shapes.permission(login, call.repository.roles.get(login, "read"))


def _comment(call):
    for issue in call.repository.issues.values():
        for comment in issue.comments:
            if issue.is_here and comment.id == int(call.parts["comment_id"]):
                return issue, comment
    raise Rejected(404, "Not Found")


@_route("DELETE", _REPOSITORY + "/issues/comments/{comment_id}", 204)
def _delete_comment(call):
    issue, comment = _comment(call)
    issue.delete_comment(comment, by=call.token.login)


@_route("PATCH", _REPOSITORY + "/issues/comments/{comment_id}")
def _update_comment(call):
    issue, comment = _comment(call)
    issue.edit_comment(comment, call.request.body["body"], by=call.token.login)
    return shapes.comment(issue, comment)


@_route("GET", _REPOSITORY + "/issues/comments/{comment_id}/reactions")
def _list_reactions(call):
    _, comment = _comment(call)
    found = [each for each in comment.reactions if call.request.query.get("content") in (None, each[1])]
    return call.page(found, lambda each: shapes.reaction(comment, *each))


@_route("POST", _REPOSITORY + "/issues/comments/{comment_id}/reactions", 201)
def _create_reaction(call):
    (_, comment), reaction = _comment(call), (call.token.login, call.request.body["content"])
    if reaction in comment.reactions:
        call.status = 200
    else:
        comment.reactions.append(reaction)
    return shapes.reaction(comment, *reaction)


@_route("POST", _REPOSITORY + "/issues", 201)
def _create_issue(call):
    fields = call.request.body
    if len(fields["body"]) > LONGEST_TEXT:
        raise Rejected(422, "Validation Failed")
    return shapes.issue(call.repository.open_issue(fields["title"], fields["body"], author=call.token.login))


@_route("GET", _ISSUE)
def _get_issue(call):
    return shapes.issue(call.issue)


@_route("PATCH", _ISSUE)
def _update_issue(call):
    issue, fields, login = call.issue, call.request.body, call.token.login
    allowed = {"body", "state", "state_reason", "duplicate_issue_id", "type"}
    assert fields.keys() <= allowed, "nothing else of an issue may ever be replaced"
    if "type" in fields:
        issue.set_type(fields["type"], by=login)
    if "body" in fields:
        issue.edit(fields["body"], by=login)
    if fields.get("state_reason") == "duplicate":
        if not (original := call.world.nodes.get(f"I_{fields.get('duplicate_issue_id')}")):
            raise Rejected(422, "Validation Failed")
        issue.close_as_duplicate(original, by=login)
    elif fields.get("state") == "closed":
        issue.close(by=login, reason=fields.get("state_reason", "completed"))
    elif fields.get("state") == "open":
        issue.reopen(by=login)
    return shapes.issue(issue)


@_route("POST", _ISSUE + "/comments", 201)
def _create_comment(call):
    return shapes.comment(call.issue, call.issue.comment(call.request.body["body"], by=call.token.login))


@_route("POST", _ISSUE + "/labels")
def _add_labels(call):
    issue, labels = call.issue, call.request.body["labels"]
    suggested = [label for label in labels if isinstance(label, dict)]
    assert call.repository.takes_suggestions or not suggested, "what GitHub would do with these is not documented"
    assert all(label["suggest"] for label in suggested), "a label with a confidence may be held back"
    issue.label(*(label for label in labels if label not in suggested), by=call.token.login)
    for label in suggested:
        issue.suggest(label["name"], label["rationale"], label["confidence"])
    return shapes.labels_of(issue)


@_route("GET", _ISSUE + "/suggestions")
def _list_suggestions(call):
    if not call.repository.takes_suggestions:
        raise Rejected(404, "Not Found")
    state = call.request.query.get("state", "pending")
    found = [each for each in call.issue.suggestions if state in ("all", each.state)]
    return call.page(found, lambda each: shapes.suggestion(call.issue, each))


@_route("DELETE", _ISSUE + "/labels/{name}")
def _remove_label(call):
    call.issue.unlabel(call.parts["name"], by=call.token.login)
    return shapes.labels_of(call.issue)


@_route("POST", _ISSUE + "/assignees", 201)
def _add_assignees(call):
    call.issue.assign(*call.request.body["assignees"], by=call.token.login)
    return shapes.issue(call.issue)


@_route("DELETE", _ISSUE + "/assignees")
def _remove_assignees(call):
    call.issue.unassign(*call.request.body["assignees"], by=call.token.login)
    return shapes.issue(call.issue)
