"""A repository's own YAML files, from a checkout of it or through GitHub's API."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from triage.config.forms import FORMS_FOLDER, LONGEST_FILE, IssueForm, form_files, parse_forms
from triage.files import read_text
from triage.github.errors import NoRepository
from triage.warnings import Warn

if TYPE_CHECKING:
    from triage.github.repository import Repository

_ENDINGS = (".yml", ".yaml")


class Source(Protocol):
    def files(self, folder: str) -> dict[str, str]:
        """The text of each YAML file in a folder, by its path from the top of the repository."""


@dataclass(frozen=True)
class CheckoutSource:
    root: Path

    def files(self, folder: str) -> dict[str, str]:
        paths = (path for path in sorted((self.root / folder).glob("*")) if path.suffix.lower() in _ENDINGS)
        return {f"{folder}/{path.name}": read_text(path, LONGEST_FILE) for path in paths if path.is_file()}


@dataclass(frozen=True)
class ApiSource:
    repository: "Repository"

    def files(self, folder: str) -> dict[str, str]:
        found = self.repository.files_in(folder, _ENDINGS)
        if folder == FORMS_FOLDER and not found:  # then GitHub shows the forms in the owner's `.github` repository
            with suppress(NoRepository):
                found = self.repository.files_in(folder, _ENDINGS, ".github")
        return {f"{folder}/{name}": text for name, text in found.items()}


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


def find_forms(sources: Iterable[Source], warn: Warn) -> list[IssueForm]:
    """The forms of the first source that has any."""
    for source in sources:
        texts = source.files(FORMS_FOLDER)
        if paths := form_files(texts):
            return parse_forms({path: texts[path] for path in paths}, warn)
    return []


def _is_another_repository(root: Path, repository: "Repository") -> bool:
    """Whether the checkout has remotes, and none of them is the repository or a fork with its name."""
    settings = root / ".git" / "config"
    text = settings.read_text("utf-8", errors="replace") if settings.is_file() else ""
    names = re.findall(r"^\s*url\s*=.*?([\w.-]+?)(?:\.git)?/?\s*$", text.casefold(), re.MULTILINE)
    return bool(names) and repository.name.split("/")[1].casefold() not in names
