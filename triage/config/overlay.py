"""Auto mode: the repository's own files, laid over the configuration that was derived from its history."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

from triage.config import folder
from triage.config.advice import suggestion
from triage.config.config import Config
from triage.config.folder import LABELS_FILE, PLAYBOOK_FILE, TEMPLATES_FILE, Written
from triage.config.labels import LabelsFile, matches
from triage.config.playbook import Playbook
from triage.support.files import read_text

OWN_FOLDER = Path(".github/triage")
OWN_ENDINGS = (".toml", ".json")


class OwnFiles(NamedTuple):
    """The files of a repository's own folder."""

    texts: Mapping[str, str]  # by name
    directory: Path = OWN_FOLDER  # where messages say that they are

    @classmethod
    def on_disk(cls, directory: Path) -> Self:
        paths = (path for path in directory.iterdir() if path.suffix.lower() in OWN_ENDINGS and path.is_file())
        return cls({path.name: read_text(path, folder.LARGEST_FILE) for path in paths}, directory)


def needs_derived(directory: Path) -> bool:
    """Whether a folder is to be laid over what is derived, as opposed to being a whole configuration."""
    if not (directory / PLAYBOOK_FILE).is_file():
        return False
    settings = folder.read_file(directory / PLAYBOOK_FILE)
    return not settings.get("extends") and (settings.get("derive") is True or not (directory / LABELS_FILE).exists())


def lay_over(derived: Path, own_files: OwnFiles) -> Config:
    """Combine the two, unless the repository's playbook.toml says with `extends` or `derive` that it stands alone."""
    texts, directory = own_files.texts, own_files.directory
    own = {
        name: folder.parse_file(directory / name, texts[name].removeprefix("\ufeff"))
        for name in folder.TEXT_FILES
        if name in texts
    }
    settings = own.get(PLAYBOOK_FILE, {})
    if settings.get("extends"):
        config = folder.config_from(directory, own)
    elif settings.get("derive") is False:  # without a list of labels, only the playbook has been taken over
        config = folder.config_from(directory, own if LABELS_FILE in own else folder.read_folder(derived) | own)
    else:
        config = _combined(derived, directory, own)
    config = folder.with_warnings_and_forms(config, own, texts, beside=derived)
    unread = (name for name in texts if name.endswith(".toml") and name not in own)
    warnings = (f"{directory / name} is not read. Put its lines into {PLAYBOOK_FILE}." for name in unread)
    return replace(config, warnings=(*config.warnings, *warnings), creates_own_labels=True)


def _combined(derived: Path, directory: Path, own: Written) -> Config:
    """Tables merge key by key. Labels, forbidden labels and rules add up."""
    files = folder.read_folder(derived)
    base, settings = folder.config_from(derived, files), own.get(PLAYBOOK_FILE, {})
    playbook = folder.validate_file(directory / PLAYBOOK_FILE, settings, Playbook)
    listed = folder.validate_file(directory / LABELS_FILE, own.get(LABELS_FILE, {"labels": []}), LabelsFile).labels
    added = [*playbook.step_labels, *(name for rule in playbook.rules for name in rule.add)]
    tested = (name for rule in playbook.rules for each in rule.conditions for name in each.label if "*" not in name)
    labels = [
        *({"name": name} for name in (*added, *tested)),  # so that a rule needs no second file
        *files[LABELS_FILE]["labels"],
        *(label.model_dump() for label in listed),
    ]
    forbidden = [*_still_forbidden(base, added), *playbook.labels.forbidden]
    # The derived rules join afterwards, so that an error numbers a rule as the repository's own file does.
    settings = folder.merge_tables(files[PLAYBOOK_FILE] | {"rules": []}, settings)
    config = folder.config_from(
        directory,
        {
            PLAYBOOK_FILE: folder.merge_tables(settings, {"labels": {"forbidden": forbidden}}),
            LABELS_FILE: files[LABELS_FILE] | {"labels": labels},
            TEMPLATES_FILE: folder.merge_tables(files[TEMPLATES_FILE], own.get(TEMPLATES_FILE, {})),
        },
    )
    allowed = (rule for rule in base.playbook.rules if all(config.canonical(n) in config.proposable for n in rule.add))
    known = [label.name for label in base.labels.values()]
    warnings = tuple(
        f"A rule adds {name!r}, which the repository did not have when the bot last learned.{suggestion(name, known)}"
        for rule in playbook.rules
        for name in rule.add
        if not base.label(name) and name not in config.playbook.own_labels
    )
    rules = (*(rule for rule in allowed if rule not in playbook.rules), *playbook.rules)
    return replace(config, playbook=config.playbook.model_copy(update={"rules": rules}), warnings=warnings)


def _still_forbidden(base: Config, added: Sequence[str]) -> Iterator[str]:
    """The derived `labels.forbidden`, without the labels that the repository's own file tells the bot to add.

    A pattern that covers such a label is replaced by the other labels that it covers.
    """
    for pattern in base.playbook.labels.forbidden:
        if any(matches(name, [pattern]) for name in added):
            yield from (name for name in base.labels if matches(name, [pattern]) and not matches(name, added))
        else:
            yield pattern
