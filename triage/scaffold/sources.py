"""A repository's own YAML files, from a checkout of it or through GitHub's API."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from triage.config.forms import FORMS_FOLDER, LONGEST_FILE, IssueForm, form_files, parse_forms
from triage.github.errors import NoRepository
from triage.github.repository import Repository
from triage.support.errors import Warn
from triage.support.files import read_text

_ENDINGS = (".yml", ".yaml")


@dataclass(frozen=True)
class CheckoutSource:
    root: Path

    def files(self, folder: str, *, list_others: bool = False) -> dict[str, str]:
        """The text of each YAML file in a folder, by its path. `list_others` adds all else, with empty text."""
        paths = {f"{folder}/{path.name}": path for path in sorted((self.root / folder).glob("*"))}
        yaml = {name: path for name, path in paths.items() if path.suffix.lower() in _ENDINGS and path.is_file()}
        texts = {name: read_text(path, LONGEST_FILE) for name, path in yaml.items()}
        return dict.fromkeys(paths, "") | texts if list_others else texts


@dataclass(frozen=True)
class ApiSource:
    repository: Repository
    other_name: str = ""  # another repository of the same owner, to read in its place

    def files(self, folder: str, *, list_others: bool = False) -> dict[str, str]:
        texts = self.repository.files_in(folder, _ENDINGS, self.other_name, list_others=list_others)
        return {f"{folder}/{name}": text for name, text in texts.items()}


Source = CheckoutSource | ApiSource


def sources_for(folder: Path, repository: Repository | None) -> list[Source]:
    """Where to look, in order. The checkout comes first, since it may hold forms that are not pushed yet."""
    root = _checkout_root(folder)
    if repository is None:
        return [CheckoutSource(root)]
    if _is_another_repository(root, repository):
        return [ApiSource(repository)]
    return [CheckoutSource(root), ApiSource(repository)]


def find_forms(sources: Sequence[Source], warn: Warn) -> list[IssueForm]:
    """The forms of the first source that has any, or else those in the owner's `.github` repository."""
    has_other_files = False
    for source in sources:
        texts = source.files(FORMS_FOLDER, list_others=True)
        if paths := form_files(texts):
            return parse_forms({path: texts[path] for path in paths}, warn)
        has_other_files = has_other_files or bool(texts)
    # GitHub shows the owner's forms only if the repository's own folder holds nothing, not even a Markdown file.
    if isinstance(last := sources[-1], ApiSource) and not last.other_name and not has_other_files:
        with suppress(NoRepository):
            return find_forms([ApiSource(last.repository, ".github")], warn)
    return []


def _checkout_root(folder: Path) -> Path:
    """The top of the checkout that holds a configuration folder, or else the current directory."""
    folder = folder.resolve()
    for place in (folder, *folder.parents):
        if (place / ".git").exists() or (place / ".github").is_dir():
            return place
        if place.name == ".github":
            return place.parent
    return Path.cwd()


def _is_another_repository(root: Path, repository: Repository) -> bool:
    """Whether the checkout has remotes, and none of them is the repository or a fork with its name."""
    settings = root / ".git" / "config"
    text = settings.read_text("utf-8", errors="replace") if settings.is_file() else ""
    names = re.findall(r"^\s*url\s*=.*?([\w.-]+?)(?:\.git)?/?\s*$", text.casefold(), re.MULTILINE)
    return bool(names) and repository.name.split("/")[1].casefold() not in names
