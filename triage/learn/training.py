"""Trains a model. The same issues and configuration give the same bytes."""

from collections.abc import Sequence
from importlib.util import find_spec

from triage.config import Config
from triage.errors import TriageError
from triage.issue import Issue
from triage.learn.examples import Examples
from triage.model import Model


def train(issues: Sequence[Issue], config: Config, *, index: bool) -> Model:
    """With too little history the model has no weights, and goes by the labels' descriptions."""
    require_libraries()
    from triage.learn.fitting import fit
    from triage.learn.indexing import build_index
    from triage.learn.resemblance import learn_resemblances

    examples = Examples.of(issues, config)
    related = build_index(issues, config) if index else None
    return Model(fit(examples, config), related, config, **learn_resemblances(examples, config))


def require_libraries() -> None:
    if not (find_spec("sklearn") and find_spec("scipy")):
        raise TriageError("Learning needs scikit-learn. Install it with: pip install scikit-learn")
