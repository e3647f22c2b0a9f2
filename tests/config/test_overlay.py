import json

import pytest

from triage.config.forms import parse_forms
from triage.config.labels import Label
from triage.config.overlay import OwnFiles, lay_over
from triage.read.history import Export
from triage.scaffold.folder import Automation, write_configuration
from triage.support.errors import ConfigError

LABELS = ["area: cli", "area: api", "bug", "priority: high", "priority: low", "needs info"]
FORM = "body:\n- attributes: {label: Part, options: [CLI, API]}\n  validations: {required: true}"


@pytest.fixture
def over(tmp_path):
    export = Export([], [Label(name=name) for name in LABELS], "acme/widget")
    write_configuration(tmp_path, export, Automation(parse_forms({"bug.yml": FORM}, print)), only_labels=True)
    return lambda playbook="", **files: lay_over(
        tmp_path,
        OwnFiles({"playbook.toml": playbook} | {f"{name}.json": json.dumps(each) for name, each in files.items()}),
    )


def added_by_rules(config):
    return [name for rule in config.playbook.rules for name in rule.add]


def test_what_is_derived_only_adds_labels(over):
    config = over()
    assert {key for rule in config.playbook.rules for key in rule.model_fields_set} == {"when", "add"}
    assert (config.playbook.waiting.label, config.playbook.related.comment, config.warnings) == (None, False, ())


def test_one_rule_needs_one_file_and_runs_after_the_derived_ones(over):
    config = over('\ufeff[[rules]]\r\nwhen = { empty = "Part" }\r\nadd = "brand new"\r\nask = "missing_details"\r\n')
    assert added_by_rules(config) == ["area: cli", "area: api", "brand new"]
    assert [field.label for field in config.form_fields] == ["Part"]


def test_a_label_that_the_file_has_the_bot_add_is_allowed_and_its_family_is_not(over):
    config = over('[waiting]\nlabel = "needs info"\n[[rules]]\nwhen = { command = "p1" }\nadd = "priority: high"\n')
    assert list(filter(config.is_forbidden, LABELS)) == ["priority: low"]


def test_forbidden_labels_add_up_and_stop_a_derived_rule(over):
    config = over('[labels]\nforbidden = ["area: api"]\n')
    assert list(filter(config.is_forbidden, LABELS)) == ["area: api", "priority: high", "priority: low", "needs info"]
    assert added_by_rules(config) == ["area: cli"]


def test_labels_and_templates_are_replaced_by_name(over):
    config = over(
        labels={"labels": [{"name": "area: cli", "keywords": ["shell"]}]},
        templates={"templates": {"missing_details": {"comment": "More, please."}}},
    )
    assert (config.label("area: cli").keywords, len(config.areas)) == (("shell",), 2)
    assert config.templates["missing_details"].comment == "More, please." and "closing_notice" in config.templates


def test_a_whole_folder_stands_alone(over):
    assert list(over("derive = false", labels={"labels": [{"name": "mine"}]}).proposable) == ["mine"]
    assert over('extends = "pytorch"').playbook.project.name == "PyTorch"


@pytest.mark.parametrize(
    ("playbook", "files", "named"),
    [("[[rules]]\nad = 1", {}, r"playbook.toml: rules\[0\]"), ("", {"labels": {"labels": 3}}, "labels.json: labels")],
)
def test_a_mistake_is_placed_in_the_repositorys_own_file(over, playbook, files, named):
    with pytest.raises(ConfigError, match=rf"^\.github/triage/{named}"):
        over(playbook, **files)


@pytest.mark.parametrize("first_line", ["", "derive = false"])
def test_a_rule_frees_a_peoples_label_for_rules_alone(over, first_line):
    config = over(f'{first_line}\n[[rules]]\nwhen = {{ command = "p1" }}\nadd = "priority: high"\n')
    assert not config.is_forbidden("priority: high")
    assert sorted(config.proposable) == ["area: api", "area: cli", "bug"]


@pytest.mark.parametrize(("area", "freed"), [("priority: low", 1), ("priority: *", 2), ("*", 0)])
def test_a_label_that_is_named_as_an_area_is_no_longer_left_to_people(over, area, freed):
    assert sum("priority" in name for name in over(f'[labels]\nareas = ["{area}"]').areas) == freed


@pytest.mark.parametrize(
    "playbook",
    [
        '[[rules]]\nwhen = { label = "area: cil" }\nassign = "octocat"',
        'derive = false\n[[rules]]\nadd = "area: cil"',
        '[labels]\nforbidden = ["area: cil"]',
    ],
)
def test_a_misspelt_or_renamed_label_gets_a_warning(over, playbook):
    (warning,) = over(playbook).warnings
    assert "'area: cil'" in warning and "The nearest is 'area: cli'" in warning


def test_the_repositorys_own_rules_are_told_from_the_derived_ones(over):
    config = over('[[rules]]\nadd = "bug"')
    assert [rule.add for rule in config.playbook.rules[config.derived_rules :]] == [("bug",)]


@pytest.mark.parametrize(
    ("playbook", "files"),
    [
        ('[labels]\nsignals = { crash = "priority: high" }', {}),
        ('[evidence.labels]\n"priority: high" = [{ match = "outage", weight = 0.9 }]', {}),
        ("", {"labels": {"labels": [{"name": "priority: high", "keywords": ["outage"]}]}}),
    ],
)
def test_the_users_own_signal_cue_or_keyword_frees_a_label(over, playbook, files):
    assert "priority: high" in over(playbook, **files).proposable


@pytest.mark.parametrize(
    "playbook",
    [
        '[labels]\naliases = { p1 = "priority: high" }\n[[rules]]\nwhen = { command = "p" }\nadd = "p1"',
        '[labels]\nforbidden = ["pinned"]\n[[rules]]\nunless = { label = "pinned" }\nassign = "octocat"',
    ],
)
def test_an_alias_or_a_forbidden_label_in_a_rule_is_no_mistake(over, playbook):
    assert over(playbook).warnings == ()
