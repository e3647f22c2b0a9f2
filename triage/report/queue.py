"""The digest as the body of the queue's issue: a short list, with a box for each act that the bot proposes."""

import shlex
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from triage.digest.contents import Digest, IssueLink, Need, PendingIssue, RelatedIssue, Section
from triage.issue import Act, Box
from triage.read.links import LONGEST_BODY
from triage.report.actions import MAY_BE_GRAVE
from triage.report.escape import markdown, prose
from triage.support.wording import counted, percent
from triage.timeline.queue import box_line, queue_body

_MOST_ENTRIES = 10  # of one section, so that the whole queue takes about five minutes
_ROOM_FOR_REVISION = 30  # characters, for the number that the hidden line gets when it is written
_LONGEST_TITLE = 90
_CLOSEST = 2  # older issues that are shown for an unanswered one
_HEADINGS = {
    Section.GRAVE: "Grave reports",
    Section.DECISIONS: "Waiting for your decision",
    Section.DUPLICATES: "Likely duplicates",
    Section.NO_REPLY: "No reply for two days",
    Section.LABELS: "Suggested labels",
}
_INTRODUCTION = "Tick a box, and the bot does it. An issue leaves this list once a maintainer has dealt with it."
_ENDING = (
    "A percentage is the chance that maintainers would do the same. The bot rewrites this list, so do not edit its "
    "text. Close this issue to turn the queue off, and reopen it to turn it on."
)


def queue_text(digest: Digest, config_dir: str = "") -> str:
    """The whole body. If long names make it too long for GitHub, each section gets fewer entries."""
    options = ["--days", str(digest.days), *(["--config", config_dir] if config_dir else [])]
    command = markdown(shlex.join(["triage", "digest", digest.repository, *options]))
    bodies = (queue_body(_text(digest, most, command), digest.same_as) for most in range(_MOST_ENTRIES, -1, -1))
    return next(body for body in bodies if len(body) <= LONGEST_BODY - _ROOM_FOR_REVISION)


def _text(digest: Digest, most: int, command: str) -> str:
    blocks = [_INTRODUCTION if digest.needs_person else "Nothing needs a person right now."]
    for section, heading in _HEADINGS.items():
        issues = [each for each in digest.needs_person if each.section is section]
        shown = issues[: most * 2 if section is Section.GRAVE else most]
        lines = _by_original(shown) if section is Section.DUPLICATES else (x for each in shown for x in _entry(each))
        if issues:
            blocks += [f"### {heading} ({len(issues):,})", "\n".join(lines)]
        if left_out := len(issues) - len(shown):
            blocks.append(f"{left_out:,} more will move up as you clear these. {command} lists them all.")
    return "\n\n".join(filter(None, [*blocks, "---", "<br>\n".join(_record(digest)), f"<sub>{_ENDING}</sub>"])) + "\n"


def _entry(issue: PendingIssue) -> Iterator[str]:
    if issue.is_vulnerability:  # anyone can read the queue, so neither a reason nor a label may draw their eye
        yield f"- {_named(issue)}<br>{MAY_BE_GRAVE}"
        yield from (_box(issue, box) for box in issue.boxes if box.act is Act.UNLABEL)
        return
    notes = []
    if issue.section in (Section.GRAVE, Section.DECISIONS):
        quotation = "" if issue.evidence in issue.title else markdown(issue.evidence, 160)
        is_guess = issue.section is Section.GRAVE and not issue.grave and issue.needs == (Need.REVIEW,)
        notes.append(f"{MAY_BE_GRAVE if is_guess else prose(issue.why)} {quotation}".strip())
    if issue.section is Section.NO_REPLY:
        notes += (f"Closest: {_with_state(other)}" for other in issue.related[:_CLOSEST])
    yield "<br>".join([f"- {_named(issue)}", *notes])
    yield from (_box(issue, box) for box in issue.boxes)


def _by_original(issues: Sequence[PendingIssue]) -> Iterator[str]:
    """Each issue stands under its likeliest original. The one with the most duplicates comes first."""
    groups: dict[int, list[tuple[PendingIssue, Box]]] = {}
    for issue in issues:
        box = next(box for box in issue.boxes if box.act is Act.DUPLICATE)
        groups.setdefault(int(box.value), []).append((issue, box))
    for group in sorted(groups.values(), key=len, reverse=True):
        yield f"- {_with_state(_original(*group[0]))}"
        yield from (box_line(f"Close {_named(issue)} as its duplicate", box) for issue, box in group)


def _box(issue: PendingIssue, box: Box) -> str:
    name = markdown(box.value)
    match box.act:
        case Act.LABEL:
            words = " in place of ".join(filter(None, [f"Add {name}", " and ".join(map(markdown, box.replaces))]))
            return box_line(words + _percent(issue.chances.get(box.value)), box)
        case Act.TYPE:
            return box_line(f"Set the type {name}{_percent(issue.chances.get(f'type: {box.value}'))}", box)
        case Act.UNLABEL:
            return box_line(f"Take {name} off", box)
        case Act.DUPLICATE:
            return box_line(f"Close as a duplicate of {_with_state(_original(issue, box))}", box)


def _record(digest: Digest) -> Iterator[str]:
    period, left_on, grave = counted(digest.figures_days, "day"), digest.left_on, digest.missed_grave
    yield f"In the last {period} the bot changed {counted(digest.handled, 'issue')}, and flagged {digest.flagged:,}."
    kept = f"Maintainers left {left_on.text} of its labels on." if left_on.total else "No label has been judged yet."
    yield kept + (f" It missed {grave.count_text} that they found grave." if grave.total else "")


def _original(issue: PendingIssue, box: Box) -> RelatedIssue:
    return next(other for other in issue.related if other.number == int(box.value))


def _with_state(other: RelatedIssue) -> str:
    return f"{_named(other)} ({'closed' if other.closed else 'open'})"


def _named(issue: IssueLink) -> str:
    """A link through redirect.github.com leaves no backlink on the issue. Only github.com has that."""
    url = issue.url.replace("https://github.com/", "https://redirect.github.com/", 1)
    return f"[#{issue.number}]({quote(url, safe=':/')}) {markdown(issue.title, _LONGEST_TITLE)}"


def _percent(chance: float | None) -> str:
    return "" if chance is None else f" ({percent(chance)})"
