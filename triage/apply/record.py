"""The run record: what a run changed, saved before each write so that even a killed run can be undone."""

import json
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ValidationError

from triage.errors import InputError, describe_invalid, refuse_newer_format
from triage.files import display_name, read_text, write_atomically


class Change(BaseModel):
    issue: int
    kind: Literal["comment", "body", "labels", "close", "transfer"]
    confirmed: bool = False  # otherwise it was sent, and only GitHub knows whether it took effect
    not_before: AwareDatetime  # by GitHub's clock
    not_after: AwareDatetime
    templates: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    old_body: str | None = None
    new_body: str | None = None
    target: str | None = None

    def spans(self, moment: datetime) -> bool:
        return self.not_before <= moment <= self.not_after


class Record(BaseModel):
    format_version: Literal[1] = 1
    run: str
    repository: str
    started_at: AwareDatetime
    dry_run: bool = False
    marker_label: str
    changes: list[Change]

    def save(self, path: Path | None) -> None:
        if path is not None:
            write_atomically(path, self.model_dump_json(indent=1, exclude_none=True) + "\n")


def load_record(path: Path) -> Record:
    name, cure = display_name(path), "Give the record as the run wrote it, unpacked from its artifact."
    try:
        content = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON ({error}). {cure}") from None
    refuse_newer_format(content, name)
    try:
        return Record.model_validate(content)
    except ValidationError as error:
        raise InputError(f"{name} is not a run record ({describe_invalid(error)}). {cure}") from None
