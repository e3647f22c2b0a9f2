"""The tables that show what each of a repository's rules and cues is worth on real issues."""

from collections import Counter
from collections.abc import Iterable, Sequence

from triage.assessment import Frozen, Severity
from triage.classify.local import LocalClassifier
from triage.config import Config
from triage.config.rules import Rule
from triage.decide import Case, decide
from triage.evaluate.comparison import Comparison, Judge
from triage.evaluate.shares import Share
from triage.issue import Issue
from triage.model import Model
from triage.model.cues import CompiledCue, CueMatch, CueReader
from triage.pipeline import Verdict
from triage.plan import Plan
from triage.read.conditions import rules_that_apply
from triage.read.facts import Facts
from triage.read.history import as_arrived
from triage.read.parts import Parts
from triage.support.names import Names

Cell = str | int | float | Share | None

_RULES_NOTE = (
    "The maintainers agreed with a rule when they handled the issue, gave it the rule's labels and type, and chose no "
    "other assignee. "
    "A condition on labels sees those that the issue arrived with, and what the classifier and earlier rules add."
)

_CUES_NOTE = (
    "The least useful come first. Helped counts the mistakes made only without a cue, and Harmed those made "
    "only with it."
)


class Section(Frozen):
    key: str  # its name for programs that read the JSON, such as "rules"
    title: str
    note: str = ""  # a sentence or two on how to read it
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]  # the terminal shows the first rows, so put the most telling first


def rules_section(compared: Sequence[Comparison], config: Config) -> Section | None:
    """Make the table of rules, in their order. Returns None when there are no rules or no issues."""
    rules = config.playbook.pass_rules
    if not (rules and compared):
        return None
    fired_on: dict[int, list[Comparison]] = {id(rule): [] for rule in rules}
    for comparison in compared:
        for rule in _rules_fired(comparison, config):
            fired_on[id(rule)].append(comparison)
    rows = tuple(_rule_row(rule, fired_on[id(rule)], len(compared)) for rule in rules)
    return Section(key="rules", title="Rules", note=_RULES_NOTE, columns=("Rule", "Fires", "Agreed"), rows=rows)


def _rules_fired(comparison: Comparison, config: Config) -> Iterable[Rule]:
    """Work out again which rules apply. The plan omits what is there already and what the guard forbids."""
    verdict = comparison.verdict
    if verdict.assessment is None:
        return ()
    of_steps = (reason for reason in verdict.plan.reasons if not reason.is_from_a_rule)
    case = Case(Facts(verdict.issue, config.playbook), verdict.assessment, config)
    conditions = case.conditions([*case.issue.labels, *(name for reason in of_steps for name in reason.labels)])
    return rules_that_apply(config.playbook.pass_rules, conditions)


def _rule_row(rule: Rule, fired_on: list[Comparison], replayed: int) -> tuple[Cell, ...]:
    answers = (_agreements(rule, each.labelled, each.judge) for each in fired_on)
    return _name(rule), Share(hits=len(fired_on), total=replayed), Share.of(all(each) for each in answers if each)


def _name(rule: Rule) -> str:
    """Name a rule. One without a name is shown with what it gives, since rules may share a condition."""
    review = "review" if rule.review else None
    given = filter(None, (*rule.add, review, rule.comment, rule.ask, *rule.assign, *rule.mention, rule.type))
    return rule.name or f"{rule.title} → {', '.join(given)}"


def _agreements(rule: Rule, issue: Issue, judge: Judge) -> list[bool]:
    """Whether the maintainers did the same, for each of the rule's actions that the history can judge."""
    same_assignee = bool(Names(rule.assign) & issue.assignees) if rule.assign and issue.assignees else None
    same_type = None if issue.opening_type else judge.issue_type(rule.type)  # a rule never changes a type
    answers = (*judge.labels(rule.add).values(), same_type, same_assignee)
    return [answer for answer in answers if answer is not None]


def cues_section(issues: Iterable[Issue], config: Config, model: Model) -> Section:
    """Plan each handled issue again without each cue that fires on it, with the local classifier."""
    reader = _SilencingReader(config)
    classifier = LocalClassifier(config, model, reader)
    counts = {cue: Counter[str]() for cue in reader.cues}

    def compare(facts: Facts, labelled: Issue, without: CompiledCue | None) -> Comparison:
        reader.silenced = without
        plan = decide(Case(facts, classifier.assess(facts), config))
        return Comparison(Verdict(facts.issue, plan), labelled, config)

    for issue in (issue for issue in issues if issue.was_handled):
        facts = Facts(as_arrived(issue), config.playbook)
        reader.found.clear()
        usual = compare(facts, issue, None)
        for cue in {match.source for found in reader.found.values() for match in found}:
            other, holds = compare(facts, issue, cue), _holds(cue, usual.judge, config)
            counts[cue].update(
                fired=1,
                judged=holds is not None,
                right=holds == (cue.cue.weight > 0),
                changed=_actions(other.plan) != _actions(usual.plan),
                helped=len(_mistakes(other, config) - _mistakes(usual, config)),
                harmed=len(_mistakes(usual, config) - _mistakes(other, config)),
            )
    ranked = sorted(counts.items(), key=lambda pair: _usefulness(pair[1]))
    rows = tuple(_cue_row(cue, count) for cue, count in ranked)
    columns = ("Cue", "Fired", "Right", "Plans changed", "Helped", "Harmed")
    return Section(key="cues", title="Each cue", note=_CUES_NOTE, columns=columns, rows=rows)


def _usefulness(count: Counter[str]) -> tuple[int, ...]:
    return count["helped"] - count["harmed"], count["changed"], count["fired"]


def _cue_row(cue: CompiledCue, count: Counter[str]) -> tuple[Cell, ...]:
    right = Share(hits=count["right"], total=count["judged"])
    return f"{cue.target}: {cue.name}", count["fired"], right, count["changed"], count["helped"], count["harmed"]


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


def _holds(cue: CompiledCue, judge: Judge, config: Config) -> bool | None:
    """Whether the cue's target is true of the issue. None when no label can tell."""
    if cue.table == "labels":
        return judge.label(cue.target)
    if cue.table == "repositories":
        return False  # the maintainers labelled it here
    if cue.target == "general_queue":
        return not any(map(config.queue_of, judge.given))
    meaning = _labels_that_mean(cue.target, config)
    return judge.gave_any(meaning) if meaning else None


def _labels_that_mean(signal: str, config: Config) -> Sequence[str]:
    names, numerics = config.playbook.labels, config.playbook.numerics
    if signal in set(Severity) and names.grave:
        return names.grave
    meanings: dict[str, Sequence[str]] = {"lacks_reproduction": names.needs_reproduction}
    if numerics:
        meanings |= {"edge_case": [numerics.label], "from_fuzzer": list(filter(None, [numerics.fuzzer_label]))}
    meanings |= {str(name): [label] for name, label in names.signals.items()}
    meanings |= {str(kind): labels for kind, labels in names.kinds.items()}
    return meanings.get(signal, ())


def _mistakes(each: Comparison, config: Config) -> set[str]:
    """Each label that is wrong or missing, a close or transfer of an issue that they kept, and a buried report."""
    found = {name for name in each.judge.given ^ set(each.plan.add_labels) if name in config.proposable}
    if each.wrongly_ejected:
        found.add(" ejected")
    if each.judge.grave_labels and not each.is_flagged:
        found.add(" buried")
    return found - each.judge.left_on


def _actions(plan: Plan) -> object:
    return set(plan.add_labels), plan.templates, plan.close, plan.transfer_to
