"""An export on disk: one row for each issue, and on the first row a note of how far back the export has come."""

import gzip
import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError

from triage.github.repository import Repository
from triage.read.history import FORMAT_VERSION
from triage.read.records import LARGEST_FILE, MOST_ISSUES, read_records
from triage.support.errors import InputError, describe_invalid, refuse_newer_format
from triage.support.files import GZIP_START, check_size, parse, write_atomically

_ROW_START = b'{"format_version": '


class _Bookmark(BaseModel):
    rows: int  # fewer in the file mean that it has lost some
    older_after: str | None  # GitHub's cursor for the older issues; None once all of them are in the file


class ExportRow(BaseModel):
    model_config = ConfigDict(extra="allow")

    format_version: int
    repository: str
    number: int
    updated_at: AwareDatetime
    export: _Bookmark | None = Field(None, exclude=True)


@dataclass
class ExportFile:
    path: Path
    rows: dict[int, ExportRow] = field(default_factory=dict)
    has_no_gaps: bool = False  # whether it holds every issue that last changed between its cursor and its newest row
    older_after: str | None = None

    def add(self, row: ExportRow) -> bool:
        """Return whether the row is new or changed. Keys that a user added stay until the issue changes."""
        old = self.rows.get(row.number)
        if old and old.updated_at == row.updated_at:
            row = ExportRow.model_validate(old.model_dump() | row.model_dump())
        self.rows[row.number] = row
        return old is None or old.model_dump() != row.model_dump()

    def save(self) -> None:
        records = [self.rows[number].model_dump(mode="json") for number in sorted(self.rows)]
        if records and self.has_no_gaps:
            records[0]["export"] = _Bookmark(rows=len(records), older_after=self.older_after).model_dump()
        content = "".join(f"{json.dumps(record)}\n" for record in records).encode()
        is_gzip = self.path.suffix.lower() == ".gz"
        write_atomically(self.path, gzip.compress(content, compresslevel=6, mtime=0) if is_gzip else content)


def open_export(path: Path, repository: Repository) -> ExportFile:
    """Refuses any file but an export of this repository. One that was cut short keeps its whole rows."""
    if not path.exists():
        return ExportFile(path)
    try:
        rows = _rows(read_records(path, may_be_empty=True), repository)
    except InputError:
        if (records := _records_before_the_cut(path)) is None:
            raise
        return ExportFile(path, _rows(records, repository))
    bookmark = next((row.export for row in rows.values() if row.export), None)
    # Rows of an earlier format lack keys, so all issues are fetched again. Once that has begun, the bookmark holds.
    is_outdated = all(row.format_version < FORMAT_VERSION for row in rows.values())
    if bookmark is None or len(rows) < bookmark.rows or is_outdated:
        return ExportFile(path, rows)
    return ExportFile(path, rows, has_no_gaps=True, older_after=bookmark.older_after)


def _rows(records: Iterable[tuple[str, dict[str, Any]]], repository: Repository) -> dict[int, ExportRow]:
    rows, cure = {}, "Choose another file to export to."
    for place, record in records:
        refuse_newer_format(record, place, FORMAT_VERSION)
        try:
            row = ExportRow.model_validate(record)
        except ValidationError as error:
            raise InputError(f"{place} is not from an export ({describe_invalid(error)}). {cure}") from None
        if not repository.is_named(row.repository):
            raise InputError(f"{place} is from {row.repository}, not {repository.name}. {cure}")
        rows[row.number] = row
    return rows


def _records_before_the_cut(path: Path) -> list[tuple[str, dict[str, Any]]] | None:
    """The whole records of a file that ends in the middle of an export's row. None when something else is wrong."""
    try:
        content, is_cut = path.read_bytes(), False
        if content.startswith(GZIP_START):
            stream = zlib.decompressobj(zlib.MAX_WBITS | 16)  # 16 stands for a gzip header
            content, is_cut = stream.decompress(content, LARGEST_FILE + 1), not stream.eof
        check_size(len(content), LARGEST_FILE, str(path))
        *lines, last = content.split(b"\n", MOST_ISSUES)
        records = [
            (f"{path}, line {number}", parse(line, str(path))) for number, line in enumerate(lines, 1) if line.strip()
        ]
    except zlib.error as error:
        raise InputError(f"{path} is a damaged gzip file ({error}). Delete it, or export to another file.") from None
    except (OSError, ValueError):
        return None
    is_part_of_a_row = _ROW_START.startswith(last[: len(_ROW_START)]) and b"\n" not in last
    return records if is_part_of_a_row and (is_cut or (last and not _is_json(last))) else None


def _is_json(text: bytes) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
