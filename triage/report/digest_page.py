"""A digest as one HTML page, which loads nothing and runs no script."""

from collections import Counter
from collections.abc import Sequence
from html import escape
from math import ceil

from triage.digest.contents import Advice, Digest, IssueLink, Mistake, PendingIssue, Week
from triage.report import digest as words
from triage.report.page import bar, document, label, table, text

_UNFOLDED = 12  # rows of a long list that show before it is opened
_MOST_EXAMPLES = 8  # issues linked from one piece of advice
_MOST_WEEK_NAMES = 6  # under the chart, so that they fit on a phone
_TAGS = (words.GRAVE, *words.NEED_NAMES.values())

# The filter is radio buttons and one rule for each tag, since the page runs no script.
_STYLE = "".join(f"body:has(#{tag}:checked) .issues li:not(.{tag}) {{ display: none }}\n" for tag in _TAGS)
_STYLE += """
h1 a, li a { color: inherit; text-decoration: none }
h1 a:hover, li a:hover { color: var(--accent); text-decoration: underline }
h2 + p { margin-bottom: 0 } body > h3 { margin: 1.75rem 0 .25rem }
nav { display: flex; flex-wrap: wrap; gap: .25rem 1.25rem }
code { font: .88em ui-monospace, monospace; overflow-wrap: anywhere }
pre { margin: .5rem 0; padding: .6rem .8rem; border: 1px solid var(--line); border-radius: 6px; overflow-x: auto;
  background: var(--page); font: .85rem/1.5 ui-monospace, monospace; user-select: all }
.warning { margin-top: 1rem } .cards { grid-template-columns: repeat(auto-fit, minmax(min(14rem, 100%), 1fr)) }
table { min-width: 58rem } .advice { margin: .75rem 0 } .advice p { margin-top: .35rem }
.filter { display: flex; flex-wrap: wrap; gap: .4rem; margin: .75rem 0 }
.filter input { position: absolute; opacity: 0 }
.filter label { padding: .2rem .75rem; border: 1px solid var(--line); border-radius: 1rem; cursor: pointer }
.filter :checked + label { border-color: var(--accent); color: var(--accent); background: var(--card) }
.filter :focus-visible + label { outline: 2px solid var(--accent) }
.issues, .mistakes { margin: 0; padding: 0; list-style: none }
.issues { max-height: 75vh; overflow-y: auto; border: 1px solid var(--line); border-radius: 8px }
.issues li { display: grid; grid-template-columns: 6.5rem 1fr auto; gap: .15rem .75rem; align-items: baseline;
  padding: .6rem 1rem; border-bottom: 1px solid var(--line) }
.issues li:last-child { border: 0 } .issues li:hover { background: var(--card) }
.issues .label { justify-self: start } li a { font-weight: 600 } li a small { font-weight: 400 }
.issues div, .mistakes li { min-width: 0; overflow-wrap: anywhere } .issues p, .mistakes p { margin: 0 }
.issues time { color: var(--dim); white-space: nowrap } .issues q { font-style: italic }
.issues pre { white-space: pre-wrap } .issues p a { font-weight: 400 }
.mistakes li { padding: .45rem 0; border-bottom: 1px solid var(--line) }
.trend { display: flex; gap: 1%; height: 9rem; margin: 2rem 0; border-bottom: 1px solid var(--line);
  position: relative; border-top: 1px dashed var(--line) } .trend .top { left: 0; bottom: 100%; transform: none }
.trend > div { position: relative; flex: 1; min-width: 0 } .trend > div:hover { background: var(--card) }
.trend i, .trend b, .trend small { position: absolute; left: 50%; transform: translateX(-50%); white-space: nowrap }
.trend i { width: min(70%, 2.5rem); border-radius: 3px; background: var(--accent); opacity: .2 }
.trend b { width: min(100%, 3.25rem); height: 3px; margin-bottom: -1px; background: var(--accent) }
.trend .date { top: 100%; padding-top: .3rem } .trend .value { color: var(--ink) }
@media (max-width: 40rem) {
  .issues li { grid-template-columns: 1fr auto; padding: .6rem .75rem } .issues div { grid-area: 2 / 1 / 3 / 3 }
  .issues { max-height: none } }
@media print { .issues { max-height: none } .filter, nav { display: none } }
"""


def render_digest(digest: Digest) -> str:
    name, changes = text(digest.repository), words.by_change(digest)
    body = [
        f"<h1>Triage digest: {_anchor(digest.url, name)}</h1><p>{words.period(digest)}</p>",
        f'<nav><a href="#now">Needs a person ({len(digest.needs_person):,})</a><a href="#did">How the bot did</a>'
        f'<a href="#change">What to change ({len(changes):,})</a></nav>',
        *(f'<p class="warning">{text(warning)}</p>' for warning in digest.warnings),
        '<h2 id="now">Needs a person</h2>',
        _needs_person(digest),
        _repeats(digest),
        '<h2 id="did">How the bot did</h2>',
        _performance(digest) if digest.handled else f"<p>{words.NOTHING_HANDLED}</p>",
        '<h2 id="change">What to change</h2>',
        f"<p>{_prose(words.unknown_labels(digest))}</p>" * bool(digest.unknown_labels),
        "".join(_advice(each, digest.url) for each in changes),
        f"<p>{words.NOTHING_TO_CHANGE}</p>" * (not changes and not digest.unknown_labels),
    ]
    return document(f"Triage digest: {name}", body, _STYLE)


def _needs_person(digest: Digest) -> str:
    if not digest.needs_person:
        return f"<p>{words.NOBODY_NEEDED} {words.still_waiting(digest)}</p>"
    counts = Counter(tag for issue in digest.needs_person for tag in _tags(issue))
    choices = {"All": len(digest.needs_person)} | {tag: counts[tag] for tag in _TAGS if counts[tag]}
    buttons = "".join(
        f'<input type="radio" name="show" id="{tag}"{" checked" * (tag == "All")}>'
        f'<label for="{tag}">{tag} <small>{count:,}</small></label>'
        for tag, count in choices.items()
    )
    rows = "\n".join(map(_pending, digest.needs_person))
    return (
        f"<p>The gravest first, each with how long it has waited. {words.still_waiting(digest)}</p>"
        f'<div class="filter" role="radiogroup" aria-label="Show">{buttons}</div><ol class="issues">{rows}</ol>'
    )


def _tags(issue: PendingIssue) -> list[str]:
    return [*([words.GRAVE] if issue.grave else []), *(words.NEED_NAMES[need] for need in issue.needs)]


def _pending(issue: PendingIssue) -> str:
    evidence = f" Evidence: <q><bdi>{text(issue.evidence, 120)}</bdi></q>" if issue.evidence else ""
    assigned = f" Assigned to {text(', '.join(issue.assignees))}." if issue.assignees else ""
    return (
        f'<li class="{" ".join(_tags(issue))}">{label(words.tag(issue), "bad" if issue.grave else "")}'
        f"<div>{_link(issue)}<p>{_prose(issue.why)}{assigned}{evidence}</p>{_work(issue)}</div>"
        f'<time datetime="{issue.since.isoformat()}" title="Since {issue.since:%Y-%m-%d %H:%M} UTC">'
        f"{words.age(issue)}</time></li>"
    )


def _work(issue: PendingIssue) -> str:
    """What it takes to settle the issue from this page: its labels, the suggested ones, and the issues like it."""
    suggested = " ".join(label(name, "missed") for name in issue.suggest_labels)
    labels = " ".join([*map(label, issue.labels), f"Suggested: {suggested}" * bool(suggested)]).strip()
    related = (
        f"<p>Related: {_link(other)} <small>({words.related_note(other)})</small></p>" for other in issue.related
    )
    return "".join(
        [f"<p>{labels}</p>" * bool(labels), f"<pre>{text(issue.accept)}</pre>" * bool(issue.accept), *related]
    )


def _repeats(digest: Digest) -> str:
    rows = "".join(
        f"<li>{_link(each)}<p>It is {words.repeat_note(each)}. {_numbers(each.reports, digest.url)}</p></li>"
        for each in digest.repeats
    )
    return rows and f'<h3>{words.REPEATS}</h3><ul class="mistakes">{rows}</ul>'


def _performance(digest: Digest) -> str:
    cards = "".join(
        f'<section><h3>{each.name}</h3><b class="{"bad" * each.is_alarming}">{each.value}</b>'
        f"<p>{each.detail}</p></section>"
        for each in words.headlines(digest)
    )
    return (
        "<p>On the issues that it first handled in this period. Ranges are 95% confidence intervals.</p>"
        f'<div class="cards">{cards}</div>{_trend(digest.weeks)}{_labels(digest)}{_mistakes(digest.mistakes)}'
    )


def _trend(weeks: Sequence[Week]) -> str:
    """A mark for each week's share of corrected issues, on a band for its interval. The table holds the figures."""
    top = (
        ceil(10 * max((week.corrected_share.interval[1] for week in weeks if week.corrected_share.total), default=1))
        / 10
    )
    step = ceil(len(weeks) / _MOST_WEEK_NAMES)
    columns = "".join(
        _week(week, top, is_named=n % step == step // 2, has_room=step == 1) for n, week in enumerate(weeks)
    )
    rows = [
        [f"{week.start}", f"{week.handled:,}", f"{week.corrected:,}", bar(week.corrected_share), f"{week.missed_grave}"]
        for week in reversed(weeks)
    ]
    widths = {"Week of": 18, "Handled": 14, "Corrected": 14, "Share corrected": 34, "Grave issues missed": 20}
    return (
        "<h3>Corrected, by week</h3><p>A line marks the week's share, and its band the 95% interval. "
        "The latest weeks may still rise, since people have had less time to look.</p>"
        f'<div class="trend" aria-hidden="true"><small class="top">{top:.0%}</small>{columns}</div>'
        f"<details><summary>The weeks as a table</summary>{table(widths, rows)}</details>"
    )


def _week(week: Week, top: float, *, is_named: bool, has_room: bool) -> str:
    share, start = week.corrected_share, f"{week.start.day} {week.start:%b}"
    marks = f'<small class="date">{start}</small>' if is_named else ""
    if share.value is None:
        return f'<div title="Week of {start}: no issue checked">{marks}</div>'
    low, high = (end / top for end in share.interval)
    marks += f'<i style="bottom:{low:.1%};height:{high - low:.1%}"></i><b style="bottom:{share.value / top:.1%}"></b>'
    marks += (
        f'<small class="value" style="bottom:{share.value / top:.1%}">{share.value:.0%}</small>' if has_room else ""
    )
    return f'<div title="Week of {start}: {share.count_text} corrected, {words.share_in_words(share)}">{marks}</div>'


def _labels(digest: Digest) -> str:
    widths = {"Label": 26, "Added": 7, "Removed": 9, "Share removed": 25, "Missed": 8, "Share missed": 25}
    rows = [
        [
            label(name),
            f"{each.added:,}",
            f"{each.removed:,}",
            bar(each.removed_share),
            f"{each.missed:,}",
            bar(each.missed_share),
        ]
        for name, each in digest.labels.items()
    ]
    if not rows:
        return ""
    return (
        "<h3>Each label</h3><p>How often the bot added it, people removed it, and people had to add it (missed).</p>"
        f"{table(widths, rows[:_UNFOLDED])}{_folded(len(rows), 'label', table(widths, rows[_UNFOLDED:]))}"
    )


def _mistakes(mistakes: Sequence[Mistake]) -> str:
    rows = [f"<li>{_link(each)}<p>{_prose(each.what)}</p></li>" for each in mistakes]
    first, rest = (f'<ul class="mistakes">{"".join(part)}</ul>' for part in (rows[:_UNFOLDED], rows[_UNFOLDED:]))
    return f"<h3>Each mistake, the costliest first</h3>{first}{_folded(len(rows), 'mistake', rest)}" if rows else ""


def _advice(group: Sequence[Advice], repository_url: str) -> str:
    """One change, above the problems that it would mend."""
    example = "\n".join(map(text, group[0].example.splitlines()))
    problems = "".join(f"<p>{_prose(each.problem)} {_numbers(each.issues, repository_url)}</p>" for each in group)
    lines = f"<pre>{example}</pre>" if example else ""
    return f'<section class="advice"><h3>{_prose(group[0].change)}</h3>{problems}{lines}</section>'


def _numbers(issues: Sequence[int], repository_url: str) -> str:
    links = (_anchor(f"{repository_url}/issues/{number}", f"#{number}") for number in issues[-_MOST_EXAMPLES:])
    return f"<small>{' '.join(links)}</small>"


def _folded(rows: int, noun: str, rest: str) -> str:
    summary = words.counted(rows - _UNFOLDED, f"more {noun}")
    return f"<details><summary>{summary}</summary>{rest}</details>" if rows > _UNFOLDED else ""


def _link(issue: IssueLink) -> str:
    return _anchor(issue.url, f"<bdi>{text(issue.title, 200)}</bdi> <small>#{issue.number}</small>")


def _anchor(url: str, markup: str) -> str:
    return f'<a href="{escape(url)}" rel="noreferrer">{markup}</a>' if words.is_link(url) else markup


def _prose(sentences: str) -> str:
    """Escaped sentences, with what stands in backticks set as code."""
    return "".join(f"<code>{piece}</code>" if n % 2 else piece for n, piece in enumerate(text(sentences).split("`")))
