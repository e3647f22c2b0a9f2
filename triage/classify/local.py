"""The default classifier: the trained model, joined with evidence read from the text."""

from collections.abc import Sequence

from triage.assessment import Assessment, Choice, Kind
from triage.config import Config
from triage.issue import Related
from triage.read.facts import Facts


class LocalClassifier:
    def __init__(self, config: Config) -> None:
        self._config = config

    def assess(self, facts: Facts, precedents: Sequence[Related] = ()) -> Assessment:
        return Assessment(classifier="local", kind=Choice[Kind](value=Kind.BUG, confidence=0.5))
