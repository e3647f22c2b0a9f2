"""Reacts to a command that cannot be carried out, since its author does not read the run's warnings.

A reaction leaves the issue and its timeline as they are, so it needs no last look and is not in the run record.
"""

from triage.github.repository import Repository
from triage.github.snapshot import login_of

_REACTION = "confused"


def has_reacted(repository: Repository, comment_id: int) -> bool:
    reactions = repository.client.pages(_path(repository, comment_id), content=_REACTION)
    return any(login_of(each["user"]) == repository.viewer for each in reactions)


def react(repository: Repository, comment_id: int) -> None:
    repository.client.budget.make_room(1)
    repository.client.write("POST", _path(repository, comment_id), {"content": _REACTION})


def _path(repository: Repository, comment_id: int) -> str:
    return f"{repository.path}/issues/comments/{comment_id}/reactions"
