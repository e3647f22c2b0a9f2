"""The default classifier: the trained model, joined with evidence read from the text."""

from collections.abc import Sequence
from functools import cache, partial

from triage.assessment import Assessment, Choice, Finding, Severity
from triage.classify.evidence import EvidenceReader, Weights
from triage.classify.failing_tests import weigh_tests, with_operators
from triage.classify.kind import judge_kind
from triage.classify.scores import Scores
from triage.config import Config
from triage.issue import Related
from triage.model import Model
from triage.read.facts import Facts


class LocalClassifier:
    def __init__(self, config: Config, model: Model, reader: EvidenceReader | None = None) -> None:
        self._config = config
        self._model = model
        self._cutoff = cache(partial(model.cutoff, target_precision=config.playbook.certainty.target_precision))
        self._evidence = reader or EvidenceReader(config)

    def assess(self, facts: Facts, precedents: Sequence[Related] = ()) -> Assessment:
        parts = with_operators(facts)
        reading = self._evidence.read(parts)
        weigh_tests(facts, self._config, reading)
        prediction = self._model.predict(parts, {name: weight.value for name, weight in reading.signals.items()})
        scores = Scores(self._config, self._cutoff, prediction, reading.labels, reading.signals)
        signals, project = reading.signals, self._config.playbook.project
        kind = judge_kind(parts, signals, prediction.kinds, {project.name.lower(), *project.packages})
        queue = scores.queue()
        return Assessment(
            classifier="local",
            kind=kind,
            queue=queue,
            sub_queue=scores.sub_queue(),
            labels=scores.chosen(kind, queue.value),
            scores=scores.shown(),
            severity=_severity(signals),
            gravity=prediction.gravity,
            transfer=_home(reading.repositories),
            lacks_reproduction=self._lacks_reproduction(facts, signals, prediction.needs_reproduction),
            edge_case=signals["edge_case"].finding(),
            from_fuzzer=signals["from_fuzzer"].finding(),
            expected_numerics=signals["expected_numerics"].finding(),
            compiled_collective=signals["compiled_collective"].finding(),
            works_on_release=signals["works_on_release"].finding(),
        )

    def _lacks_reproduction(self, facts: Facts, signals: Weights, learned: Finding | None) -> Finding:
        """The cues and history speak for it as independent chances, and a script speaks against it."""
        cued = signals["lacks_reproduction"]
        chance = 1 - (1 - cued.support) * (1 - (learned.confidence if learned else 0))
        # A script in an answer counts by itself, since the one in the body may be the very one that cannot be run.
        in_answers = (self._evidence.read(parts).signals["script"].value for parts in facts.answers)
        script = max([signals["script"].value, *in_answers])
        return Finding(confidence=chance * (1 - cued.against) * (1 - script), evidence=cued.evidence)


def _severity(signals: Weights) -> dict[Severity, Finding]:
    found = {criterion: signals[criterion].finding() for criterion in Severity if signals[criterion].value}
    if Severity.SILENTLY_WRONG in found:  # rounding and overflow at a dtype's limits are no such result (5a)
        found[Severity.SILENTLY_WRONG] = signals[Severity.SILENTLY_WRONG].finding(1 - signals["edge_case"].value / 2)
    return found


def _home(repositories: Weights) -> Choice[str] | None:
    name = max(repositories, key=lambda name: repositories[name].value, default=None)
    if name is None:
        return None
    return Choice[str](value=name, confidence=repositories[name].value, evidence=repositories[name].evidence)
