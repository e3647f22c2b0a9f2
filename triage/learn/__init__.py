"""Learning from a repository's history. It imports scikit-learn only once it trains."""

from triage.learn.history import read_history
from triage.learn.relearning import learn
from triage.learn.report import LearningReport
from triage.learn.training import train

__all__ = ["LearningReport", "learn", "read_history", "train"]
