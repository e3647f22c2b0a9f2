"""Builds the pipeline from settings, for the command line and the action alike."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from triage.classify.local import LocalClassifier
from triage.config import Config
from triage.model import Model, ModelError, load_model
from triage.model.duplicates import Finder
from triage.model.duplicates.finder import MOST_RELATED
from triage.model.duplicates.judging import MOST_OFFERED
from triage.model.encoder import load_encoder
from triage.pipeline import Pipeline
from triage.read.versions import Release
from triage.support.errors import InputError, Warn
from triage.testnames import Checkout

if TYPE_CHECKING:
    from triage.classify.llm import LanguageModelClassifier

_LANGUAGE_MODEL_WORKERS = 4  # issues that wait for the language model at one time


@dataclass(frozen=True)
class ClassifierSettings:
    """Which classifier to use, and where its language model, model file and source checkout are."""

    classifier: str = "auto"
    api_key: str = field(default="", repr=False)
    base_url: str = ""
    model: str = ""
    model_path: Path | None = None
    source_dir: Path | None = None

    @property
    def has_server(self) -> bool:
        return bool(self.api_key or self.base_url)

    @property
    def model_name(self) -> str:
        from triage.classify.llm import DEFAULT_MODEL

        return self.model.strip() or DEFAULT_MODEL

    @property
    def uses_language_model(self) -> bool:
        if self.classifier == "llm" and not self.has_server:
            raise InputError("The llm classifier needs an API key or a base URL. Give one, or choose auto or local.")
        return self.has_server and self.classifier != "local"


def assemble(config: Config, settings: ClassifierSettings, release: Release | None, warn: Warn) -> Pipeline:
    """Build the pipeline that plans issues with this configuration and the classifier that the settings choose."""
    return assemble_around(choose_model(config, settings.model_path, warn), config, settings, release, warn)


def assemble_around(
    model: Model, config: Config, settings: ClassifierSettings, release: Release | None, warn: Warn
) -> Pipeline:
    """The same, for a model that is already in memory."""
    config = model.config or config  # with the areas that the model has taken up
    local = LocalClassifier(config, model)
    return Pipeline(
        config,
        _language_model(config, settings, local) if settings.uses_language_model else local,
        release,
        find_related=_finder(config, model, MOST_OFFERED if settings.uses_language_model else MOST_RELATED, warn),
        checkout=Checkout(settings.source_dir) if settings.source_dir else None,
        workers=_LANGUAGE_MODEL_WORKERS if settings.uses_language_model else 1,
        sends_precedents=settings.uses_language_model,
    )


def choose_model(config: Config, model_path: Path | None, warn: Warn) -> Model:
    """The model at `model_path`, or else the configuration's, with the sentence encoder if one is configured."""
    model = _stored_model(config, model_path, warn).with_encoder(load_encoder(config, warn))
    has_warned = config.playbook.related.encoder and not model.encoder  # it could not be loaded
    if model.lacks_its_encoder and not has_warned:
        warn("The model was learned with another `related.encoder`, so its scores are less sure. Run `triage learn`.")
    return model


def _stored_model(config: Config, model_path: Path | None, warn: Warn) -> Model:
    """Load the model at `model_path`, or else the configuration's own.

    `model_path` comes from a cache, so losing it is only a warning. The configuration's own model must load.
    """
    if model_path is not None:
        try:
            model = load_model(model_path).for_config(config)
            if model.is_for_other_labels:
                raise ModelError(f"{model_path} was trained for another configuration's labels.")
            return model
        except ModelError as error:
            warn(f"{error} The configuration's own model is used instead.")
    return load_model(config.model_path).for_config(config) if config.model_path else Model(config=config)


def _finder(config: Config, model: Model, most: int, warn: Warn) -> Finder | None:
    """Make the finder of related issues, if there is an index or the configuration asks for one.

    With no index, the issues of one run are compared with one another.
    """
    if model.index and model.encoder and not model.encoder.made(model.index.vectors):
        warn("The index was made without this encoder, so related issues go by words alone. Run `triage learn`.")
    related = config.playbook.related
    is_wanted = model.index or related.encoder or related.comment or related.label
    return Finder(model.index, model.encoder, most) if is_wanted else None


def language_model_problem(config: Config, settings: ClassifierSettings) -> str | None:
    """Say why the language model cannot be reached, or return None if it can. `doctor` shows this."""
    return _language_model(config, settings, LocalClassifier(config, Model(config=config))).check_access()


def _language_model(config: Config, settings: ClassifierSettings, local: LocalClassifier) -> "LanguageModelClassifier":
    from triage.classify.llm import LanguageModelClassifier

    return LanguageModelClassifier(
        config,
        local,
        api_key=settings.api_key,
        base_url=settings.base_url,
        model=settings.model,
        combine=settings.classifier == "auto",
    )
