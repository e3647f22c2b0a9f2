"""Says in words how much maintainers use each label, which a language model cannot know."""

from dataclasses import replace

from triage.config import Config
from triage.config.labels import Label
from triage.model.model import Model

NOT_IN_USE = "Not in use"
_OUT_OF_USE = 0.3  # a label that can score no more than this is never added by its score
_COMMON = 0.02  # the share of issues from which a label's use is worth its tokens


def with_usage(config: Config, model: Model) -> Config:
    """The configuration, with descriptions that say which labels are common and which are not in use."""
    if model.config is None:
        return config

    def described(label: Label) -> Label:
        if label.name not in config.proposable or config.queue_of(label.name):
            return label
        if model.scorer.in_use(label.name) <= _OUT_OF_USE:
            return label.model_copy(update={"description": NOT_IN_USE})
        share = model.scorer.share_given(label.name)
        text = f"{label.description.removesuffix('.')} (on {share:.0%} of issues)".strip()
        return label.model_copy(update={"description": text}) if share >= _COMMON else label

    return replace(config, labels={key: described(label) for key, label in config.labels.items()})
