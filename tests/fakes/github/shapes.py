"""REST's JSON for the fake's state, with every field that GitHub's specification requires."""

from urllib.parse import quote

from tests.fakes.github.clock import stamp
from tests.fakes.github.state import is_bot

API, WEB = "https://api.github.invalid", "https://github.invalid"
_USER_LINKS = ("avatar", "events", "followers", "following", "gists", "html", "organizations", "received_events")
_MORE_USER_LINKS = ("repos", "starred", "subscriptions")


def user(login):
    if login is None:
        return None
    url = f"{API}/users/{quote(login)}"
    return {f"{name}_url": f"{url}/{name}" for name in (*_USER_LINKS, *_MORE_USER_LINKS)} | {
        "login": login,
        "id": sum(login.encode()),
        "node_id": f"U_{login}",
        "url": url,
        "gravatar_id": "",
        "site_admin": False,
        "type": "Bot" if is_bot(login) else "User",
    }


def label(found):
    return {
        "id": found.id,
        "node_id": f"LA_{found.id}",
        "url": f"{API}/labels/{found.id}",
        "name": found.name,
        "description": found.description,
        "color": "ededed",
        "default": False,
        "archived_at": "2026-01-01T00:00:00Z" if found.archived else None,
        "archived_by": user("maintainer" if found.archived else None),
    }


def suggestion(issue, found):
    return {
        "id": found.id,
        "issue_id": issue.id,
        "action": "add_label",
        "state": found.state,
        "target_id": issue.repository.labels[found.label.casefold()].id,
        "target_value": None,
        "rationale": found.rationale,
        "confidence": found.confidence.upper(),
        **dict.fromkeys(("actor_id", "issue_event_id", "resolved_by")),
        **dict.fromkeys(("created_at", "updated_at"), "2026-01-01T00:00:00Z"),
    }


def labels_of(found):
    return [label(found.repository.labels[name.casefold()]) for name in found.labels]


def issue_url(found):
    return f"{API}/repos/{found.repository.name}/issues/{found.number}"


def web_url(found):
    return f"{WEB}/{found.repository.name}/{'pull' if found.is_pull_request else 'issues'}/{found.number}"


def issue(found):
    url = issue_url(found)
    pull = dict.fromkeys(("url", "html_url", "diff_url", "patch_url"), web_url(found))
    return ({"pull_request": pull} if found.is_pull_request else {}) | {
        "id": found.id,
        "node_id": found.node_id,
        "number": found.number,
        "title": found.title,
        "body": found.body,
        "user": user(found.author),
        "author_association": found.repository.association(found.author),
        "labels": labels_of(found),
        "state": found.state,
        "state_reason": found.state_reason,
        "locked": found.locked,
        "assignee": user(found.assignees[0]) if found.assignees else None,
        "assignees": [user(login) for login in found.assignees],
        "type": issue_type(found.issue_type),
        "milestone": None,
        "comments": len(found.comments),
        "created_at": stamp(found.created_at),
        "updated_at": stamp(found.updated_at),
        "closed_at": stamp(found.closed_at),
        "url": url,
        "html_url": web_url(found),
        "repository_url": f"{API}/repos/{found.repository.name}",
        **{f"{name}_url": f"{url}/{name}" for name in ("comments", "events", "labels")},
    }


def comment(found, item):
    return {
        "id": item.id,
        "node_id": f"IC_{item.id}",
        "url": f"{API}/repos/{found.repository.name}/issues/comments/{item.id}",
        "html_url": f"{web_url(found)}#issuecomment-{item.id}",
        "issue_url": issue_url(found),
        "body": item.body,
        "user": user(item.actor or "ghost"),
        "author_association": found.repository.association(item.actor),
        "created_at": stamp(item.at),
        "updated_at": stamp(item.edited_at or item.at),
    }


def reaction(item, login, content):
    number = item.id * 100 + item.reactions.index((login, content))
    made = stamp(item.at)
    return {"id": number, "node_id": f"REA_{number}", "user": user(login), "content": content, "created_at": made}


def issue_type(name):
    return name and {
        "id": sum(name.encode()),
        "node_id": f"IT_{name}",
        "name": name,
        "description": None,
        "is_enabled": True,
    }


def permission(login, role):
    """A custom role is written as its name, a slash and the role that it builds on."""
    name, _, base = role.partition("/")
    ladder = ["read", "triage", "write", "maintain", "admin"]
    rank = ladder.index(base or name)
    rights = {right: rank >= place for place, right in enumerate(["pull", "triage", "push", "maintain", "admin"])}
    legacy = {"triage": "read", "maintain": "write"}.get(ladder[rank], ladder[rank])
    return {"permission": legacy, "role_name": name, "user": user(login) | {"role_name": name, "permissions": rights}}


def release(repository, position, tag):
    url = f"{API}/repos/{repository.name}/releases/{position}"
    return dict.fromkeys(("url", "html_url", "assets_url", "upload_url", "tarball_url", "zipball_url"), url) | {
        "id": position,
        "node_id": f"RE_{position}",
        "tag_name": tag,
        "name": tag,
        "target_commitish": "main",
        "draft": False,
        "prerelease": "rc" in tag,
        "author": user("maintainer"),
        "assets": [],
        "created_at": "2026-01-01T00:00:00Z",
        "published_at": "2026-01-01T00:00:00Z",
    }
