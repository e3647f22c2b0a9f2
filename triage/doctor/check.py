"""What `doctor` reports."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "warning", "problem"]


@dataclass(frozen=True)
class Check:
    subject: str
    status: Status
    detail: str  # may quote GitHub: escape it wherever it is written
