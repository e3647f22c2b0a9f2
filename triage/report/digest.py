"""The words that a digest has in every form: in the terminal, in the job summary and on its page."""

from dataclasses import dataclass

from triage.digest.contents import Advice, Correction, Digest, Need, PendingIssue, RelatedIssue, Repeat
from triage.evaluate.shares import Share
from triage.report.actions import standing
from triage.report.page import interval

NOBODY_NEEDED = "Nothing needs a person right now."
NOTHING_HANDLED = "The bot handled no issue in this period."
NOTHING_TO_CHANGE = "No mistake has come up often enough to call for a change."
NEED_NAMES = {
    Need.APPEAL: "Appeal",
    Need.TRANSFER: "Transfer",
    Need.RELEASE: "Release",
    Need.REVIEW: "Review",
    Need.UNANSWERED: "Unanswered",
    Need.LABELS: "Labels",
}
GRAVE = "Grave"
REPEATS = "Reported again"
_CORRECTION_NAMES = {
    Correction.LABEL_REMOVED: "label removed",
    Correction.QUEUE_CHANGED: "queue changed",
    Correction.CLOSE_REOPENED: "close reopened",
    Correction.MARKED_WRONG: "marked as wrong",
}
_MOST_NAMED = 15  # labels in one sentence
_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60))  # in seconds


@dataclass(frozen=True)
class Headline:
    """One of the figures that say how the bot did."""

    name: str
    value: str
    detail: str
    is_alarming: bool = False


def period(digest: Digest) -> str:
    return f"The {counted(digest.days, 'day')} to {digest.until.day} {digest.until:%B %Y, %H:%M} UTC."


def headlines(digest: Digest) -> list[Headline]:
    done = f"{digest.flagged:,} flagged for review, {digest.closed:,} closed."
    kinds = ", ".join(f"{_CORRECTION_NAMES[kind]} {count:,}" for kind, count in digest.corrections.items() if count)
    corrected, grave = digest.corrected_share, digest.missed_grave
    checked = (
        f"{corrected.count_text} that the bot labelled and a maintainer has touched since ({interval(corrected)})."
    )
    of_corrected = checked if corrected.total else "No maintainer has touched an issue that the bot labelled."
    of_corrected += f" In all: {kinds}." * bool(kinds)
    of_grave = f"Of {grave.total:,} that people found grave ({interval(grave)})."
    found = [
        Headline("Issues handled", f"{digest.handled:,}", done),
        Headline("Corrected by people", "-" if corrected.value is None else f"{corrected.value:.1%}", of_corrected),
        Headline(
            "Grave issues missed",
            f"{grave.hits:,}",
            of_grave if grave.total else "People found none of these issues grave.",
            is_alarming=grave.hits > 0,
        ),
    ]
    if delay := digest.time_to_first_label:
        detail = f"The median. Nine in ten within {duration(delay.p90_seconds)}."
        found.append(Headline("Time to first label", duration(delay.median_seconds), detail))
    return found


def by_change(digest: Digest) -> list[list[Advice]]:
    """The advice in groups that call for the same change, so that each change is said once."""
    groups: dict[tuple[str, str], list[Advice]] = {}
    for advice in digest.advice:
        groups.setdefault((advice.change, advice.example), []).append(advice)
    return list(groups.values())


def still_waiting(digest: Digest) -> str:
    count = digest.waiting_for_reporter
    return f"The bot is waiting for the reporter on {counted(count, 'issue')}." if count else ""


def unknown_labels(digest: Digest) -> str:
    names = ", ".join(f"`{name}`" for name in digest.unknown_labels[:_MOST_NAMED])
    advice = (
        "List each in labels.json, or in labels.forbidden; `learn` itself takes up a new one that fits labels.areas."
    )
    return f"People use labels that the bot does not know: {names}. {advice}" if names else ""


def related_note(other: RelatedIssue) -> str:
    return standing(closed=other.closed, times_cited=other.times_cited, is_likely_duplicate=other.is_likely_duplicate)


def repeat_note(repeat: Repeat) -> str:
    return f"{'closed' if repeat.closed else 'open'}, reported again {len(repeat.reports):,} times"


def tag(issue: PendingIssue) -> str:
    """The one word under which an issue is listed."""
    return GRAVE if issue.grave else NEED_NAMES[issue.needs[0]]


def age(issue: PendingIssue) -> str:
    seconds = issue.age_days * 86_400
    return duration(seconds) if seconds >= 3_600 else "just now"


def duration(seconds: float) -> str:
    """In the largest unit of which there are at least two, so that rounding hides little."""
    unit, size = next(((unit, size) for unit, size in _UNITS if seconds >= 2 * size), ("second", 1))
    return counted(round(seconds / size), unit)


def share_in_words(share: Share) -> str:
    return "-" if share.value is None else f"{share.value:.0%} ({interval(share)})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def is_link(url: str) -> bool:
    return url.startswith(("https://", "http://"))
