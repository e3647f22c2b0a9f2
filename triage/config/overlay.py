"""`config-dir: auto`: the repository's own files, laid over the configuration that was derived from its history."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from triage.config import folder
from triage.config.config import Config
from triage.config.folder import LABELS_FILE, PLAYBOOK_FILE, TEMPLATES_FILE, Written
from triage.config.labels import LabelsFile, matches
from triage.config.playbook import Playbook
from triage.config.spelling import suggestion

OWN_FOLDER = Path(".github/triage")


def lay_over(derived: Path, texts: Mapping[str, str]) -> Config:
    """`texts` are the files in the repository's own folder, by name."""
    own = {
        name: folder.parse_file(OWN_FOLDER / name, texts[name].removeprefix("\ufeff"))
        for name in folder.TEXT_FILES
        if name in texts
    }
    settings = own.get(PLAYBOOK_FILE, {})
    stands_alone = settings.get("extends") or settings.get("derive") is False
    config = folder.config_from(OWN_FOLDER, own) if stands_alone else _combined(derived, own)
    warnings = [*config.warnings, *folder.find_warnings(config, own, texts)]
    unread = (name for name in texts if name.endswith(".toml") and name not in own)
    warnings += (f"{OWN_FOLDER / name} is not read. Put its lines into {PLAYBOOK_FILE}." for name in unread)
    fields = folder.form_fields(config, derived, warnings.append)
    return replace(config, warnings=tuple(warnings), form_fields=fields, creates_own_labels=True)


def _combined(derived: Path, own: Written) -> Config:
    """Tables merge key by key. Labels, forbidden labels and rules add up."""
    files = folder.read_folder(derived)
    base, settings = folder.config_from(derived, files), own.get(PLAYBOOK_FILE, {})
    playbook = folder.validate_file(OWN_FOLDER / PLAYBOOK_FILE, settings, Playbook)
    listed = folder.validate_file(OWN_FOLDER / LABELS_FILE, own.get(LABELS_FILE, {"labels": []}), LabelsFile).labels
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
        OWN_FOLDER,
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
    rules = (*allowed, *playbook.rules)
    return replace(config, playbook=config.playbook.model_copy(update={"rules": rules}), warnings=warnings)


def _still_forbidden(base: Config, added: Sequence[str]) -> Iterator[str]:
    """What the repository's own file has the bot add is allowed, and the rest of that label's family is not."""
    for pattern in base.playbook.labels.forbidden:
        if any(matches(name, [pattern]) for name in added):
            yield from (name for name in base.labels if matches(name, [pattern]) and not matches(name, added))
        else:
            yield pattern
