"""Trains a model. The same issues and configuration give the same bytes."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec

from triage.config import Config
from triage.errors import TriageError
from triage.issue import Issue
from triage.learn.examples import Examples
from triage.model import Model
from triage.model.encoder import Encoder


def train(issues: Sequence[Issue], config: Config, *, index: bool, encoder: Encoder | None = None) -> Model:
    """Train a model. With too little history it has no weights, and goes by the labels' descriptions."""
    require_libraries()
    from triage.learn.fitting import fit
    from triage.learn.indexing import build_index

    examples = Examples.of(issues, config)
    related = build_index(issues, config, encoder) if index else None
    return complete(Model(fit(examples, config), related, config).with_encoder(encoder), examples, config)


def complete(model: Model, examples: Examples, config: Config) -> Model:
    """Add what is learned beside the labels' weights: gravity, the need for a reproduction, and meaning."""
    from triage.learn.meaning import learn_meaning
    from triage.learn.resemblance import learn_resemblances

    gravity, reproduction = learn_resemblances(examples, config)
    meaning = learn_meaning(examples, config, model.encoder) if model.learned else None
    return replace(model, gravity=gravity, reproduction=reproduction, meaning=meaning)


def require_libraries() -> None:
    if not (find_spec("sklearn") and find_spec("scipy")):
        raise TriageError("Learning needs scikit-learn. Install it with: pip install scikit-learn")
