"""How the bot did: its record by label and by week, its mistakes, and what people did that it knows nothing of."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from math import ceil
from statistics import median

from triage.config import Config
from triage.digest.contents import Correction, Delay, LabelRecord, Mistake, Week
from triage.digest.handling import Handling
from triage.evaluate.shares import Share
from triage.github.snapshot import Snapshot
from triage.issue import is_bot

_LEAST_REPORTS = 2  # an issue counts as reported again once maintainers have pointed to it this often
_MOST_LISTED = 20


def passed_over(issues: Sequence[Handling], since: datetime) -> list[Handling]:
    """The new issues to which the bot added nothing. It leaves no trace there, so they count from its first act on."""
    start = max(since, min((each.at for each in issues if each.is_handled), default=datetime.max.replace(tzinfo=UTC)))
    untraced = (each for each in issues if not (each.is_handled or each.ledger.undone))
    return [each for each in untraced if each.issue.created_at and each.issue.created_at >= start]


def by_label(handled: Sequence[Handling]) -> dict[str, LabelRecord]:
    """Each label's record, the most often corrected first."""
    added = Counter(name for each in handled for name in each.added)
    removed = Counter(name for each in handled for name in each.removed)
    missed = Counter(name for each in handled for name in each.missed)
    left_on = Counter(name for each in handled for name in each.left_on)
    names = sorted(added | missed, key=lambda name: (-removed[name] - missed[name], -added[name], name))
    return {
        name: LabelRecord(
            added=added[name],
            removed=removed[name],
            missed=missed[name],
            removed_share=Share(hits=removed[name], total=left_on[name] + removed[name]),
            missed_share=Share(hits=missed[name], total=left_on[name] + missed[name]),
        )
        for name in names
    }


def by_week(handled: Sequence[Handling], since: datetime, until: datetime) -> tuple[Week, ...]:
    """Every week of the period, the empty ones too. An issue counts in the week when the bot first handled it."""
    first, last = _monday(since), _monday(until)
    weeks: dict[date, list[Handling]] = {first + timedelta(days): [] for days in range(0, (last - first).days + 1, 7)}
    for each in handled:
        weeks[_monday(each.at)].append(each)
    return tuple(_week(start, issues) for start, issues in weeks.items())


def time_to_first_label(handled: Sequence[Handling]) -> Delay | None:
    seconds = sorted(each.first_label_after.total_seconds() for each in handled if each.first_label_after is not None)
    if not seconds:
        return None
    return Delay(median_seconds=median(seconds), p90_seconds=seconds[ceil(len(seconds) * 9 / 10) - 1])


def corrected_share(handled: Sequence[Handling]) -> Share:
    """An issue that no maintainer has handled, or that got no real label, gave nobody a chance to correct one."""
    return Share.of(bool(each.corrections) for each in handled if each.guesses and each.was_checked)


def left_on_share(issues: Sequence[Handling]) -> Share:
    """Of the bot's labels on the issues that maintainers have handled, those that they did not take off."""
    return Share.of(
        name in each.left_on for each in issues for name in (*each.left_on, *each.removed) if name in each.guesses
    )


def found_share(issues: Sequence[Handling], config: Config) -> Share:
    """Of the areas and types that were added to those issues and are still on, the bot's."""
    return Share.of(
        name in each.left_on
        for each in issues
        for name in (*each.left_on, *each.missed)
        if config.is_area(name) or name in config.types
    )


def _week(start: date, issues: Sequence[Handling]) -> Week:
    return Week(
        start=start,
        handled=len(issues),
        corrected=sum(bool(each.corrections) for each in issues),
        corrected_share=corrected_share(issues),
        missed_grave=sum(each.missed_grave for each in issues),
    )


def _monday(moment: datetime) -> date:
    return moment.date() - timedelta(moment.weekday())


def reported_again(snapshots: Sequence[Snapshot], repository: str, since: datetime) -> dict[int, tuple[int, ...]]:
    """The issues that maintainers keep pointing to, the commonest first, each with the new issues that repeat it."""
    reports: dict[int, list[int]] = defaultdict(list)
    for snapshot in snapshots:
        issue = snapshot.issue
        if issue.created_at and issue.created_at >= since:
            for number in {*snapshot.citations(repository), issue.duplicate_of or 0} - {0}:
                reports[number].append(issue.number)
    often = [number for number in reports if len(reports[number]) >= _LEAST_REPORTS]
    often.sort(key=lambda number: (-len(reports[number]), number))
    return {number: tuple(reports[number]) for number in often[:_MOST_LISTED]}


def unknown_labels(issues: Sequence[Handling], since: datetime) -> tuple[str, ...]:
    """The labels in use that the configuration says nothing of, the most used first."""
    uses = Counter(
        name
        for each in issues
        for name in each.issue.labels
        if each.config.is_unknown(name)
        if any(entry.is_about(name) and entry.at >= since and not is_bot(entry.actor) for entry in each.timeline)
    )
    return tuple(name for name, _ in uses.most_common())


def mistakes(handled: Sequence[Handling]) -> tuple[Mistake, ...]:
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
