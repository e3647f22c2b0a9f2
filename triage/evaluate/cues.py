"""What each cue is worth on real issues: how often it fires, how often rightly, and what is lost without it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from triage.assessment import Frozen, Severity
from triage.classify.local import LocalClassifier
from triage.config import Config
from triage.decide import Case, decide
from triage.evaluate.comparison import Judge
from triage.issue import Issue
from triage.model import Model
from triage.model.cues.reader import CompiledCue, CueMatch, CueReader
from triage.plan import Plan
from triage.read.facts import Facts
from triage.read.history import as_arrived
from triage.read.parts import Parts


class CueFigures(Frozen):
    table: str  # labels, signals or repositories
    target: str
    name: str
    fired: int = 0  # issues in which it matched
    judged: int = 0  # those of them for which the maintainers' labels say whether it was right
    right: int = 0
    changed: int = 0  # issues whose plan is different without it
    helped: int = 0  # mistakes that the plans make only without it
    harmed: int = 0  # mistakes that the plans make only with it


def cue_figures(handled: Iterable[Issue], config: Config, model: Model) -> tuple[CueFigures, ...]:
    """Plan each issue again without each cue that fires on it, with the local classifier. The least useful come first.

    The issues are those of a history that maintainers have handled.
    """
    reader = _SilencingReader(config)
    classifier = LocalClassifier(config, model, reader)
    counts: dict[CompiledCue, Counter[str]] = defaultdict(Counter)

    def plan(facts: Facts, without: CompiledCue | None) -> Plan:
        reader.silenced = without
        return decide(Case(facts, classifier.assess(facts), config))

    for issue in handled:
        facts, truth = Facts(as_arrived(issue), config.playbook), _Truth(issue, config)
        reader.found.clear()
        usual = plan(facts, None)
        mistakes = truth.mistakes(usual)
        for cue in {match.source for found in reader.found.values() for match in found}:
            other, holds = plan(facts, cue), truth.holds(cue)
            counts[cue].update(
                fired=1,
                judged=holds is not None,
                right=holds == (cue.cue.weight > 0),
                changed=_actions(other) != _actions(usual),
                helped=len(truth.mistakes(other) - mistakes),
                harmed=len(mistakes - truth.mistakes(other)),
            )
    figures = (CueFigures(table=cue.table, target=cue.target, name=cue.name, **counts[cue]) for cue in reader.cues)
    return tuple(sorted(figures, key=lambda each: (each.helped - each.harmed, each.changed, each.fired)))


class _SilencingReader(CueReader):
    """Reads each text once, and can then leave out one cue."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.found: dict[str, list[CueMatch]] = {}
        self.silenced: CompiledCue | None = None

    def matches(self, parts: Parts) -> list[CueMatch]:
        if (key := repr(parts)) not in self.found:
            self.found[key] = super().matches(parts)
        return [match for match in self.found[key] if match.source is not self.silenced]


class _Truth:
    """What the maintainers' labels say about one issue."""

    def __init__(self, issue: Issue, config: Config) -> None:
        self._config = config
        self._names = config.playbook.labels
        self._judge = Judge(issue, config)
        self._given = self._judge.given
        self._folded = {name.casefold() for name in self._given}

    def holds(self, cue: CompiledCue) -> bool | None:
        """Whether the cue's target is true of the issue. None when no label can tell."""
        config = self._config
        if cue.table == "labels":
            return self._judge.label(cue.target)
        if cue.table == "repositories":
            return False  # the maintainers labelled it here
        if cue.target == "general_queue":
            return not any(map(config.queue_of, self._given))
        meaning = self._labels_that_mean(cue.target)
        return self._has_any(meaning) if meaning else None

    def mistakes(self, plan: Plan) -> set[str]:
        """Each label that is wrong or missing, a close or transfer of an issue that they kept, and a buried report."""
        found = ((self._given ^ set(plan.add_labels)) & self._config.proposable.keys()) - self._judge.left_on
        if plan.transfer_to or (plan.close and not self._has_any(self._names.kinds.get("question", ()))):
            found.add(" ejected")
        if self._has_any(self._names.grave) and self._names.review not in plan.add_labels:
            found.add(" buried")
        return found

    def _labels_that_mean(self, signal: str) -> Sequence[str]:
        names, numerics = self._names, self._config.playbook.numerics
        if signal in set(Severity) and names.grave:
            return names.grave
        meanings: dict[str, Sequence[str]] = {"lacks_reproduction": names.needs_reproduction}
        if numerics:
            meanings |= {"edge_case": [numerics.label], "from_fuzzer": list(filter(None, [numerics.fuzzer_label]))}
        meanings |= {str(name): [label] for name, label in names.signals.items()}
        meanings |= {str(kind): labels for kind, labels in names.kinds.items()}
        return meanings.get(signal, ())

    def _has_any(self, labels: Sequence[str]) -> bool:
        return any(name.casefold() in self._folded for name in labels)


def _actions(plan: Plan) -> object:
    return set(plan.add_labels), plan.templates, plan.close, plan.transfer_to
