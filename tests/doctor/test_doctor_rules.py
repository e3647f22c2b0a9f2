import shutil

import pytest

from tests.fakes.github import PERSONAL_TOKEN
from tests.scaffold.widget import EXAMPLE, NAME, add_widget
from triage.config import load_config
from triage.live import diagnose


@pytest.fixture
def widget(bot):
    return add_widget(bot.github)


@pytest.fixture
def examine(bot, widget, tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "widget")

    def run(old="", new=""):
        playbook = tmp_path / "widget/.github/triage/playbook.toml"
        playbook.write_text(playbook.read_text().replace(old, new, 1))
        with bot.connect(NAME, PERSONAL_TOKEN) as repository:
            checks = diagnose(repository, load_config(playbook.parent), create_labels=True).checks
        return [f"{check.status}: {check.detail}" for check in checks if check.status != "ok"]

    return run


def test_the_example_is_in_order(examine):
    assert examine() == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            '"Component"',
            '"Componant"',
            "problem: rules[0]: no form has a field 'Componant'. The nearest is 'Component'.",
        ),
        ('"Steps to reproduce"', '"steps"', "Give its label, 'Steps to reproduce', and not its id."),
        ('"Windows"', '"Windos"', "has no choice 'Windos'. The nearest is 'Windows'."),
        ('"octocat"', '"octocta"', "problem: 'octocta' cannot be assigned in acme/widget. The nearest is 'octocat'."),
        ('assign = ["octocat"]', 'mention = "acme/cli"', "warning: The workflow's token cannot read"),
        ('"Bug"', '"Bugs"', "problem: acme/widget has no enabled issue type 'Bugs'. The nearest is 'Bug'."),
        ('"enhancement"', '"enhancment"', "labels.types: labels.json has no label 'enhancment'"),
    ],
)
def test_a_name_that_the_repository_lacks_comes_with_the_nearest(examine, old, new, expected):
    (line,) = examine(old, new)
    assert expected in line


def test_a_persons_repository_has_no_issue_types(examine, widget):
    widget.issue_types = None
    assert examine() == ["problem: A rule sets one, but only an organisation's repositories have any."]


def test_without_a_checkout_the_forms_come_through_the_api(examine, widget, tmp_path):
    shutil.rmtree(tmp_path / "widget/.github/ISSUE_TEMPLATE")
    assert "holds no issue form" in examine()[0]
    widget.files = {path.relative_to(EXAMPLE).as_posix(): path.read_text() for path in EXAMPLE.rglob("*.yml")}
    assert examine() == []
