"""Builds a digest: reads the issues, plans those that may need a person, and counts."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from triage.apply.label_setup import essential_labels, require_labels
from triage.assemble import ClassifierSettings, assemble_around, choose_model
from triage.assessment import Assessment
from triage.classify import Classifier
from triage.classify.local import LocalClassifier
from triage.config import Config
from triage.decide import Duty
from triage.decide.owed import why_at_rest
from triage.digest import figures
from triage.digest.advice import advise
from triage.digest.contents import Correction, Digest, Mistake, Repeat
from triage.digest.figures import reported_again
from triage.digest.handling import Handling
from triage.digest.pending import (
    MOST_RELATED,
    Entry,
    as_first_met,
    duty_of,
    is_unattended,
    most_urgent_first,
    shown_needs,
)
from triage.digest.reading import read_bodies, read_issues
from triage.evaluate.shares import Share
from triage.github.errors import GitHubError
from triage.github.lookups import Lookups, OtherIssue
from triage.github.repository import Repository
from triage.github.snapshot import Snapshot
from triage.issue import Issue, Related, is_bot
from triage.live.related import as_they_are_now, stale_related, with_current_related, with_live_candidates
from triage.model.duplicates.judging import MOST_OFFERED
from triage.pipeline import Pipeline, Verdict
from triage.read.facts import Facts
from triage.read.standing import untouchable
from triage.support.errors import Warn, WarnOnce
from triage.timeline.history import Timeline
from triage.timeline.queue import SameAs

MOST_JUDGED = 50  # of the newest issues that need a person; each costs one request of the model's and one of GitHub's


@dataclass(frozen=True)
class _Judge:
    """The local classifier, with the language model's `same_as` for some issues."""

    local: Classifier
    language_model: Classifier
    lookups: Lookups
    numbers: Collection[int]
    same_as: dict[int, dict[int, float]]

    def assess(self, facts: Facts, precedents: Sequence[Related] = ()) -> Assessment:
        found, number = self.local.assess(facts, precedents), facts.issue.number
        if number in self.numbers and number not in self.same_as and precedents:
            found = found.model_copy(update={"warnings": self._ask(facts, precedents)})
        if number not in self.same_as:
            return found
        passed_over = dict.fromkeys([other.number for other in precedents if not other.is_named][:MOST_OFFERED], 0.0)
        return found.model_copy(update={"same_as": passed_over | self.same_as[number]})

    def _ask(self, facts: Facts, precedents: Sequence[Related]) -> tuple[str, ...]:
        """Note the answer, if there is one, and return the warnings. A title is sent only as it is on GitHub now."""
        try:
            self.lookups.look_up(issues=stale_related(precedents))
        except GitHubError as error:
            return (f"The language model was not asked about #{facts.issue.number}, since a look-up failed. {error}",)
        answer = self.language_model.assess(facts, as_they_are_now(precedents, self.lookups.other_issues))
        if answer.classifier != "local":
            self.same_as[facts.issue.number] = {other: sure for other, sure in answer.same_as.items() if sure}
        return answer.warnings


def with_judge(
    pipeline: Pipeline,
    local: Classifier,
    lookups: Lookups,
    numbers: Collection[int],
    same_as: dict[int, dict[int, float]],
) -> Pipeline:
    """The pipeline, asking its language model only about those of the issues that `same_as` lacks. It fills that in."""
    lookups.with_text = True
    return replace(pipeline, classifier=_Judge(local, pipeline.classifier, lookups, numbers, same_as))


DEFAULT_DAYS = 30
_EVER = datetime.min.replace(tzinfo=UTC)
_OVERDUE = timedelta(days=1)  # a sweep has had its turn with a new issue by then
_MOST_ASKED_ABOUT = 30  # issues whose dismissed suggestions are looked up, at a request each
_LONGEST_WAIT = timedelta(minutes=10)  # for a rate limit; a longer one leaves the digest incomplete


def build_digest(
    repository: Repository,
    config: Config,
    days: int = DEFAULT_DAYS,
    model_path: Path | None = None,
    *,
    settings: ClassifierSettings | None = None,
    same_as: SameAs | None = None,
) -> Digest:
    """The digest of the last `days`, or with 0, of the whole open backlog. The local model explains each issue.

    With `settings` that name a language model, that chooses the originals of the issues that `same_as` lacks.
    """
    warn, lookups = WarnOnce(messages=list(config.warnings)), Lookups(repository)
    repository.client.longest_wait = _LONGEST_WAIT
    lookups.look_up(essential_labels(config))
    require_labels(lookups, config, writing=False)
    model = choose_model(config, model_path, warn)
    pipeline = assemble_around(model, config, settings or ClassifierSettings("local"), None, warn)
    config = pipeline.config
    since = _now(repository) - timedelta(days=days or DEFAULT_DAYS)
    snapshots, stopped = read_issues(repository, config.playbook, since, whole_backlog=not days)
    now = max([_now(repository), *(each.updated_at for each in snapshots)])  # this machine's clock may be slow
    lookups.roles |= _assumed_roles(snapshots)
    issues = [Handling(Timeline(each, config, repository.name, lookups)) for each in snapshots]
    handled = [each for each in issues if each.is_handled and each.at >= since]

    opened_since = since if days else _EVER
    needs = {each.issue.number: shown_needs(each, opened_since, now) for each in issues}
    to_plan = [each for each in issues if needs[each.issue.number] or is_unattended(each, opened_since)]
    bodies, stopped = ({}, stopped) if stopped else read_bodies(repository, [each.history.snapshot for each in to_plan])
    newest = [each.issue.number for each in to_plan][-MOST_JUDGED:] if pipeline.sends_precedents else []
    answers = {number: dict(same_as[number]) for number in newest if same_as and number in same_as}
    if to_plan and not stopped:
        pipeline = with_live_candidates(replace(pipeline, workers=1), repository, warn, single=False)
    if pipeline.sends_precedents:
        pipeline = with_judge(pipeline, LocalClassifier(config, model), lookups, set(newest) & bodies.keys(), answers)
    planned = [(each, pipeline.plan(as_first_met(each, bodies.get(each.issue.number, "")), now)) for each in to_plan]
    planned = [(each, verdict) for each, verdict in planned if not _is_queue(verdict.issue, repository)]
    repeats = {} if stopped else reported_again(snapshots, repository.name, since)
    current = {} if stopped else _look_up(lookups, [verdict for _, verdict in planned], repeats, warn)
    entries = [
        Entry(
            each,
            needs[each.issue.number],
            is_unattended(each, opened_since),
            with_current_related(verdict, current),
            lookups,
            now,
        )
        for each, verdict in planned
    ]

    read_whole = [(each, verdict) for each, verdict in planned if each.issue.number in bodies]
    missed = [each.issue.number for each, verdict in read_whole if _is_overdue(each, verdict, since, now)]
    url = snapshots[0].issue.url.rpartition("/issues/")[0] if snapshots else ""
    if stopped:
        warn(f"The digest is incomplete, because not every issue could be read. {stopped}")
    elif withheld := sum(each.issue.number not in bodies for each in to_plan):
        warn(f"GitHub withheld the body of {withheld:,} of the issues that need a person.")
    if missed:
        warn(
            f"The bot has left {len(missed):,} of the new issues untouched for over a day, the latest being "
            f"#{missed[-1]}. Check that its workflows are running."
        )
    for warning in (warning for _, verdict in planned for warning in verdict.warnings):
        warn(warning)
    counted = [*handled, *_passed_over(issues, since)]
    labels = figures.by_label(counted)
    corrections = Counter(kind for each in handled for kind in each.corrections)
    return Digest(
        repository=repository.name,
        url=url,
        days=days,
        figures_days=days or DEFAULT_DAYS,
        since=since,
        until=now,
        complete=stopped is None,
        warnings=tuple(warn.messages),
        needs_person=most_urgent_first(entries),
        repeats=tuple(
            Repeat(number=number, title=issue.title, url=f"{url}/issues/{number}", closed=issue.closed, reports=reports)
            for number, reports in repeats.items()
            if (issue := current.get(number))
        ),
        unknown_labels=_unknown_labels(issues, since),
        waiting_for_reporter=sum(_waits_for_reporter(each, now) for each in issues),
        unhandled=tuple(missed),
        handled=len(handled),
        corrected=sum(bool(each.corrections) for each in handled),
        corrected_share=figures.corrected_share(handled),
        left_on=figures.left_on_share(counted),
        found=figures.found_share(counted, config),
        corrections={kind: corrections[kind] for kind in Correction},
        flagged=sum(each.flagged for each in handled),
        closed=sum(each.closed for each in handled),
        missed_grave=Share.of(each.missed_grave for each in handled if each.found_grave),
        time_to_first_label=figures.time_to_first_label(handled),
        labels=labels,
        weeks=figures.by_week(handled, since, now),
        mistakes=_mistakes(handled),
        advice=advise(counted, labels, config),
        requests=repository.requests,
        same_as=answers,
    )


def _now(repository: Repository) -> datetime:
    return repository.clock.now().astimezone(UTC).replace(microsecond=0)


def _passed_over(issues: Sequence[Handling], since: datetime) -> list[Handling]:
    """The new issues to which the bot added nothing. It leaves no trace there, so they count from its first act on."""
    start = max(since, min((each.at for each in issues if each.is_handled), default=datetime.max.replace(tzinfo=UTC)))
    untraced = (each for each in issues if not (each.is_handled or each.history.ledger.undone))
    return [each for each in untraced if each.issue.created_at and each.issue.created_at >= start]


def _is_queue(issue: Issue, repository: Repository) -> bool:
    return issue.is_queue or (issue.looks_like_the_queue and issue.author == repository.viewer)


def _is_overdue(handling: Handling, verdict: Verdict, since: datetime, now: datetime) -> bool:
    """Whether the bot should have changed this new issue by now, which shows that it has stopped running."""
    opened = handling.issue.created_at
    if not (opened and since <= opened <= now - _OVERDUE) or handling.is_handled or handling.history.ledger.undone:
        return False
    return duty_of(handling, now) is Duty.FIRST_PASS and bool(verdict.plan.add_labels)


def _look_up(
    lookups: Lookups, verdicts: Sequence[Verdict], repeats: Iterable[int], warn: Warn
) -> dict[int, OtherIssue | None]:
    """Look up which suggestions people have dismissed, and return the issues to be named as they are now."""
    stale = stale_related(other for each in verdicts for other in each.related[:MOST_RELATED])
    try:
        lookups.look_up(issues=sorted({*repeats, *stale}))
        for number in [each.plan.number for each in verdicts if each.plan.suggest_labels][-_MOST_ASKED_ABOUT:]:
            lookups.look_up_suggestions(number)
    except GitHubError as error:
        warn(f"Related issues are left out, since they could not be looked up. {error}")
    return lookups.other_issues


def _unknown_labels(issues: Sequence[Handling], since: datetime) -> tuple[str, ...]:
    """The labels in use that the configuration says nothing of, the most used first."""
    uses = Counter(
        name
        for each in issues
        for name in each.issue.labels
        if each.history.config.is_unknown(name)
        if any(
            entry.label == name.casefold() and entry.at >= since and not is_bot(entry.actor) for entry in each.timeline
        )
    )
    return tuple(name for name, _ in uses.most_common())


def _assumed_roles(snapshots: Sequence[Snapshot]) -> dict[str, bool]:
    """Take members, and whoever has labelled another's issue, for maintainers. Asking would cost a request each."""
    acts = [(entry, each.issue.author) for each in snapshots for entry in each.timeline]
    maintainers = {entry.actor for entry, author in acts if entry.by_member or (entry.label and entry.actor != author)}
    return {entry.actor: entry.actor in maintainers - {""} and not is_bot(entry.actor) for entry, _ in acts}


def _waits_for_reporter(handling: Handling, now: datetime) -> bool:
    issue, playbook = handling.history.issue, handling.history.config.playbook
    if not handling.our_comments or duty_of(handling, now) in (Duty.ANSWERED, Duty.UNANSWERED) or untouchable(issue):
        return False
    return why_at_rest(issue, playbook).rule == "W1"


def _mistakes(handled: Sequence[Handling]) -> tuple[Mistake, ...]:
    """The costliest first: missed grave issues and reopened closes. Then the newest first."""
    wrong = [each for each in reversed(handled) if each.corrections or each.missed_grave]
    wrong.sort(key=lambda each: (not each.missed_grave, Correction.CLOSE_REOPENED not in each.corrections))
    return tuple(map(_mistake, wrong))


def _mistake(handling: Handling) -> Mistake:
    issue, sentences = handling.issue, list(handling.corrections.values())
    if handling.missed_grave:
        sentences.insert(0, f"A person marked it `{handling.found_grave[0]}`, and the bot had not flagged it.")
    return Mistake(
        number=issue.number,
        title=issue.title,
        url=issue.url,
        what=" ".join(sentences),
        corrections=tuple(handling.corrections),
        missed_grave=handling.missed_grave,
    )
