"""What a digest shows: what needs a person, how the bot did, and what to change."""

from collections.abc import Iterator, Sequence
from math import ceil

from triage.digest.contents import Advice, Digest, IssueLink, PendingIssue, Week
from triage.evaluate.shares import Share
from triage.report.actions import MAY_BE_GRAVE, standing
from triage.report.render import (
    NEW_LINE,
    Block,
    Card,
    Cell,
    Chart,
    Command,
    Document,
    Dot,
    Heading,
    Paragraph,
    Piece,
    Span,
    Table,
    issue_link,
)
from triage.support.wording import counted, percent

_MOST_LABELS = 15  # that one sentence names
_MOST_EXAMPLES = 8  # issues that one problem links to
_MOST_WEEK_NAMES = 6  # under the chart
_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60))  # in seconds


def digest_document(digest: Digest, *, is_public: bool = False) -> Document:
    """A public document, such as a job summary, lists a vulnerability without its reason or its labels."""
    days = counted(digest.figures_days, "day")
    period = f"The {days}" if digest.days else f"The whole open backlog, with figures for the {days}"
    blocks: list[Block] = [
        Paragraph(f"{period} to {digest.until.day} {digest.until:%B %Y, %H:%M} UTC."),
        *(Paragraph(warning, is_warning=True) for warning in digest.warnings),
        Heading(f"Needs a person ({len(digest.needs_person):,})"),
        *_needs_person(digest, is_public),
        Heading("How the bot did"),
        *(_performance(digest) if digest.handled else [Paragraph("The bot handled no issue in this period.")]),
        Heading("What to change"),
        *_changes(digest),
    ]
    return Document(f"Triage digest: {digest.repository}", blocks)


def _needs_person(digest: Digest, is_public: bool) -> Iterator[Block]:
    issues = digest.needs_person
    yield Paragraph("The most urgent first." if issues else "Nothing needs a person right now.")
    if digest.waiting_for_reporter:
        yield Paragraph(f"The bot is waiting for the reporter on {counted(digest.waiting_for_reporter, 'issue')}.")
    columns = ("Need", "Issue", "Labels", "Waiting")
    rows = [_pending(each, is_public) for each in issues]
    yield Table("", "", columns, rows, list(map(_tags, issues)), shown=25)
    repeats: list[list[Cell]] = [
        [_link(each), "closed" if each.closed else "open", f"{len(each.reports):,}", _numbers(each.reports, digest)]
        for each in digest.repeats
    ]
    yield Table("Reported again", "", ("Issue", "State", "Times", "In"), repeats)


def _tags(issue: PendingIssue) -> list[str]:
    return [*(["Grave"] if issue.grave else []), *(need.capitalize() for need in issue.needs)]


def _pending(issue: PendingIssue, is_public: bool) -> list[Cell]:
    """All that it takes to settle the issue from the digest."""
    need = Span(_tags(issue)[0].replace("_", " "), "wrong" if issue.grave else "label")
    age = duration(issue.age_days * 86_400) if issue.age_days >= 1 / 24 else "just now"
    if is_public and issue.is_vulnerability:
        return [need, [*_link(issue), NEW_LINE, MAY_BE_GRAVE], [], age]
    about = [*_link(issue), NEW_LINE, issue.why]
    about += [NEW_LINE, "Assigned to", Span(", ".join(issue.assignees))] if issue.assignees else []
    about += [NEW_LINE, "Evidence:", Span(issue.evidence)] if issue.evidence else []
    for other in issue.related:
        note = standing(
            closed=other.closed, times_cited=other.times_cited, is_likely_duplicate=other.is_likely_duplicate
        )
        about += [NEW_LINE, "Related:", Span(f"#{other.number}", "number", other.url), Span(other.title), f"({note})"]
    labels: list[Piece] = [Span(name, "label") for name in issue.labels]
    if issue.suggest_labels:
        about += [Command(issue.accept)]
    suggested = [*issue.suggest_labels, *([f"type: {issue.suggest_type}"] if issue.suggest_type else [])]
    labels += [NEW_LINE, "Suggested:"] if suggested else []
    for name in suggested:
        labels += [Span(name, "missed"), *([percent(issue.chances[name])] if name in issue.chances else [])]
    return [need, about, labels, age]


def _performance(digest: Digest) -> Iterator[Block]:
    yield Paragraph(
        "On the issues that it first met in this period. Shares count an issue once maintainers have handled it, by "
        "adding a label, closing it or correcting the bot. Ranges are 95% confidence intervals."
    )
    yield from _headlines(digest)
    yield _trend(digest.weeks)
    yield Table(
        "Each week",
        "The latest weeks may still rise, since people have had less time to look.",
        ("Week of", "Handled", "Corrected", "Share corrected", "Grave issues missed"),
        [
            [f"{week.start}", f"{week.handled:,}", f"{week.corrected:,}", week.corrected_share, f"{week.missed_grave}"]
            for week in reversed(digest.weeks)
        ],
        shown=6,
    )
    yield Table(
        "Each label",
        "How often the bot added it, people removed it, and people had to add it (missed).",
        ("Label", "Added", "Removed", "Share removed", "Missed", "Share missed"),
        [
            [
                Span(name, "label"),
                f"{it.added:,}",
                f"{it.removed:,}",
                it.removed_share.text,
                f"{it.missed:,}",
                it.missed_share.text,
            ]
            for name, it in digest.labels.items()
        ],
    )
    mistakes = [[[*_link(each), NEW_LINE, each.what]] for each in digest.mistakes]
    yield Table("Each mistake", "The costliest first.", ("Issue",), mistakes, shown=8)


def _headlines(digest: Digest) -> Iterator[Card]:
    corrected, grave = digest.corrected_share, digest.missed_grave
    yield Card(
        "Issues handled", f"{digest.handled:,}", f"{digest.flagged:,} flagged for review, {digest.closed:,} closed."
    )
    yield _share_card("Labels left on", digest.left_on, "labels that the bot added were left on by maintainers")
    yield _share_card("Added by the bot", digest.found, "areas and types on the issues that they handled")
    kinds = ", ".join(f"{kind.replace('_', ' ')} {count:,}" for kind, count in digest.corrections.items() if count)
    in_all = f" In all: {kinds}." if kinds else ""
    yield _share_card("Corrected by people", corrected, "issues that the bot labelled and they handled", in_all)
    of_grave = f"Of {grave.total:,} that people found grave ({grave.interval_text})."
    detail = of_grave if grave.total else "People found none grave after the bot had handled it."
    yield Card("Grave issues missed", f"{grave.hits:,}", detail, is_alarming=grave.hits > 0)
    if delay := digest.time_to_first_label:
        detail = f"The median. Nine in ten within {duration(delay.p90_seconds)}."
        yield Card("Time to first label", duration(delay.median_seconds), detail)


def _share_card(name: str, share: Share, what: str, more: str = "") -> Card:
    if not share.total:
        return Card(name, "-", f"There is nothing to count yet.{more}")
    value = f"{share.value:.0%}" if share.is_telling else share.count_text
    return Card(name, value, f"{share.count_text} {what} ({share.interval_text}).{more}")


def _trend(weeks: Sequence[Week]) -> Chart:
    places = {(n + 0.5) / len(weeks): week for n, week in enumerate(weeks)}
    names = {place: f"{week.start.day} {week.start:%b}" for place, week in places.items()}
    dots = [
        Dot(place, share, f"Week of {names[place]}: {share.count_text}", f"{share.value:.0%}" * (len(weeks) < 15))
        for place, week in places.items()
        if (share := week.corrected_share).total
    ]
    return Chart("Share corrected", "Week", dots, dict([*names.items()][:: ceil(len(weeks) / _MOST_WEEK_NAMES)]))


def _changes(digest: Digest) -> Iterator[Block]:
    if names := ", ".join(f"`{name}`" for name in digest.unknown_labels[:_MOST_LABELS]):
        yield Paragraph(
            f"People use labels that the bot does not know: {names}. List each in labels.json, or in "
            "labels.forbidden; `learn` itself takes up a new one that fits labels.areas."
        )
    elif not digest.advice:
        yield Paragraph("No mistake has come up often enough to call for a change.")
    problems: dict[tuple[str, str], list[Advice]] = {}  # so that each change is said once
    for advice in digest.advice:
        problems.setdefault((advice.change, advice.example), []).append(advice)
    rows: list[list[Cell]] = [
        [
            [piece for each in group for piece in (each.problem, *_numbers(each.issues, digest), NEW_LINE)],
            [change, Command(example)] if example else change,
        ]
        for (change, example), group in problems.items()
    ]
    yield Table("", "", ("Problem", "Change"), rows)


def _link(issue: IssueLink) -> list[Piece]:
    return issue_link(issue.number, issue.title, issue.url)


def _numbers(issues: Sequence[int], digest: Digest) -> list[Piece]:
    return [Span(f"#{number}", "number", f"{digest.url}/issues/{number}") for number in issues[-_MOST_EXAMPLES:]]


def duration(seconds: float) -> str:
    """In the largest unit of which there are at least two, so that rounding hides little."""
    unit, size = next(((unit, size) for unit, size in _UNITS if seconds >= 2 * size), ("second", 1))
    return counted(round(seconds / size), unit)
