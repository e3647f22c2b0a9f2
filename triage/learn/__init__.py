"""Learning from a repository's history. Only this package needs scikit-learn."""

from triage.learn.history import read_history
from triage.learn.training import LearningReport, learn, train

__all__ = ["LearningReport", "learn", "read_history", "train"]
