"""The classify stage, and the one interface that the local and language-model classifiers share."""

from collections.abc import Sequence
from typing import Protocol

from triage.assessment import Assessment
from triage.issue import Related
from triage.read.facts import Facts


class Classifier(Protocol):
    def assess(self, facts: Facts, precedents: Sequence[Related] = ()) -> Assessment:
        """Describe one issue. Safe to call from several threads."""
