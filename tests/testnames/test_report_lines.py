from triage.report.actions import describe_test
from triage.testnames import DecodedTest


def test_t2_t3_lines_hold_the_facts_as_plain_text():
    test = DecodedTest(
        name="test_a\n::error::x",
        template="test_a",
        file="test/a.py",
        line=7,
        operator="div",
        variant="floor",
        guessed=("operator",),
        job="pull / a-b / test",
        shard="2 of 6",
        mistakes=("Line 8 is \x1b wrong.",),
        commands=("pytest a",),
    )
    assert describe_test(test) == [
        "Test: test_a ::error::x",
        "Template: test_a",
        "Source: test/a.py:7",
        "Operator: div, variant floor (a guess)",
        "Job: pull / a-b / test",
        "Shard: 2 of 6",
        "Mistake: Line 8 is wrong.",
        "Rerun: pytest a",
    ]
