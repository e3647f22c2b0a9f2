"""Measures the pipeline against maintainers' labels. It needs neither click nor rich."""

from triage.evaluate.evaluation import Evaluation
from triage.evaluate.replay import as_filed, evaluate

__all__ = ["Evaluation", "as_filed", "evaluate"]
