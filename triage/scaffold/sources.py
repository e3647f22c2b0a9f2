"""A repository's own files, from a checkout of it or through GitHub's API."""

import base64
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol
from urllib.parse import quote

from triage.errors import InputError
from triage.files import read_text
from triage.github.errors import NotFound

if TYPE_CHECKING:
    from triage.github.repository import Repository

_LONGEST_FILE = 1_000_000  # characters, which is also the most that the contents API sends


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
        return read_text(self.root / path, _LONGEST_FILE)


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
    """Every value stays text, so that a choice such as `No` or `1.10` is read as it was written."""
    import yaml

    try:
        return yaml.load(source.text(path), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML ({' '.join(str(error).split())}).") from None


def _is_another_repository(root: Path, repository: "Repository") -> bool:
    """Whether the checkout has remotes, and none of them is the repository or a fork with its name."""
    settings = root / ".git" / "config"
    text = settings.read_text("utf-8", errors="replace") if settings.is_file() else ""
    names = re.findall(r"^\s*url\s*=.*?([\w.-]+?)(?:\.git)?/?\s*$", text.casefold(), re.MULTILINE)
    return bool(names) and repository.name.split("/")[1].casefold() not in names
