"""Builds a digest: reads the issues, judges each, and counts."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from triage.assemble import ClassifierSettings, assemble
from triage.config import Config
from triage.decide import Duty
from triage.decide.owed import why_at_rest
from triage.digest import figures
from triage.digest.advice import advise
from triage.digest.contents import Correction, Digest, Mistake, Need, Repeat
from triage.digest.handling import Handling
from triage.digest.pending import as_first_met, duty_of, gravest_first, may_lack_labels, needs_of
from triage.digest.reading import read_bodies, read_issues
from triage.digest.repeats import reported_again
from triage.digest.unhandled import unhandled, untouched
from triage.evaluate.shares import Share
from triage.github.errors import GitHubError
from triage.github.lookups import Lookups, OtherIssue
from triage.github.repository import Repository
from triage.github.snapshot import Did, Snapshot
from triage.issue import is_bot
from triage.live.related import stale_related, with_current_related
from triage.pipeline import Verdict
from triage.read.standing import untouchable
from triage.timeline.history import Timeline
from triage.warnings import Warn

DEFAULT_DAYS = 30
_MOST_PLANNED = 100  # of the newest unlabelled issues, and of the untouched ones; each hundred bodies cost a request
_LONGEST_WAIT = timedelta(minutes=10)  # for a rate limit; a longer one leaves the digest incomplete


def build_digest(
    repository: Repository, config: Config, days: int = DEFAULT_DAYS, model_path: Path | None = None
) -> Digest:
    """The digest of the last `days`. The local model explains the flagged issues, and no language model is asked."""
    warnings = list(config.warnings)
    pipeline = assemble(config, ClassifierSettings("local", model_path=model_path), None, warnings.append)
    config = pipeline.config
    repository.client.longest_wait = _LONGEST_WAIT
    since = _now(repository) - timedelta(days=days)
    snapshots, stopped = read_issues(repository, config.playbook, since)
    now = max([_now(repository), *(each.updated_at for each in snapshots)])  # this machine's clock may be slow
    lookups = Lookups(repository, roles=_assumed_roles(snapshots))
    issues = [Handling(Timeline(each, config, repository.name, lookups)) for each in snapshots]
    handled = [each for each in issues if each.is_handled and each.at >= since]
    waiting = _waiting(issues, since, now)
    overdue = [] if stopped else untouched(issues, since, now)[-_MOST_PLANNED:]
    to_plan = {each.issue.number: each for each in (*(each for each, _ in waiting), *overdue)}
    bodies = {} if stopped else read_bodies(repository, [each.history.snapshot for each in to_plan.values()])
    verdicts = {
        number: pipeline.plan(as_first_met(to_plan[number], bodies.get(number, "")), now) for number in sorted(to_plan)
    }
    repeats = {} if stopped else reported_again(snapshots, repository.name, since)
    current = _look_up(lookups, verdicts, repeats, warnings.append) if not stopped else {}
    verdicts = {number: with_current_related(verdict, current) for number, verdict in verdicts.items()}
    missed = unhandled([each for each in overdue if each.issue.number in bodies], verdicts)
    url = snapshots[0].issue.url.rpartition("/issues/")[0] if snapshots else ""
    if stopped:
        warnings.append(f"The digest is incomplete, because not every issue could be read. {stopped}")
    elif withheld := sum(each.issue.number not in bodies for each, _ in waiting):
        warnings.append(f"GitHub withheld the body of {withheld:,} of the issues that need a person.")
    if missed:
        warnings.append(
            f"The bot has left {len(missed):,} of the new issues untouched for over a day, the latest being "
            f"#{missed[-1]}. Check that its workflows are running."
        )
    counted = [*handled, *_passed_over(issues, since)]
    labels = figures.by_label(counted)
    corrections = Counter(kind for each in handled for kind in each.corrections)
    return Digest(
        repository=repository.name,
        url=url,
        days=days,
        since=since,
        until=now,
        complete=stopped is None,
        warnings=tuple(warnings),
        needs_person=gravest_first(waiting, verdicts, lookups, now),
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
    )


def _now(repository: Repository) -> datetime:
    return repository.clock.now().astimezone(UTC).replace(microsecond=0)


def _passed_over(issues: Sequence[Handling], since: datetime) -> list[Handling]:
    """The new issues to which the bot added nothing. It leaves no trace there, so they count from its first act on."""
    start = max(since, min((each.at for each in issues if each.is_handled), default=datetime.max.replace(tzinfo=UTC)))
    untraced = (each for each in issues if not (each.is_handled or each.history.ledger.undone))
    return [each for each in untraced if each.issue.created_at and each.issue.created_at >= start]


def _waiting(issues: Sequence[Handling], since: datetime, now: datetime) -> list[tuple[Handling, dict[Need, datetime]]]:
    """The issues that need a person, and the newest of those that the bot may have suggestions for."""
    unplaced = (each for each in issues if may_lack_labels(each, since) and not _waits_for_reporter(each, now))
    lacking = [each.issue.number for each in unplaced][-_MOST_PLANNED:]
    found = []
    for each in issues:
        needs = needs_of(each, now)
        if not needs and each.issue.number in lacking:
            needs = {Need.LABELS: each.issue.created_at or now}
        found += [(each, needs)] if needs else []
    return found


def _look_up(
    lookups: Lookups, verdicts: Mapping[int, Verdict], repeats: Iterable[int], warn: Warn
) -> dict[int, OtherIssue | None]:
    """Look up which suggestions people have dismissed, and return the issues to be named as they are now."""
    stale = stale_related(other for each in verdicts.values() for other in each.related)
    try:
        lookups.look_up(issues=sorted({*repeats, *stale}))
        for number in [number for number, each in verdicts.items() if each.plan.suggest_labels][-_MOST_PLANNED:]:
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
    """Take members, and whoever has taken a label off, for the maintainers. Asking would cost a request a person."""
    entries = [entry for each in snapshots for entry in each.timeline]
    maintainers = {entry.actor for entry in entries if entry.by_member or entry.did is Did.UNLABEL}
    return {entry.actor: entry.actor in maintainers for entry in entries}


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
