"""Measures the pipeline against maintainers' labels. It needs neither click nor rich."""

from triage.evaluate.replay import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate"]
