"""What an evaluation shows: its figures, their curves, and the issues behind the mistakes."""

from collections.abc import Iterator, Sequence

from triage.evaluate import Evaluation
from triage.evaluate.figures import Miss
from triage.evaluate.shares import Point, Share
from triage.report.document import (
    NEW_LINE,
    Block,
    Card,
    Cell,
    Chart,
    Document,
    Dot,
    Paragraph,
    Piece,
    Span,
    Table,
    counted,
    issue_link,
)

_MEANINGS = {
    "precision": "labels added that the maintainers also gave",
    "stated": "the mean score of those labels, which should be close to their precision",
    "recall": "areas and types that the maintainers added, and the plan adds too",
    "offered": "the same, counting the plan's suggestions",
    "suggested": "suggestions an issue",
    "review": "flagged for review, of those that no other team takes",
    "buried": "grave to the maintainers, yet not flagged for review",
    "cited3": "the issue that maintainers pointed to is among the first three related ones",
    "named": "called a likely duplicate",
    "confirmed": "of those, the maintainers pointed to the same issue",
    "top1": "the best-scored {subject} is one of the maintainers'",
    "queue": "the best-scored queue is the maintainers'",
    "type": "the best-scored type is the maintainers', where they gave one",
    "routed": "the plan adds {placing}",
    "right": "of those routed, the plan agrees with the maintainers",
    "ejected": "closed or transferred",
    "wrongly_closed": "closed, though the maintainers did not call it a question",
    "wrongly_transferred": "transferred, though the maintainers kept it",
}
_ROUND_SETTINGS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0)  # the values of `certainty.grave` that the tables show
_HEADLINES = {
    "precision": "Labels that were right",
    "recall": "Labels found",
    "offered": "Found or suggested",
    "review": "Left for review",
    "buried": "Grave issues missed",
    "cited3": "Older issues found",
    "wrongly_closed": "Wrongly closed",
    "wrongly_transferred": "Wrongly transferred",
}
_COVERAGES = (0.25, 0.5, 0.75, 0.9, 1.0)  # the columns of the table of precision against coverage
_LEAST_COVERAGE = 0.1  # the few surest guesses say little, and their wide interval would flatten the rest of a chart
_NO_HISTORY = (
    "There is nothing to evaluate yet: no issue to test on has a label from a person. "
    "The bot works without history. Evaluate again once some issues are labelled."
)


def evaluation_document(evaluation: Evaluation) -> Document:
    blocks: list[Block] = [Paragraph(warning, is_warning=True) for warning in evaluation.warnings]
    if evaluation.issues:
        blocks += [*_figures(evaluation), *_gravity(evaluation), *_curves(evaluation), *_mistakes(evaluation)]
    else:
        blocks.append(Paragraph(_NO_HISTORY))
    return Document(f"Triage evaluation: {evaluation.project}", blocks)


def conclusion(evaluation: Evaluation) -> str:
    """The result in one plain sentence."""
    precision, recall, review = (evaluation.figures[name].value for name in ("precision", "recall", "review"))
    labels = (
        f"Maintainers agreed with {precision:.0%} of the labels that the bot would have added"
        if precision is not None
        else "The bot would have added no label that maintainers judged"
    )
    found = "" if recall is None else f"; it found {recall:.0%} of those that they added"
    return f"{labels}{found}, and it flagged {review or 0:.0%} of the issues for review."


def _figures(evaluation: Evaluation) -> Iterator[Block]:
    """Only those that apply to this repository."""
    placing = "an area" if evaluation.subject == "area" else "a type"
    words = {"subject": evaluation.subject, "placing": "a queue or " * ("queue" in evaluation.curves) + placing}
    idle = () if evaluation.figures["ejected"].value else ("ejected", "wrongly_closed", "wrongly_transferred")
    figures = {name: figure for name in _MEANINGS if (figure := evaluation.figures.get(name)) and figure.total}
    figures = {name: figure for name, figure in figures.items() if name not in idle}
    yield Paragraph(conclusion(evaluation))
    for name, figure in figures.items():
        if name in _HEADLINES and isinstance(figure, Share):
            is_alarming = name.startswith("wrongly") and figure.hits > 0
            yield Card(_HEADLINES[name], f"{figure.value:.0%}", f"{figure.count_text}.", is_alarming)
    rows = [
        [f"`{name}`", f"{figure.value:.3f}", figure.interval_text, figure.count_text, _MEANINGS[name].format_map(words)]
        for name, figure in figures.items()
    ]
    columns = ("Figure", "Value", "95% interval", "Count", "Meaning")
    yield Table("Every figure", " ".join(_circumstances(evaluation)), columns, rows, shown=len(rows))


def _circumstances(evaluation: Evaluation) -> Iterator[str]:
    with_model = f" ({evaluation.language_model})" if evaluation.language_model else ""
    trained = f", trained on the {evaluation.trained_on:,} before them" if evaluation.trained_on else ""
    issues = counted(evaluation.issues, "issue")
    yield f"Replayed {issues} with the {evaluation.classifier} classifier{with_model}{trained}."
    yield f"Outcomes: {', '.join(f'{count:,} {name}' for name, count in evaluation.outcomes.items())}."
    if evaluation.unlabelled:
        yield f"No person added a label to {counted(evaluation.unlabelled, 'issue')}."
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
            [point.setting_text, point.buried, point.review]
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
    return f"{next(point for point in points if point.coverage >= coverage).precision.value:.0%}"


def _mistakes(evaluation: Evaluation) -> Iterator[Block]:
    note = "Closes and transfers first, then wrong queues, the surest mistake first."
    columns = ("Issue", "Fault", "The plan", "The maintainers")
    yield Table("Worst misses", note, columns, list(map(_miss, evaluation.misses)), shown=5)
    yield Table(
        "Each label",
        "Given by the maintainers; added by the plan.",
        ("Label", "Given", "Added", "Precision", "Recall"),
        [
            [
                Span(each.name, "label"),
                f"{each.recall.total:,}",
                f"{each.precision.total:,}",
                each.precision,
                each.recall,
            ]
            for each in evaluation.labels
        ],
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
            return [value, value.count_text] if value.total else "-"
        case str():
            return Span(value)
        case float():
            return f"{value:.3f}"
    return "-" if value is None else f"{value:,}"
