"""The default classifier: the trained model, joined with evidence read from the text."""

from collections.abc import Sequence
from functools import cache, partial

from triage.assessment import Assessment, Choice, Finding, Severity
from triage.classify.evidence import EvidenceReader, Weights
from triage.classify.failing_tests import weigh_tests, with_operators
from triage.classify.general_model import general_model
from triage.classify.intake import IntakeFindings, judge_intake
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
        signals = reading.signals
        prediction = self._model.predict(parts, {name: weight.value for name, weight in signals.items()})
        kinds = general_model().kinds(parts, signals)
        scores = Scores(self._config, self._cutoff, prediction, reading.labels, signals, self._model.cue_gains, kinds)
        intake = judge_intake(facts, signals, kinds, prediction.kinds)
        queue = scores.queue()
        return Assessment(
            classifier="local",
            kind=intake.kind,
            only_asks=intake.only_asks,
            foreign=intake.foreign,
            queue=queue,
            sub_queue=scores.sub_queue(),
            labels=scores.chosen(intake.kind, queue.value),
            demanded=scores.demanded(),
            scores=scores.shown(),
            severity=_severity(signals, intake),
            gravity=prediction.gravity,
            transfer=_other_repository(reading.repositories),
            lacks_reproduction=self._lacks_reproduction(facts, signals, prediction.needs_reproduction),
            edge_case=intake.edge_case,
            from_fuzzer=signals["from_fuzzer"].finding(),
            expected_numerics=intake.expected_numerics,
            within_rounding=intake.within_rounding,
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


def _severity(signals: Weights, intake: IntakeFindings) -> dict[Severity, Finding]:
    found = {criterion: signals[criterion].finding() for criterion in Severity}
    # Reporters also call rounding and overflow "wrong", so the word counts for half where the issue is about those.
    called_wrong = signals[Severity.SILENTLY_WRONG].finding(1 - intake.edge_case.confidence / 2)
    found[Severity.SILENTLY_WRONG] = max(called_wrong, intake.wrong_result, key=lambda finding: finding.confidence)
    return {criterion: finding for criterion, finding in found.items() if finding.confidence}


def _other_repository(repositories: Weights) -> Choice[str] | None:
    """The repository that the cues speak for most, if any."""
    name = max(repositories, key=lambda name: repositories[name].value, default=None)
    if name is None:
        return None
    return Choice[str](value=name, confidence=repositories[name].value, evidence=repositories[name].evidence)
