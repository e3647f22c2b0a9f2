"""A digest as lines of plain text, for a terminal or a job's log."""

from collections.abc import Iterator, Sequence

from triage.digest.contents import Digest
from triage.report import digest as words
from triage.report.escape import plain

HEADINGS = ("Needs a person", "How the bot did", "What to change")
_MOST_ISSUES = 25
_MOST_LABELS = 10


def digest_lines(digest: Digest) -> list[str]:
    sections = (_needs_person(digest), _performance(digest), _advice(digest))
    lines = [f"Triage digest: {digest.repository}", words.period(digest)]
    for heading, section in zip(HEADINGS, sections, strict=True):
        lines += ["", heading, *(f"  {line}".rstrip() for line in section)]
    return lines


def _needs_person(digest: Digest) -> Iterator[str]:
    if not digest.needs_person:
        yield words.NOBODY_NEEDED
    for issue in digest.needs_person[:_MOST_ISSUES]:
        yield f"{words.tag(issue):<11}#{issue.number} {plain(issue.title, 100)}"
        yield f"{'':<11}{plain(issue.why)}"
        details = {
            "Labels": ", ".join(issue.labels),
            "Suggested": ", ".join(issue.suggest_labels),
            "To accept": issue.accept,
            "Related": "; ".join(f"#{other.number} ({words.related_note(other)})" for other in issue.related),
        }
        yield from (f"{'':<11}{name}: {plain(value)}" for name, value in details.items() if value)
        assigned = f" · assigned to {plain(', '.join(issue.assignees))}" if issue.assignees else ""
        yield f"{'':<11}{words.age(issue)}{assigned} · {plain(issue.url)}"
    yield from _rest(len(digest.needs_person) - _MOST_ISSUES, "issue")
    if waiting := words.still_waiting(digest):
        yield waiting
    if digest.repeats:
        yield from ["", f"{words.REPEATS}:"]
        yield from (f"#{each.number} {plain(each.title, 100)} ({words.repeat_note(each)})" for each in digest.repeats)


def _performance(digest: Digest) -> Iterator[str]:
    if not digest.handled:
        yield words.NOTHING_HANDLED
        return
    yield from _columns([(each.name, each.value, each.detail) for each in words.headlines(digest)])
    weeks = [
        (f"{week.start}", f"{week.handled:,}", words.share_in_words(week.corrected_share)) for week in digest.weeks
    ]
    yield from ["", *_columns([("Week of", "Handled", "Corrected"), *weeks])]
    labels = [
        (
            plain(name),
            f"{each.added:,}",
            f"{each.removed:,}",
            words.share_in_words(each.removed_share),
            f"{each.missed}",
        )
        for name, each in digest.labels.items()
    ]
    if labels:
        heading = ("Label", "Added", "Removed", "Share removed", "Added by people")
        yield from ["", *_columns([heading, *labels[:_MOST_LABELS]]), *_rest(len(labels) - _MOST_LABELS, "label")]
    if missed := [f"#{each.number}" for each in digest.mistakes if each.missed_grave]:
        yield from ["", f"Grave issues missed: {plain(', '.join(missed), 300)}"]
    yield from ["", "Ranges are 95% confidence intervals."]


def _advice(digest: Digest) -> Iterator[str]:
    if unknown := words.unknown_labels(digest):
        yield plain(unknown)
    elif not digest.advice:
        yield words.NOTHING_TO_CHANGE
    for group in words.by_change(digest):
        yield from (plain(advice.problem) for advice in group)
        yield f"  {plain(group[0].change)}"
        yield from (f"    {plain(line)}" for line in group[0].example.splitlines())


def _rest(count: int, noun: str) -> list[str]:
    return [f"The page and the JSON list {words.counted(count, f'more {noun}')}."] if count > 0 else []


def _columns(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) for row in rows]
