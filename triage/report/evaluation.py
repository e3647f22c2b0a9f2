"""What an evaluation shows: its figures, their curves, and the issues behind the mistakes."""

from collections.abc import Iterator, Sequence

from triage.evaluate import Evaluation
from triage.evaluate.comparison import Difference
from triage.evaluate.figures import Miss
from triage.evaluate.shares import Mean, Point, Share
from triage.plan import Plan
from triage.report.actions import other_actions
from triage.report.render import (
    NEW_LINE,
    Block,
    Card,
    Cell,
    Chart,
    Document,
    Dot,
    Heading,
    Paragraph,
    Piece,
    Span,
    Table,
    issue_link,
)
from triage.support.wording import counted

_MEANINGS = {
    "agreed": "labels that the bot adds, which the maintainers gave too",
    "stated": "the mean score of the labels that it adds",
    "recall": "areas and types that the maintainers added, which the bot adds too",
    "offered": "the same, counting its suggestions",
    "taken": "labels that it suggests, which the maintainers gave",
    "typed": "issue types that the maintainers set, which the bot sets too",
    "type_agreed": "issue types that it sets, which the maintainers set too",
    "top1": "issues given {a_subject}, where the best-scored one is the maintainers'",
    "labelled": "handled issues to which the maintainers gave an area or a type",
    "precision": "{subject}s that the bot adds, which the maintainers gave too, only on issues that they gave one",
    "suggested": "suggestions an issue",
    "review": "flagged for review, of those that no other team takes",
    "buried": "grave to the maintainers, yet not flagged for review",
    "cited3": "the issue that maintainers pointed to is among the first three related ones",
    "named": "called a likely duplicate",
    "confirmed": "of those, the maintainers pointed to the same issue",
    "queue": "the best-scored queue is the maintainers'",
    "type": "the best-scored type is the maintainers', where they gave one",
    "routed": "the plan adds {placing}",
    "right": "of those routed, the plan agrees with the maintainers",
    "ejected": "closed or transferred",
    "wrongly_closed": "closed, though the maintainers did not call it a question",
    "wrongly_transferred": "transferred, though the maintainers kept it",
}
_IN_FIRST_SUMMARY = ("agreed", "stated", "recall", "offered", "taken", "typed", "type_agreed", "top1")
_SELDOM = 0.5  # maintainers who label a smaller share of the issues that they handle are said to do so seldom
_ROUND_SETTINGS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0)  # the values of `certainty.grave` that the tables show
_HEADLINES = {
    "agreed": "Added labels that maintainers gave too",
    "recall": "Their areas and types found",
    "offered": "Found or suggested",
    "taken": "Suggestions that they gave",
    "typed": "Their issue types found",
    "type_agreed": "Issue types that they set too",
    "review": "Left for review",
    "buried": "Grave issues missed",
    "cited3": "Older issues found",
    "wrongly_closed": "Wrongly closed",
    "wrongly_transferred": "Wrongly transferred",
}
_COVERAGES = (0.25, 0.5, 0.75, 0.9, 1.0)  # the columns of the table of precision against coverage
_LEAST_COVERAGE = 0.1  # the few surest guesses say little, and their wide interval would flatten the rest of a chart
_NO_HISTORY = (
    "There is nothing to evaluate yet: maintainers have not labelled or closed any issue to test on. "
    "The bot works without history. Evaluate again once they have."
)


def evaluation_document(evaluation: Evaluation) -> Document:
    blocks: list[Block] = [Paragraph(warning, is_warning=True) for warning in evaluation.warnings]
    if evaluation.issues:
        blocks += [*_differences(evaluation), *_figures(evaluation), _targets(evaluation)]
        blocks += [*_gravity(evaluation), *_curves(evaluation), *_mistakes(evaluation)]
    else:
        blocks.append(Paragraph(_NO_HISTORY))
    return Document(f"Triage evaluation: {evaluation.project}", blocks)


def first_summary(evaluation: Evaluation) -> Document:
    """The main figures, for someone who has just installed the bot."""
    how = (
        f"The bot learned from the older issues alone, and replayed the newest {evaluation.handled:,} that maintainers "
        "handled, by adding a label or by closing them."
    )
    rows = [
        [meaning.capitalize(), figure.text if isinstance(figure, Share) else f"{figure.value:.2f}, {figure.count_text}"]
        for name, figure, meaning in _that_apply(evaluation)
        if name in _IN_FIRST_SUMMARY
    ]
    blocks: list[Block] = [Paragraph(f"{how} {_conclusion(evaluation)}"), Table("", "", ("Figure", "Count"), rows)]
    if seldom_labels(evaluation):
        blocks += [Paragraph(_why_little(evaluation)), _targets(evaluation)]
    return Document("How it would have done", blocks)


def seldom_labels(evaluation: Evaluation) -> bool:
    """Whether maintainers label few issues and the bot does too. Its rules may label many all the same."""
    labelled, added = _share(evaluation, "labelled"), evaluation.figures["agreed"].total + evaluation.unjudged
    is_seldom = labelled.is_telling and labelled.hits < _SELDOM * labelled.total
    return is_seldom and added < _SELDOM * evaluation.handled


def next_target(evaluation: Evaluation) -> float | None:
    """The highest `certainty.target_precision` at which the bot would add more of what maintainers gave."""
    found = {each.setting: each.agreed.hits + each.type_agreed.hits for each in evaluation.targets}
    return max((setting for setting, hits in found.items() if hits > found[max(found)]), default=None)


def _conclusion(evaluation: Evaluation) -> str:
    agreed, recall, review = (_share(evaluation, name) for name in ("agreed", "recall", "review"))
    sentences = [
        f"Of the labels that the bot would have added, maintainers gave {agreed.text}."
        if agreed.total
        else f"The bot would have added no {'new ' * bool(evaluation.unjudged)}label to a handled issue."
    ]
    if recall.total:
        sentences.append(f"Of the areas and types that maintainers added, it would have added {recall.text}.")
    if review.total:
        sentences.append(f"Of the issues, it would have flagged {review.text} for review.")
    if evaluation.unjudged:
        sentences.append(
            f"Left unjudged: {evaluation.unjudged:,} of its labels and issue types, which a bot had already put on and "
            "nobody took off."
        )
    return " ".join(sentences)


def _why_little(evaluation: Evaluation) -> str:
    return (
        f"Maintainers seldom label here: they gave an area or a type to {evaluation.figures['labelled'].count_text} "
        "issues that they handled. The bot does as they do, so it adds little."
    )


def _targets(evaluation: Evaluation) -> Table:
    has_types = any(each.type_agreed.total for each in evaluation.targets)
    columns = ["`target_precision`", "Labels added", "Maintainers gave them too", "Their areas and types found"]
    rows = [
        [
            f"{each.setting:g}{' (now)' * (place == 0)}",
            f"{each.agreed.total:,}",
            *(share.text if share.total else "-" for share in (each.agreed, each.recall)),
            *([each.type_agreed.text] if has_types else []),
        ]
        for place, each in enumerate(evaluation.targets)
    ]
    note = "No lower setting would add more of what maintainers gave."
    if setting := next_target(evaluation):
        note = f"To add more, set for example `target_precision = {setting:g}` under `[certainty]` in `playbook.toml`."
    note += " These figures are the local classifier's alone." if evaluation.language_model else ""
    return Table("With a lower target", note, columns + ["Issue types that they set too"] * has_types, rows)


def _share(evaluation: Evaluation, name: str) -> Share:
    figure = evaluation.figures[name]
    assert isinstance(figure, Share)
    return figure


def _that_apply(evaluation: Evaluation) -> Iterator[tuple[str, Share | Mean, str]]:
    """The name, the figure and the meaning of each that applies to this repository."""
    a_subject = "an area" if evaluation.subject == "area" else "a type"
    placing = "a queue or " * ("queue" in evaluation.curves) + a_subject
    idle = () if evaluation.figures["ejected"].value else ("ejected", "wrongly_closed", "wrongly_transferred")
    for name, meaning in _MEANINGS.items():
        if (figure := evaluation.figures.get(name)) and figure.total and name not in idle:
            yield name, figure, meaning.format(subject=evaluation.subject, a_subject=a_subject, placing=placing)


def _differences(evaluation: Evaluation) -> Iterator[Block]:
    if (found := evaluation.differences) is None:
        return
    better, worse = sum(each.better for each in found), sum(each.worse for each in found)
    yield Paragraph(f"The change alters the plan for {len(found):,} of {counted(evaluation.issues, 'issue')}.")
    if better or worse:
        yield Paragraph(
            f"Of the labels and issue types that only one side adds, maintainers bear the change out on {better:,}, "
            f"and go against it on {worse:,}."
        )
    note = "Changes that maintainers go against come first. What both plans do is left out."
    columns = ("Issue", "Only before", "Only after", "The maintainers")
    yield Table("Plans that differ", note, columns, list(map(_difference, found)), shown=30)
    yield Heading("After the change")


def _difference(difference: Difference) -> list[Cell]:
    before, after = _acts(difference.against), _acts(difference.plan)
    lost, gained = [act for act in before if act not in after], [act for act in after if act not in before]
    if not (lost or gained):
        gained = [f"another `{name}`" for name in difference.fields]
    closed = f"closed as a duplicate of #{difference.duplicate_of}" if difference.duplicate_of else "closed"
    theirs: list[Piece] = [
        *(Span(name, "label") for name in difference.labels),
        *([Span(f"the type {difference.issue_type}")] if difference.issue_type else []),
        *[closed] * difference.closed,
        *["not handled yet"] * (not difference.handled),
    ]
    link = issue_link(difference.number, difference.title, difference.url)
    return [
        link,
        *([piece for act in acts for piece in (NEW_LINE, act)][1:] or "nothing" for acts in (lost, gained)),
        theirs,
    ]


def _acts(plan: Plan) -> list[Piece]:
    proposals = [
        *(f"suggest {name}" for name in plan.suggest_labels),
        *(f"call it a likely duplicate of #{number}" for number in plan.duplicates),
    ]
    return [*(Span(name, "label") for name in plan.add_labels), *map(Span, other_actions(plan) + proposals)]


def _figures(evaluation: Evaluation) -> Iterator[Block]:
    figures = list(_that_apply(evaluation))
    yield Paragraph(_conclusion(evaluation))
    if seldom_labels(evaluation):
        yield Paragraph(_why_little(evaluation))
    for name, figure, _ in figures:
        if name in _HEADLINES and isinstance(figure, Share):
            value, detail = f"{figure.value:.0%}", f"{figure.count_text}."
            if not figure.is_telling:
                value, detail = figure.count_text, "Too few for a percentage."
            yield Card(_HEADLINES[name], value, detail, is_alarming=name.startswith("wrongly") and figure.hits > 0)
    rows = [
        [f"`{name}`", f"{figure.value:.3f}", figure.interval_text, figure.count_text, meaning]
        for name, figure, meaning in figures
    ]
    columns = ("Figure", "Value", "95% interval", "Count", "Meaning")
    yield Table("Every figure", " ".join(_circumstances(evaluation)), columns, rows, shown=len(rows))


def _circumstances(evaluation: Evaluation) -> Iterator[str]:
    with_model = f" ({evaluation.language_model})" if evaluation.language_model else ""
    trained = f", trained on the {evaluation.trained_on:,} before them" if evaluation.trained_on else ""
    issues = counted(evaluation.issues, "issue")
    yield f"Replayed {issues} with the {evaluation.classifier} classifier{with_model}{trained}."
    yield f"Outcomes: {', '.join(f'{count:,} {name}' for name, count in evaluation.outcomes.items())}."
    yield f"Labels are judged on the {evaluation.handled:,} that maintainers handled, by adding a label or by closing."
    if spent := evaluation.spending:
        yield (
            f"Language model: {spent.requests:,} requests, {spent.input_tokens:,} tokens in and "
            f"{spent.output_tokens:,} out, ${spent.dollars:.4f} at the configured prices "
            f"(${1000 * spent.dollars / evaluation.issues:.2f} a thousand issues)."
        )


def _gravity(evaluation: Evaluation) -> Iterator[Block]:
    points = evaluation.trade_offs
    yield Table(
        "Buried against review",
        "A lower `certainty.grave` buries fewer grave issues, and flags more issues for review.",
        ("`certainty.grave`", "Buried", "Review"),
        [
            [point.setting_text, _cell(point.buried), _cell(point.review)]
            for point in points
            if point.is_current or point.setting in _ROUND_SETTINGS
        ],
    )
    dots = [
        Dot(point.review.value or 0, point.buried, f"certainty.grave = {point.setting:g}", "now" * point.is_current)
        for point in points
    ]
    yield Chart("Grave issues buried", "Issues flagged for review", dots)
    buried: list[list[Cell]] = [
        [
            issue_link(issue.number, issue.title, issue.url),
            [Span(name, "label") for name in issue.labels],
            issue.outcome.value,
            _cell(issue.gravity),
        ]
        for issue in evaluation.buried_issues
    ]
    note = "The maintainers found these grave, and the plan does not flag them for review."
    yield Table("Buried issues", note, ("Issue", "The maintainers", "The plan", "Gravity"), buried, shown=5)


def _curves(evaluation: Evaluation) -> Iterator[Block]:
    curves = {
        f"Best-scored {evaluation.subject if name == 'top1' else name}": points
        for name, points in evaluation.curves.items()
    }
    yield Table(
        "Precision against coverage",
        "How often the classifier is right when it answers only for the share of issues that it is surest of.",
        ("Coverage", *(f"{coverage:.0%}" for coverage in _COVERAGES)),
        [[title, *(_precision_at(points, each) for each in _COVERAGES)] for title, points in curves.items()],
    )
    for title, points in curves.items():
        dots = [
            Dot(
                point.coverage, point.precision, f"From a score of {point.confidence:.0%}: {point.precision.count_text}"
            )
            for point in points
            if point.coverage >= _LEAST_COVERAGE
        ]
        yield Chart(f"{title}: precision", "Coverage", dots)


def _precision_at(points: Sequence[Point], coverage: float) -> str:
    return next(point for point in points if point.coverage >= coverage).precision.text


def _mistakes(evaluation: Evaluation) -> Iterator[Block]:
    note = "Closes and transfers first, then wrong queues, the surest mistake first."
    columns = ("Issue", "Fault", "The plan", "The maintainers")
    yield Table("Worst misses", note, columns, list(map(_miss, evaluation.misses)), shown=5)
    yield Table(
        "Each label",
        "Of the times that the bot adds it, how often maintainers gave it too (agreed), and the reverse (recall).",
        ("Label", "Agreed", "Recall"),
        [[Span(each.name, "label"), _cell(each.precision), _cell(each.recall)] for each in evaluation.labels],
    )
    for section in evaluation.sections:
        yield Table(section.title, section.note, section.columns, [list(map(_cell, row)) for row in section.rows])


def _miss(miss: Miss) -> list[Cell]:
    evidence: list[Piece] = [NEW_LINE, "Evidence:", Span(miss.evidence)] if miss.evidence else []
    return [
        [*issue_link(miss.number, miss.title, miss.url), *evidence],
        [miss.fault, NEW_LINE, "" if miss.confidence is None else f"scored {miss.confidence:.0%}"],
        [Span(name, "label" if name in miss.theirs else "wrong") for name in miss.ours] or "none",
        [Span(name, "label" if name in miss.ours else "missed") for name in miss.theirs] or "none",
    ]


def _cell(value: str | int | float | Share | None) -> Cell:
    match value:
        case Share():
            return [value, value.count_text] if value.is_telling else value.count_text if value.total else "-"
        case str():
            return Span(value)
        case float():
            return f"{value:.3f}"
    return "-" if value is None else f"{value:,}"
