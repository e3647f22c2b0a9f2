"""The run record: what a run changed, saved before each write so that even a killed run can be undone."""

import os
import zipfile
import zlib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializeAsAny,
    ValidationError,
    model_validator,
)

from triage.apply.kinds import KINDS
from triage.apply.write import Write
from triage.errors import InputError, describe_invalid, refuse_newer_format
from triage.files import MEGABYTE, check_size, display_name, parse, read_text, write_atomically

_LARGEST_RECORD = 256 * MEGABYTE
_CURE = "Give the record that the run wrote, or the artifact that holds it."


def _of_its_kind(fields: Any) -> Write:
    kinds = {kind.model_fields["kind"].default: kind for kind in KINDS}
    if (
        not isinstance(fields, dict)
        or str(fields.get("kind")) not in kinds
        or not fields.keys() >= {"issue", "not_after"}
    ):
        raise ValueError(f"a change needs an issue, its times and one of the kinds {', '.join(kinds)}")
    return kinds[fields["kind"]].model_validate(fields)


class Record(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    format_version: Literal[1, 2, 3] = 3  # later versions only have more kinds of change, and more fields
    run: str
    repository: str
    started_at: AwareDatetime
    dry_run: bool = False
    signature: str = Field(alias="marker_label")  # the label that comes with every change
    changes: list[Annotated[SerializeAsAny[Write], BeforeValidator(_of_its_kind)]]

    @model_validator(mode="after")
    def _name_the_run(self) -> Self:
        for change in self.changes:
            change.run = self.run
        return self

    def save(self, path: Path | None) -> None:
        if path is not None:
            write_atomically(path, self.model_dump_json(indent=1) + "\n")


def load_record(path: Path) -> Record:
    name = display_name(path)
    try:
        content = parse(_unzipped(path) if _is_zipped(path) else read_text(path, _LARGEST_RECORD), name)
    except ValueError as error:
        raise InputError(f"{name} is not valid JSON ({error}). {_CURE}") from None
    refuse_newer_format(content, name, readable=3)
    try:
        return Record.model_validate(content)
    except ValidationError as error:
        raise InputError(f"{name} is not a run record ({describe_invalid(error)}). {_CURE}") from None


def _is_zipped(path: Path) -> bool:
    """Judged by its first bytes, so that a download that was cut short counts too."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as stream:
        return stream.read(2) == b"PK"


def _unzipped(path: Path) -> bytes:
    """GitHub delivers an artifact as a zip file."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if name.endswith(".json") and "__MACOSX/" not in name]
            if len(names) != 1:
                raise InputError(f"{path} holds {len(names)} JSON files, not one. Unpack it, and give the record.")
            check_size(archive.getinfo(names[0]).file_size, _LARGEST_RECORD, f"The record in {path}")
            with archive.open(names[0]) as member:
                return member.read(_LARGEST_RECORD)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path} is a zip file that cannot be read ({error}). Download it again.") from None
