from tests.evaluate.support import replay
from tests.scaffold.widget import EXAMPLE, bug_report
from triage.config import load_config


def test_each_rule_shows_how_often_it_fires_and_how_often_the_maintainers_agreed(tmp_path):
    rows = [
        {"body": bug_report("CLI"), "labels": ["area: cli"], "assignees": ["Octocat"]},
        {"body": bug_report("CLI"), "labels": ["area: cli"], "author_association": "OWNER"},
        {"body": bug_report("CLI", version=""), "labels": ["area: api"], "assignees": ["hubot"]},
        {"body": bug_report("API"), "labels": ["area: api"]},
        {"body": bug_report("CLI"), "state": "closed"},
        {"body": bug_report("CLI")},
    ]
    rows = [row | {"number": number, "title": f"Report {number}"} for number, row in enumerate(rows, start=1)]
    (section,) = (
        each
        for each in replay(tmp_path, rows, config=load_config(EXAMPLE / ".github/triage")).sections
        if each.key == "rules"
    )
    table = {name: [(cell.hits, cell.total) for cell in cells] for name, *cells in section.rows}
    assert table["Component is CLI → area: cli"] == [(5, 6), (2, 4)]
    assert table["it is labelled area: cli → octocat"] == [(5, 6), (1, 2)]
    assert table["Required fields"] == [(1, 6), (0, 0)]
    assert table["Component is Documentation → documentation"] == [(0, 6), (0, 0)]


def test_with_no_history_there_is_no_table_of_rules(tmp_path):
    assert replay(tmp_path, [], config=load_config(EXAMPLE / ".github/triage")).sections == ()
