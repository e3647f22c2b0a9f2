from dataclasses import dataclass

import pytest

from tests.report.test_evaluation_page import HOSTILE, Page
from tests.scripted import says, with_settings
from triage.assessment import Finding
from triage.evaluate import Evaluation
from triage.evaluate.comparison import Comparison
from triage.evaluate.figures import headline
from triage.evaluate.gravity import buried_issues, review_figures, trade_offs
from triage.issue import Issue
from triage.pipeline import Pipeline
from triage.read.history import as_arrived
from triage.report.evaluation import evaluation_document
from triage.report.render import as_page, as_text

GRAVE = ("high priority",)
# The maintainers' labels, the learned gravity, and what else the classifier says.
ROWS = [
    (GRAVE, 0.9, {}),
    (GRAVE, 0.11, {}),
    (("Module: Crash",), 0.25, {}),
    (GRAVE, 0.01, {"severity": ["crash"]}),
    (GRAVE, 0.01, {"queue": "oncall: jit"}),
    (("module: nn",), 0.45, {}),
    (("module: nn",), 0.05, {}),
]


@dataclass
class ByNumber:
    def assess(self, facts, precedents=()):
        _, gravity, others = ROWS[facts.issue.number]
        return says("module: nn", gravity=Finding(confidence=gravity), **others)


def replayed(setting):
    pipeline = Pipeline(with_settings("certainty", grave=setting), ByNumber())
    issues = [Issue(number, HOSTILE, "It fails.", row[0]) for number, row in enumerate(ROWS)]
    return [Comparison(pipeline.plan(as_arrived(issue)), issue, pipeline.config) for issue in issues], pipeline


def test_a_grave_issue_is_buried_unless_it_is_flagged_or_another_team_takes_it():
    compared, _ = replayed(0.3)

    figures = review_figures(compared)

    assert (figures["buried"].count_text, figures["review"].count_text) == ("2 of 4", "3 of 6")
    assert [(issue.number, issue.gravity) for issue in buried_issues(compared)] == [
        (2, 0.25),
        (1, 0.11),
    ]


@pytest.mark.parametrize("setting", [0.02, 0.2, 0.3, 0.5, 1.0])
def test_each_point_of_the_curve_is_what_that_setting_gives(setting):
    (point,) = (point for point in trade_offs(*replayed(0.33)) if point.setting == setting)

    compared, _ = replayed(setting)

    assert {"buried": point.buried, "review": point.review} == review_figures(compared)


def test_the_terminal_and_the_page_show_the_curve_and_name_the_buried_issues():
    compared, pipeline = replayed(0.33)
    evaluation = Evaluation(
        **{"project": "p", "classifier": "local", "issues": 7, "subject": "area"},
        **{"outcomes": {}, "labels": (), "curves": {}, "misses": ()},
        figures={**headline(compared), **review_figures(compared)},
        buried_issues=buried_issues(compared),
        trade_offs=trade_offs(compared, pipeline),
    )

    document = evaluation_document(evaluation)
    page = Page(as_page(document))

    for shown in ("\n".join(as_text(document)), page.text):
        assert "0.33 (now)" in shown
        assert "#2" in shown and HOSTILE in shown
    assert "svg" in page.tags
    assert "script" not in page.tags
