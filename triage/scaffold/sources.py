"""A repository's own files, from a checkout of it or through GitHub's API."""

import base64
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol
from urllib.parse import quote

from triage.config.forms import FORMS_FOLDER, LONGEST_FILE, IssueForm, form_files, parse_forms
from triage.files import parse_yaml, read_text
from triage.github.errors import NotFound
from triage.warnings import Warn

if TYPE_CHECKING:
    from triage.github.repository import Repository


class Source(Protocol):
    """Paths are relative to the top of the repository."""

    def names(self, folder: str) -> list[str]:
        """The files in a folder; none if it does not exist."""

    def text(self, path: str) -> str: ...


@dataclass(frozen=True)
class CheckoutSource:
    root: Path

    def names(self, folder: str) -> list[str]:
        return sorted(path.name for path in (self.root / folder).glob("*") if path.is_file())

    def text(self, path: str) -> str:
        return read_text(self.root / path, LONGEST_FILE)


@dataclass(frozen=True)
class ApiSource:
    repository: "Repository"

    def names(self, folder: str) -> list[str]:
        try:
            entries = self._get(folder)
        except NotFound:
            return []
        return sorted(each["name"] for each in entries if each["type"] == "file") if isinstance(entries, list) else []

    def text(self, path: str) -> str:
        return base64.b64decode(self._get(path).get("content") or "").decode("utf-8-sig", errors="replace")

    def _get(self, path: str) -> Any:
        return self.repository.client.get(f"{self.repository.path}/contents/{quote(path)}")


def checkout_root(folder: Path) -> Path:
    """The top of the checkout that holds a configuration folder, or else the current directory."""
    folder = folder.resolve()
    for place in (folder, *folder.parents):
        if (place / ".git").exists() or (place / ".github").is_dir():
            return place
        if place.name == ".github":
            return place.parent
    return Path.cwd()


def sources_for(folder: Path, repository: "Repository | None") -> list[Source]:
    """Where to look, in order. The checkout comes first, since it may hold forms that are not pushed yet."""
    root = checkout_root(folder)
    if repository is None:
        return [CheckoutSource(root)]
    return (
        [ApiSource(repository)]
        if _is_another_repository(root, repository)
        else [CheckoutSource(root), ApiSource(repository)]
    )


def yaml_names(source: Source, folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in source.names(folder) if name.lower().endswith((".yml", ".yaml"))]


def load_yaml(source: Source, path: str) -> Any:
    return parse_yaml(source.text(path), path)


def find_forms(sources: Iterable[Source], warn: Warn) -> list[IssueForm]:
    """The forms of the first source that has any."""
    for source in sources:
        if paths := form_files(f"{FORMS_FOLDER}/{name}" for name in source.names(FORMS_FOLDER)):
            return parse_forms({path: source.text(path) for path in paths}, warn)
    return []


def _is_another_repository(root: Path, repository: "Repository") -> bool:
    """Whether the checkout has remotes, and none of them is the repository or a fork with its name."""
    settings = root / ".git" / "config"
    text = settings.read_text("utf-8", errors="replace") if settings.is_file() else ""
    names = re.findall(r"^\s*url\s*=.*?([\w.-]+?)(?:\.git)?/?\s*$", text.casefold(), re.MULTILINE)
    return bool(names) and repository.name.split("/")[1].casefold() not in names
