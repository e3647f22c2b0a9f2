"""The names under which JSON keys and CSV columns give an issue's fields."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

# Where a record has several names for one field, the first in this table counts.
_OTHER_NAMES = {
    "number": ("iid",),
    "id": ("issue key", "issue", "no", "#"),  # this may be the number, or something else
    "title": ("summary",),
    "body": ("description", "body text", "text", "content", "details", "message", "body html"),
    "labels": ("label", "label names", "tags"),
    "created_at": ("created", "created date"),
    "author": ("user", "author login", "user login"),
    "assignees": ("assignee",),
    "issue_type": ("type",),
    "state": ("status",),
    "closed": ("is closed",),
    "locked": ("is locked",),
    "pull_request": ("is pull request", "is pr"),
    "html_url": ("url",),
    "repository": ("repo",),
}
_UNDER_ONE_NAME = """
    author_association state_reason closed_at comments duplicate_of cited opening_title opening_labels
    bot_labels automated_labels removed_labels is_pinned"""


@lru_cache(maxsize=1000)
def _plain(name: str) -> str:
    """Make one name of `createdAt`, `created_at` and `Created At`."""
    return re.sub(r"""[\s_."'\ufeff-]""", "", name[:60].lower())


_FIELDS = {
    _plain(prefix + name): (field, 2 * rank + bool(prefix))
    for field in (*_OTHER_NAMES, *_UNDER_ONE_NAME.split())
    for rank, name in enumerate((field, *_OTHER_NAMES.get(field, ())))
    for prefix in ("", "issue")
}


def field_named(name: str) -> str | None:
    return _FIELDS.get(_plain(name), (None, 0))[0]


def with_usual_keys(record: Mapping[str, Any]) -> dict[str, Any]:
    """The record with each field under its usual name. A key that names no field stays as it is."""

    def preference(name: str) -> tuple[bool, int]:
        return record[name] not in (None, ""), -_FIELDS.get(_plain(name), ("", 0))[1]

    fields = {field_named(name) or name: record[name] for name in sorted(record, key=preference)}
    # A summary stands for a missing title. Beside a title, it stands for a missing body.
    summary = next((value for name, value in record.items() if _plain(name) == "summary"), None)
    return {"body": summary} | fields if summary and summary != fields["title"] else fields
