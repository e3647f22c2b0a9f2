"""Writes a configuration folder for another repository, from the files in `starter/`."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import Template

from triage.config.folder import LABELS_FILE, PLAYBOOK_FILE, TEMPLATES_FILE
from triage.config.labels import Label
from triage.config.playbook import Playbook
from triage.errors import InputError
from triage.files import write_atomically
from triage.issue import Issue
from triage.scaffold.scheme import Scheme, find_scheme

WORKFLOW_FILE = "workflow.yml"
USUAL_FOLDER = ".github/triage"
_STARTER = Path(__file__).parent / "starter"
_LINE_LENGTH = 110


def check_free(folder: Path) -> None:
    names = (LABELS_FILE, TEMPLATES_FILE, PLAYBOOK_FILE, WORKFLOW_FILE)
    if taken := [name for name in names if (folder / name).exists()]:
        raise InputError(f"{folder} already holds {', '.join(taken)}. Choose another folder, or give --force.")


def write_configuration(folder: Path, project: str | None, labels: Sequence[Label], issues: Sequence[Issue]) -> Scheme:
    if not labels:
        raise InputError("The repository has no labels to learn. Label some issues, and export them again.")
    defaults, labels = Playbook(), sorted(labels, key=lambda label: label.name.casefold())
    counts = Counter(name.casefold() for issue in issues for name in issue.labels)
    scheme = find_scheme({label.name: counts[label.name.casefold()] for label in labels}, defaults.own_labels)
    rows = ",\n".join(f"    {_quoted(label.model_dump(include={'name', 'description'}))}" for label in labels)
    files = {
        LABELS_FILE: f'{{\n  "format_version": 1,\n  "labels": [\n{rows}\n  ]\n}}\n',
        TEMPLATES_FILE: _filled(TEMPLATES_FILE),
        WORKFLOW_FILE: _filled(WORKFLOW_FILE, folder=_quoted(_place_in_checkout(folder))),
        PLAYBOOK_FILE: _filled(
            PLAYBOOK_FILE,
            name=_quoted(project or defaults.project.name),
            marker=_quoted(defaults.labels.marker),
            review=_quoted(defaults.labels.review),
            areas=_array(scheme.areas),
            types=_array(scheme.types),
            forbidden=_array(scheme.forbidden),
            kinds="\n".join(f"{kind} = {_array(names)}" for kind, names in scheme.kinds.items()),
        ),
    }
    for name, text in files.items():
        write_atomically(folder / name, text)
    return scheme


def _filled(name: str, /, **values: str) -> str:
    return Template((_STARTER / name).read_text(encoding="utf-8")).safe_substitute(values)


def _place_in_checkout(folder: Path) -> str:
    folder = folder.resolve()
    root = next((place for place in (folder, *folder.parents) if (place / ".git").exists()), Path.cwd())
    return folder.relative_to(root).as_posix() if folder.is_relative_to(root) else USUAL_FOLDER


def _quoted(value: object) -> str:
    """A JSON string is also one in TOML and YAML, but for the delete character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _array(names: Iterable[str]) -> str:
    lines = [""]
    for item in map(_quoted, names):
        if lines[-1] and len(lines[-1]) + len(item) > _LINE_LENGTH:
            lines.append("")
        lines[-1] += f" {item},"
    return f"[{lines[0].strip(' ,')}]" if len(lines) == 1 else "[\n" + "".join(f" {line}\n" for line in lines) + "]"
