"""The result of a replay. Its JSON has the same fields."""

from typing import Literal

from triage.assessment import Frozen
from triage.evaluate.comparison import Subject
from triage.evaluate.differences import Difference
from triage.evaluate.figures import LabelFigures, Miss, Spending
from triage.evaluate.gravity import BuriedIssue, TradeOff
from triage.evaluate.section import Section
from triage.evaluate.shares import Mean, Point, Share
from triage.evaluate.targets import Target


class Evaluation(Frozen):
    format_version: Literal[1] = 1
    project: str
    classifier: str
    language_model: str | None = None
    issues: int  # how many were tested
    trained_on: int | None = None  # the older issues that a fresh model learned from
    handled: int = 0  # tested issues that maintainers labelled or closed; labels are judged only on these
    unjudged: int = 0  # the plans' labels and issue types that a bot had already put on, and nobody took off
    seen: int = 0  # test issues that the local model had learned from
    subject: Subject
    figures: dict[str, Share | Mean]
    outcomes: dict[str, int]  # how many issues got each
    spending: Spending | None = None  # a language model's tokens and dollars
    labels: tuple[LabelFigures, ...]  # each label's precision and recall
    curves: dict[str, tuple[Point, ...]]
    misses: tuple[Miss, ...]
    warnings: tuple[str, ...] = ()
    buried_issues: tuple[BuriedIssue, ...] = ()
    trade_offs: tuple[TradeOff, ...] = ()  # one for each setting of `certainty.grave`
    targets: tuple[Target, ...] = ()  # the present `certainty.target_precision`, and then lower ones
    sections: tuple[Section, ...] = ()  # the further tables
    differences: tuple[Difference, ...] | None = None  # from another configuration's plans, if one was given
