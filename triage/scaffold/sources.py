"""A repository's own YAML files, from a checkout of it or through GitHub's API."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from triage.config.forms import FORMS_FOLDER, LONGEST_FILE, IssueForm, form_files, parse_forms
from triage.github.errors import NoRepository
from triage.support.errors import Warn
from triage.support.files import read_text

if TYPE_CHECKING:
    from triage.github.repository import Repository

_ENDINGS = (".yml", ".yaml")


class Source(Protocol):
    def files(self, folder: str) -> dict[str, str]:
        """The text of each YAML file in a folder, by its path from the top of the repository."""

    def templates(self) -> dict[str, str]:
        """Everything in the forms' folder, by its path. The text is empty unless it is a YAML file."""

    def owners_templates(self) -> dict[str, str]:
        """The YAML files in the forms' folder of the owner's `.github` repository, by their paths."""


@dataclass(frozen=True)
class CheckoutSource:
    root: Path

    def files(self, folder: str) -> dict[str, str]:
        paths = (path for path in sorted((self.root / folder).glob("*")) if path.suffix.lower() in _ENDINGS)
        return {f"{folder}/{path.name}": read_text(path, LONGEST_FILE) for path in paths if path.is_file()}

    def templates(self) -> dict[str, str]:
        names = {path.name: "" for path in (self.root / FORMS_FOLDER).glob("*")}
        return _by_path(FORMS_FOLDER, names) | self.files(FORMS_FOLDER)

    def owners_templates(self) -> dict[str, str]:
        return {}  # a checkout does not hold them


@dataclass(frozen=True)
class ApiSource:
    repository: "Repository"

    def files(self, folder: str) -> dict[str, str]:
        return _by_path(folder, self.repository.files_in(folder, _ENDINGS))

    def templates(self) -> dict[str, str]:
        return _by_path(FORMS_FOLDER, self.repository.files_in(FORMS_FOLDER, _ENDINGS, list_others=True))

    def owners_templates(self) -> dict[str, str]:
        try:
            return _by_path(FORMS_FOLDER, self.repository.files_in(FORMS_FOLDER, _ENDINGS, ".github"))
        except NoRepository:
            return {}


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


def find_forms(sources: Sequence[Source], warn: Warn) -> list[IssueForm]:
    """The forms of the first source that has any, or else those that the repository inherits from its owner."""
    for texts in _template_folders(sources):
        if paths := form_files(texts):
            return parse_forms({path: texts[path] for path in paths}, warn)
    return []


def _template_folders(sources: Sequence[Source]) -> Iterator[dict[str, str]]:
    """GitHub shows the owner's forms only if the repository's own folder holds nothing, not even a Markdown file."""
    has_own = False
    for source in sources:
        texts = source.templates()
        has_own = has_own or bool(texts)
        yield texts
    if not has_own:
        yield from (source.owners_templates() for source in sources)


def _by_path(folder: str, texts: dict[str, str]) -> dict[str, str]:
    return {f"{folder}/{name}": text for name, text in texts.items()}


def _is_another_repository(root: Path, repository: "Repository") -> bool:
    """Whether the checkout has remotes, and none of them is the repository or a fork with its name."""
    settings = root / ".git" / "config"
    text = settings.read_text("utf-8", errors="replace") if settings.is_file() else ""
    names = re.findall(r"^\s*url\s*=.*?([\w.-]+?)(?:\.git)?/?\s*$", text.casefold(), re.MULTILINE)
    return bool(names) and repository.name.split("/")[1].casefold() not in names
