"""The default classifier: the scorer's chances, and what the cues and the grammar find."""

import re
from collections.abc import Sequence
from itertools import starmap
from textwrap import shorten

from triage.assessment import MORE_LIKELY_THAN_NOT, Assessment, Choice, Finding, Kind, Severity
from triage.classify.kind import judge_kind, judge_spam
from triage.classify.labels import LabelChooser
from triage.classify.numerics import Numerics, judge_numerics
from triage.classify.question import prove_only_asks, unless_unread
from triage.config import Config
from triage.config.labels import matches
from triage.issue import Related
from triage.model import Model
from triage.model.cues import CueReader, CueTotals
from triage.model.explanation import Explainer
from triage.model.featuriser import Description, Featuriser
from triage.model.keywords import prefix_of
from triage.model.language import is_in_own_language, judge_foreign
from triage.model.targets import GRAVE, UNREPRODUCIBLE, kind_target
from triage.read.facts import Facts
from triage.read.form import read_form
from triage.read.parts import Parts
from triage.read.sentences import sentences

_WORDS_FOR_AN_AREA = ("area", "component", "module", "package", "product")
_STATES_RESULTS = 0.7  # how surely stated results make a bug report, unless a cue is as sure of another kind
_LONGEST_QUOTATION = 150  # characters
_CLOSE_PRECEDENT = 0.3  # the similarity of words from which a grave issue is worth showing as evidence


class LocalClassifier:
    def __init__(self, config: Config, model: Model, reader: CueReader | None = None) -> None:
        self._config = config
        self.model = model
        self._featuriser = Featuriser(config, model.encoder, reader)
        untaught = (name for name in config.areas if name not in model.scorer.taught)
        families = {word for name in untaught for word in re.findall(r"\w{3,}", prefix_of(name))}
        self._area_fields = re.compile(rf"\b(?:{'|'.join([*sorted(families), *_WORDS_FOR_AN_AREA])})", re.I)

    def assess(self, facts: Facts, precedents: Sequence[Related] = ()) -> Assessment:
        return self.assess_all([facts], [precedents])[0]

    def assess_all(self, batch: Sequence[Facts], precedents: Sequence[Sequence[Related]]) -> list[Assessment]:
        return list(starmap(with_labels, self.read(batch, precedents)))

    def assess_with_chooser(self, facts: Facts, precedents: Sequence[Related] = ()) -> tuple[Assessment, LabelChooser]:
        """The assessment and its label chooser, whose chances a language model can then revise."""
        [(found, chooser)] = self.read([facts], [precedents])
        return with_labels(found, chooser), chooser

    def read(
        self, batch: Sequence[Facts], precedents: Sequence[Sequence[Related]]
    ) -> list[tuple[Assessment, LabelChooser]]:
        """For each issue, an assessment that has no labels yet, and the chooser that `with_labels` takes them from."""
        described = self._featuriser.describe(batch)
        chances = self.model.scorer.score([issue.features for issue in described])
        numerics = list(map(judge_numerics, batch, (issue.cues.signals for issue in described)))
        only_asks = [unless_unread(prove_only_asks(facts.parts), facts) for facts in batch]
        return list(map(self._judge, batch, precedents, described, chances, numerics, only_asks))

    def _judge(
        self,
        facts: Facts,
        precedents: Sequence[Related],
        issue: Description,
        chances: dict[str, float],
        numerics: Numerics,
        only_asks: Finding,
    ) -> tuple[Assessment, LabelChooser]:
        model, signals = self.model, issue.cues.signals
        taught = model.scorer.taught
        linear = model.learned.linear if model.learned else None
        explainer = Explainer(issue.excerpt, self._featuriser.keywords, issue.phrases, issue.features.terms, linear)
        answered = self._answered_areas(facts)
        chooser = LabelChooser(self._config, model.scorer, model.cutoffs, issue, chances, explainer.explain, answered)
        own_kinds = {kind: chances[kind_target(kind)] for kind in issue.kinds if kind_target(kind) in taught}
        kind = judge_kind(facts, signals, issue.kinds, own_kinds, only_asks)
        is_plainly_no_bug = kind.value is not Kind.QUESTION and signals[kind.value].value >= _STATES_RESULTS
        if numerics.states_results and not (kind.value is Kind.BUG or is_plainly_no_bug or only_asks.confidence):
            kind = Choice[Kind](value=Kind.BUG, confidence=_STATES_RESULTS, evidence="it states results")
        foreign, queue = judge_foreign(facts.parts), chooser.queue()
        is_learned = UNREPRODUCIBLE in taught and not issue.excerpt.code  # the cues judge a report with code
        unreproducible = chances[UNREPRODUCIBLE] if is_learned else 0
        found = Assessment(
            classifier="local",
            kind=kind,
            only_asks=only_asks,
            spam=judge_spam(facts.parts, facts.issue.body),
            foreign=foreign,
            is_own_language=bool(foreign.confidence) and is_in_own_language(facts.parts, model.own_word_keys),
            queue=queue,
            sub_queue=chooser.sub_queue(queue.value),
            demanded=chooser.demanded_by_the_user(),
            severity={harm: self._quoting(each, facts.parts) for harm, each in _severity(signals, numerics).items()},
            gravity=self._gravity(chances[GRAVE], precedents) if GRAVE in taught else None,
            transfer=_other_repository(issue.cues.repositories),
            lacks_reproduction=self._lacks_reproduction(facts, signals, unreproducible),
            edge_case=numerics.edge_case,
            from_fuzzer=signals["from_fuzzer"].finding(),
            expected_numerics=signals["expected_numerics"].finding(),
            within_rounding=numerics.within_rounding,
            compiled_collective=signals["compiled_collective"].finding(),
            works_on_release=signals["works_on_release"].finding(),
        )
        return found, chooser

    def _answered_areas(self, facts: Facts) -> frozenset[str]:
        """The areas that the reporter chose in a form field such as "Component", unless history has taught them."""
        if not self._area_fields.search(facts.parts.form):
            return frozenset()
        fields = (field for name, field in read_form(facts.issue.body).items() if self._area_fields.search(name))
        named = (name for each in fields for text in each.choices for name in self._featuriser.keywords.named_in(text))
        return frozenset(name for name in named if self._config.is_area(name) and name not in self.model.scorer.taught)

    def _quoting(self, finding: Finding, parts: Parts) -> Finding:
        """Quote the sentence that holds the cues' words. Nobody can judge a report by "previously; now"."""
        if finding.confidence < self._config.playbook.certainty.finding:  # then no plan shows it
            return finding
        cued = finding.evidence.lower().split("; ")
        said = sentences("\n".join([parts.title, parts.prose, *parts.errors, parts.output]))
        sentence = max(said, key=lambda sentence: sum(words in sentence.lower() for words in cued), default="")
        places = [place for words in cued if words and (place := sentence.lower().find(words)) >= 0]
        if not places:
            return finding
        start = sentence.rfind(" ", 0, max(min(places) - _LONGEST_QUOTATION // 3, 0)) + 1
        quotation = shorten(sentence[start:], _LONGEST_QUOTATION, placeholder="…")
        return Finding(confidence=finding.confidence, evidence="…" * bool(start) + quotation)

    def _gravity(self, chance: float, precedents: Sequence[Related]) -> Finding:
        """The evidence is a similar issue that people found grave, since no single word lets a person judge this."""
        alike = (
            f"#{other.number} is similar, and was labelled {name}"
            for other in precedents
            for name in other.labels
            if other.similarity >= _CLOSE_PRECEDENT and matches(name, self._config.playbook.labels.grave)
        )
        return Finding(confidence=chance, evidence=next(alike, ""))

    def _lacks_reproduction(self, facts: Facts, signals: CueTotals, learned: float) -> Finding:
        """The cues and history each add to the chance that a reproduction is lacking, and a script lowers it."""
        cued = signals["lacks_reproduction"]
        chance = 1 - (1 - cued.support) * (1 - learned)
        # A script in an answer counts by itself, since the one in the body may be the very one that cannot be run.
        in_answers = (self._featuriser.reader.read(parts).signals["script"].value for parts in facts.answers)
        script = max([signals["script"].value, *in_answers])
        return Finding(confidence=chance * (1 - cued.against) * (1 - script), evidence=cued.evidence)


def with_labels(found: Assessment, chooser: LabelChooser) -> Assessment:
    """Add the parts of an assessment that depend on the cut-offs."""
    labels = chooser.to_add(found.kind, found.queue.value)
    issue_type = chooser.issue_type()
    types = {"issue_type": issue_type, "likely_type": issue_type or chooser.issue_type(enough=MORE_LIKELY_THAN_NOT)}
    chosen = {"labels": labels, "suggestions": chooser.to_suggest(labels), **types}
    return found.model_copy(update={**chosen, "scores": chooser.shown(labels), "named": dict(chooser.named)})


def _severity(signals: CueTotals, numerics: Numerics) -> dict[Severity, Finding]:
    found = {criterion: signals[criterion].finding() for criterion in Severity if signals[criterion].value}
    # Reporters also call rounding and overflow "wrong", so the word counts for half where the issue is about those.
    called_wrong = signals[Severity.SILENTLY_WRONG].finding(1 - numerics.edge_case.confidence / 2)
    found[Severity.SILENTLY_WRONG] = max(called_wrong, numerics.wrong_result, key=lambda finding: finding.confidence)
    return {criterion: finding for criterion, finding in found.items() if finding.confidence}


def _other_repository(repositories: CueTotals) -> Choice[str] | None:
    """The repository that the cues speak for most, if any."""
    name = max(repositories, key=lambda name: repositories[name].value, default=None)
    if name is None:
        return None
    return Choice[str](value=name, confidence=repositories[name].value, evidence=repositories[name].evidence)
