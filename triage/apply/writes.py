"""Each change to GitHub, as one request."""

from urllib.parse import quote

from triage.config.labels import Label
from triage.github import queries
from triage.github.errors import Denied
from triage.github.repository import Repository, describe_repository

_LONGEST_DESCRIPTION = 100
_LABEL_COLOUR = "ededed"


def comment(repository: Repository, number: int, text: str) -> None:
    repository.client.write("POST", f"{repository.path}/issues/{number}/comments", {"body": text})


def delete_comment(repository: Repository, comment_id: int) -> None:
    repository.client.write("DELETE", f"{repository.path}/issues/comments/{comment_id}")


def set_body(repository: Repository, number: int, body: str) -> None:
    repository.client.write("PATCH", f"{repository.path}/issues/{number}", {"body": body})


def add_labels(repository: Repository, number: int, names: tuple[str, ...]) -> None:
    repository.client.write("POST", f"{repository.path}/issues/{number}/labels", {"labels": names})


def remove_label(repository: Repository, number: int, name: str) -> None:
    repository.client.write("DELETE", f"{repository.path}/issues/{number}/labels/{quote(name, safe='')}")


def close(repository: Repository, number: int) -> None:
    change = {"state": "closed", "state_reason": "not_planned"}
    repository.client.write("PATCH", f"{repository.path}/issues/{number}", change)


def reopen(repository: Repository, number: int) -> None:
    repository.client.write("PATCH", f"{repository.path}/issues/{number}", {"state": "open"})


def transfer(repository: Repository, node_id: str, target: str) -> None:
    client = repository.transfer_client
    try:
        client.mutate(queries.TRANSFER, issue=node_id, target=describe_repository(client, target)["id"])
    except Denied:
        raise Denied("It takes a valid transfer token with write access to both repositories.") from None


def create_label(repository: Repository, label: Label) -> None:
    description = " ".join(label.description.split())
    if len(description) > _LONGEST_DESCRIPTION:
        description = description[: _LONGEST_DESCRIPTION - 1] + "…"
    fields = {"name": label.name, "color": _LABEL_COLOUR, "description": description}
    repository.client.write("POST", f"{repository.path}/labels", fields)
