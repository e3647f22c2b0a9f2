"""A digest as a job summary. Every list and cell is cut short, which keeps it under the runner's 1 MiB."""

from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from triage.digest.contents import Digest, IssueLink, PendingIssue
from triage.report import digest as words
from triage.report.escape import markdown, plain, prose

_MOST_ISSUES = 100
_MOST_ROWS = 30  # of labels, of mistakes and of advice
_MOST_LABELS = 10  # of one issue
_MOST_WEEKS = 53
_MOST_PROBLEMS = 8  # that are named for one change


def digest_summary(digest: Digest) -> str:
    blocks = [
        f"## Triage digest: {markdown(digest.repository)}",
        words.period(digest),
        *(f"> **Warning:** {markdown(warning, 500)}" for warning in digest.warnings[:_MOST_ROWS]),
        f"### Needs a person ({len(digest.needs_person):,})",
        _table(("Need", "Issue", "Why", "Labels", "Waiting"), [*map(_pending, digest.needs_person)], _MOST_ISSUES)
        or words.NOBODY_NEEDED,
        words.still_waiting(digest),
        *_commands(digest),
        *_repeats(digest),
        "### How the bot did",
        *(_performance(digest) if digest.handled else [words.NOTHING_HANDLED]),
        "### What to change",
        prose(words.unknown_labels(digest), 1500),
        *(_advice(digest) if digest.advice or digest.unknown_labels else [words.NOTHING_TO_CHANGE]),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _pending(issue: PendingIssue) -> tuple[str, ...]:
    tag = f"**{words.tag(issue)}**" if issue.grave else words.tag(issue)
    related = (f"<br>Related: {_link(other)} ({words.related_note(other)})" for other in issue.related)
    has, suggested = (
        " ".join(markdown(name, 60) for name in names[:_MOST_LABELS]) for names in (issue.labels, issue.suggest_labels)
    )
    labels = "<br>".join(filter(None, [has, suggested and f"Suggested: {suggested}"]))
    return tag, _link(issue), prose(issue.why) + "".join(related), labels, words.age(issue)


def _commands(digest: Digest) -> Iterator[str]:
    if commands := [issue.accept for issue in digest.needs_person[:_MOST_ISSUES] if issue.accept]:
        yield "To accept an issue's suggestions, run its line:"
        yield "\n".join(f"    {plain(command)}" for command in commands)  # no text ends an indent


def _repeats(digest: Digest) -> Iterator[str]:
    if digest.repeats:
        yield f"### {words.REPEATS}"
        yield "\n".join(f"- {_link(each)} ({words.repeat_note(each)})" for each in digest.repeats)


def _performance(digest: Digest) -> Iterator[str]:
    yield "\n".join(f"- {each.name}: **{each.value}**. {each.detail}" for each in words.headlines(digest))
    weeks = [
        (f"{week.start}", f"{week.handled:,}", words.share_in_words(week.corrected_share), f"{week.missed_grave}")
        for week in reversed(digest.weeks)
    ]
    yield _table(("Week of", "Handled", "Corrected", "Grave issues missed"), weeks, _MOST_WEEKS)
    labels = [
        (
            markdown(name, 60),
            f"{each.added}",
            f"{each.removed}",
            words.share_in_words(each.removed_share),
            f"{each.missed}",
        )
        for name, each in digest.labels.items()
    ]
    yield _table(("Label", "Added", "Removed", "Share removed", "Added by people"), labels, _MOST_ROWS)
    yield _table(("Issue", "Mistake"), [(_link(each), prose(each.what)) for each in digest.mistakes], _MOST_ROWS)
    yield "Ranges are 95% confidence intervals."


def _advice(digest: Digest) -> Iterator[str]:
    for group in words.by_change(digest)[:_MOST_ROWS]:
        yield f"**Change:** {prose(group[0].change)}"
        yield "\n".join(f"    {plain(line, 300)}" for line in group[0].example.splitlines())  # no text ends an indent
        yield "\n".join(f"- {prose(advice.problem)}" for advice in group[:_MOST_PROBLEMS])


def _link(issue: IssueLink) -> str:
    number = f"[#{issue.number}]({quote(issue.url, safe=':/')})" if words.is_link(issue.url) else f"{issue.number}"
    return f"{number} {markdown(issue.title, 120)}"


def _table(headings: Sequence[str], rows: Sequence[Iterable[str]], most: int) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (headings, ["---"] * len(headings), *rows[:most])]
    rest = f"\n\nThe page lists {len(rows) - most:,} more." if len(rows) > most else ""
    return "\n".join(lines) + rest if rows else ""
