"""Builds the pipeline from settings, for the command line and the action alike."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from triage.classify.local import LocalClassifier
from triage.config import Config
from triage.pipeline import Pipeline
from triage.read.testnames import Checkout
from triage.read.versions import Release

Warn = Callable[[str], None]
CLASSIFIERS = ("auto", "local", "llm")


@dataclass(frozen=True)
class ClassifierSettings:
    classifier: str = "auto"
    api_key: str = field(default="", repr=False)
    base_url: str = ""
    model: str = ""
    model_path: Path | None = None
    source_dir: Path | None = None


def assemble(config: Config, settings: ClassifierSettings, release: Release | None, warn: Warn) -> Pipeline:
    checkout = Checkout(settings.source_dir) if settings.source_dir else None
    return Pipeline(config, LocalClassifier(config), release, checkout=checkout)
