"""Builds a digest: reads the issues, judges each, and counts."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from triage.assemble import choose_model
from triage.classify.local import LocalClassifier
from triage.config import Config
from triage.digest import figures
from triage.digest.advice import advise
from triage.digest.contents import Correction, Digest, Mistake
from triage.digest.handling import Handling
from triage.digest.pending import duty_of, gravest_first, needs_of
from triage.digest.reading import read_bodies, read_issues
from triage.digest.unhandled import find_unhandled
from triage.evaluate.shares import Share
from triage.github.history import HistoryReader
from triage.github.repository import Repository
from triage.github.snapshot import Did, Snapshot
from triage.pipeline import Pipeline
from triage.plan import Reason

DEFAULT_DAYS = 30
_LONGEST_WAIT = timedelta(minutes=10)  # for a rate limit; a longer one leaves the digest incomplete


def build_digest(
    repository: Repository, config: Config, days: int = DEFAULT_DAYS, model_path: Path | None = None
) -> Digest:
    """The digest of the last `days`. The local model explains the flagged issues, and no language model is asked."""
    warnings = list(config.warnings)
    pipeline = Pipeline(config, LocalClassifier(config, choose_model(config, model_path, warnings.append)))
    repository.client.longest_wait = _LONGEST_WAIT
    since = _now(repository) - timedelta(days=days)
    snapshots, stopped = read_issues(repository, config.playbook, since)
    now = max([_now(repository), *(each.updated_at for each in snapshots)])  # this machine's clock may be slow
    _assume_roles(repository, snapshots)
    issues = [Handling(HistoryReader(each, repository, config)) for each in snapshots]
    handled = [each for each in issues if each.is_handled and each.at >= since]
    waiting = [(each, needs) for each in issues if (needs := needs_of(each, now))]
    bodies = {} if stopped else read_bodies(repository, [each.history.snapshot for each, _ in waiting])
    unhandled = [] if stopped else find_unhandled(repository, issues, pipeline, since, now)
    if stopped:
        warnings.append(f"The digest is incomplete, because not every issue could be read. {stopped}")
    elif len(bodies) < len(waiting):
        warnings.append(f"GitHub withheld the body of {len(waiting) - len(bodies):,} of the issues that need a person.")
    if unhandled:
        warnings.append(
            f"The bot has left {len(unhandled):,} of the new issues untouched for over a day, the latest being "
            f"#{unhandled[-1]}. Check that its workflows are running."
        )
    labels = figures.by_label(handled)
    corrected = Share.of(bool(each.corrections) for each in handled)
    corrections = Counter(kind for each in handled for kind in each.corrections)
    return Digest(
        repository=repository.name,
        url=snapshots[0].issue.url.rpartition("/issues/")[0] if snapshots else "",
        days=days,
        since=since,
        until=now,
        complete=stopped is None,
        warnings=tuple(warnings),
        needs_person=gravest_first(waiting, bodies, pipeline, now),
        waiting_for_reporter=sum(_waits_for_reporter(each, now) for each in issues),
        unhandled=tuple(unhandled),
        handled=len(handled),
        corrected=corrected.hits,
        corrected_share=corrected,
        corrections={kind: corrections[kind] for kind in Correction},
        flagged=sum(each.flagged for each in handled),
        closed=sum(each.closed for each in handled),
        missed_grave=Share.of(each.missed_grave for each in handled if each.found_grave),
        time_to_first_label=figures.time_to_first_label(handled),
        labels=labels,
        weeks=figures.by_week(handled, since, now),
        mistakes=_mistakes(handled),
        advice=advise(handled, labels, config),
        requests=repository.requests,
    )


def _now(repository: Repository) -> datetime:
    return repository.clock.now().astimezone(UTC).replace(microsecond=0)


def _assume_roles(repository: Repository, snapshots: Sequence[Snapshot]) -> None:
    """Take members, and whoever has taken a label off, for the maintainers. Asking would cost a request a person."""
    entries = [entry for each in snapshots for entry in each.timeline]
    maintainers = {entry.actor for entry in entries if entry.by_member or entry.did is Did.UNLABEL}
    for entry in entries:
        repository.roles.setdefault(entry.actor, entry.actor in maintainers)


def _waits_for_reporter(handling: Handling, now: datetime) -> bool:
    duty = duty_of(handling, now) if handling.our_comments else None
    return isinstance(duty, Reason) and duty.rule == "W1"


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
