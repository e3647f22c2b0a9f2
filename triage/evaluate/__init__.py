"""Measures the pipeline against maintainers' labels. It needs neither click nor rich."""

from triage.evaluate.evaluation import Evaluation
from triage.evaluate.replay import evaluate

__all__ = ["Evaluation", "evaluate"]
