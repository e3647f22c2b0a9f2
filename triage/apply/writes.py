"""The one write that changes a repository and not an issue."""

from textwrap import shorten

from triage.config.labels import Label
from triage.github.repository import Repository

_LONGEST_DESCRIPTION = 100  # characters that GitHub allows


def create_label(repository: Repository, label: Label) -> None:
    description = shorten(label.description, _LONGEST_DESCRIPTION, placeholder="…")
    fields = {"name": label.name, "color": "ededed", "description": description}
    repository.client.write("POST", f"{repository.path}/labels", fields)
