"""Auto mode: the repository's own files, laid over the configuration that was derived from its history."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

from triage.config import folder
from triage.config.advice import slip_for, suggestion
from triage.config.config import Config
from triage.config.folder import LABELS_FILE, PLAYBOOK_FILE, TEMPLATES_FILE, Written
from triage.config.labels import Label, LabelsFile, matches
from triage.config.playbook import Playbook
from triage.support.files import read_text
from triage.support.names import ByName, Names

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
    if settings.get("extends") or (settings.get("derive") is False and LABELS_FILE in own):
        config = folder.config_from(directory, own)
    else:
        config = _combined(derived, directory, own)
    config = folder.with_warnings_and_forms(config, own, texts, beside=derived)
    unread = (name for name in texts if name.endswith(".toml") and name not in own)
    warnings = (f"{directory / name} is not read. Put its lines into {PLAYBOOK_FILE}." for name in unread)
    return replace(config, warnings=(*config.warnings, *warnings), creates_own_labels=True)


def _combined(derived: Path, directory: Path, own: Written) -> Config:
    """Tables merge key by key. Labels, forbidden labels and rules add up.

    A playbook that has been taken over, with `derive = false`, gets no derived settings or rules. It still gets the
    forbidden labels, since the repository may have made new ones.
    """
    files = folder.read_folder(derived)
    base, settings = folder.config_from(derived, files), own.get(PLAYBOOK_FILE, {})
    playbook = folder.validate_file(directory / PLAYBOOK_FILE, settings, Playbook)
    is_taken_over = settings.get("derive") is False
    listed = folder.validate_file(directory / LABELS_FILE, own.get(LABELS_FILE, {"labels": []}), LabelsFile).labels
    tested = (name for rule in playbook.rules for each in rule.conditions for name in each.label if "*" not in name)
    in_rules = dict.fromkeys([*(name for rule in playbook.rules for name in rule.add), *tested])
    labels = [
        *({"name": name} for name in (*playbook.step_labels, *in_rules)),  # so that a rule needs no second file
        *files[LABELS_FILE]["labels"],
        *(label.model_dump() for label in listed),
    ]
    # The derived rules join afterwards, so that an error numbers a rule as the repository's own file does.
    settings = settings if is_taken_over else folder.merge_tables(files[PLAYBOOK_FILE] | {"rules": []}, settings)
    config = folder.config_from(
        directory,
        {
            PLAYBOOK_FILE: folder.merge_tables(settings, {"labels": _left_to_people(base, playbook, listed)}),
            LABELS_FILE: files[LABELS_FILE] | {"labels": labels},
            TEMPLATES_FILE: folder.merge_tables(files[TEMPLATES_FILE], own.get(TEMPLATES_FILE, {})),
        },
    )
    known = [label.name for label in base.labels.values()]
    forbidden = (name for name in playbook.labels.forbidden if "*" not in name and slip_for(name, known))
    allowed_names = (config.canonical(name) for name in in_rules if not matches(name, playbook.labels.forbidden))
    named = dict.fromkeys(forbidden, "labels.forbidden") | dict.fromkeys(allowed_names, "A rule")
    warnings = tuple(
        f"{place} names {name!r}, which the repository did not have when the bot last learned.{suggestion(name, known)}"
        for name, place in named.items()
        if not base.label(name) and name not in config.playbook.own_labels
    )
    inherited = [] if is_taken_over else [rule for rule in base.playbook.rules if rule not in playbook.rules]
    allowed = [rule for rule in inherited if all(_may_be_added(name, config) for name in rule.add)]
    with_rules = config.playbook.model_copy(update={"rules": (*allowed, *playbook.rules)})
    return replace(config, playbook=with_rules, warnings=warnings, derived_rules=len(allowed))


def _may_be_added(name: str, config: Config) -> bool:
    is_for_rules = matches(name, config.playbook.labels.only_by_rule) and not config.is_forbidden(name)
    return is_for_rules or config.canonical(name) in config.proposable


def _left_to_people(base: Config, own: Playbook, listed: Iterable[Label]) -> dict[str, list[str]]:
    """`labels.forbidden` and `labels.only_by_rule`, from what was derived and what the repository's own file says.

    Its files free a label by naming it as an area or a type, or by giving it a signal, cues or keywords. A rule that
    adds a label frees it for rules alone. A derived pattern that covers a freed label is replaced by the other
    labels that it covers.
    """
    derived, names = base.playbook.labels, own.labels
    described = [*names.signals.values(), *own.evidence.labels, *(label.name for label in listed if label.keywords)]
    chosen = Names([*own.step_labels, *names.areas, *names.types, *described])
    added = (ByName(names.aliases).get(name) or name for rule in own.rules for name in rule.add)
    by_rules = Names(name for name in added if base.is_forbidden(name)) - chosen
    forbidden: list[str] = []
    for pattern in (pattern for pattern in derived.forbidden if pattern not in chosen):
        if freed := Names(name for name in chosen | by_rules if matches(name, [pattern])):
            forbidden += (name for name in base.labels if matches(name, [pattern]) and name not in freed)
        else:
            forbidden.append(pattern)
    return {
        "forbidden": [*forbidden, *own.labels.forbidden],
        "only_by_rule": sorted((Names(derived.only_by_rule) - chosen) | by_rules | own.labels.only_by_rule),
    }
