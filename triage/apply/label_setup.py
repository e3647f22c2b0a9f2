"""The labels that a repository must have: checks for them before anything is written, and creates missing ones."""

from textwrap import shorten

from triage.config import Config
from triage.config.labels import Label
from triage.github.lookups import Lookups
from triage.support.errors import ConfigError

_SAMPLED_LABELS = 5  # this many are looked up by name to see whether the configuration fits, in place of listing all
_LONGEST_DESCRIPTION = 100  # characters that GitHub allows


class ForeignLabels(ConfigError):
    """The repository has none of the labels that the configuration is for."""


def lacking_essentials(lookups: Lookups, config: Config) -> list[str]:
    """Which of the signature and review labels is missing. A run needs them to mark its work and to call a person."""
    names = config.playbook.labels
    return [name for name in (names.signature, names.review) if not lookups.usable_label(name)]


def is_foreign(lookups: Lookups, config: Config) -> bool:
    """Whether the configuration was plainly made for another repository."""
    telling = _telling_labels(config)
    return bool(telling) and not any(map(lookups.usable_label, telling))


def essential_labels(config: Config) -> list[str]:
    """The labels that any plan may come to need, and those that `require_labels` checks."""
    return [*config.playbook.step_labels, *_telling_labels(config)[:_SAMPLED_LABELS]]


def require_labels(lookups: Lookups, config: Config, *, writing: bool) -> None:
    """Raise if the repository's labels do not fit the configuration."""
    create = f"`triage doctor {lookups.repository.name} --create-labels`"
    if is_foreign(lookups, config):
        raise ForeignLabels(
            f"The labels of {lookups.repository.name} do not fit the configuration for {config.playbook.project.name}. "
            "Set `config-dir: auto` under `with:`, or give `--config auto`, and the bot learns this repository's own. "
            f"Or make a configuration with `triage init`, or create this one's labels with {create}."
        )
    if writing and config.creates_own_labels:
        create_own_labels(lookups, config)
    elif config.creates_own_labels:  # a dry run plans as if they had been created
        lookups.spellings.update({name: lookups.usable_label(name) or name for name in config.playbook.own_labels})
    if writing and (lacking := lacking_essentials(lookups, config)):
        raise ConfigError(
            f"{lookups.repository.name} has no usable label {' or '.join(map(repr, lacking))}. Run {create}."
        )


def create_own_labels(lookups: Lookups, config: Config) -> None:
    names = config.playbook.labels
    meanings = {
        names.signature: "The triage bot has worked on this.",
        names.review: "The triage bot calls for a person.",
    }
    for name in config.playbook.own_labels:
        if not lookups.usable_label(name) and name not in lookups.labels:
            create_label(lookups, Label(name=name, description=meanings.get(name, "")))


def create_label(lookups: Lookups, label: Label) -> None:
    """Add a label to the repository. This changes no issue, so it is not in the run record."""
    description = shorten(label.description, _LONGEST_DESCRIPTION, placeholder="…")
    fields = {"name": label.name, "color": "ededed", "description": description}
    lookups.repository.client.write("POST", f"{lookups.repository.path}/labels", fields)
    lookups.spellings[label.name] = label.name


def _telling_labels(config: Config) -> tuple[str, ...]:
    """The labels by which a configuration can be told from another repository's."""
    return config.areas or tuple(config.proposable)
