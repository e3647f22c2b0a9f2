import json
import shutil
import tomllib
from pathlib import Path

import jsonschema
import pytest

from docs.settings import settings_page, write_schemas
from tests.scripted import SURE, an_issue, labels_of, plan_for, pytorch_config, says
from triage.config import load_config
from triage.support.errors import ConfigError

ROOT = Path(__file__).parents[2]
FILES = ("labels.json", "templates.json", "playbook.toml")


def folder(tmp_path, **files):
    for name, content in files.items():
        (tmp_path / name.replace("_", ".")).write_text(content if isinstance(content, str) else json.dumps(content))
    return tmp_path


def test_every_bundled_label_is_described_and_every_name_in_the_playbook_is_listed():
    config = pytorch_config()
    listed = {label["name"]: label for label in json.loads((ROOT / "labels.json").read_text("utf-8"))["labels"]}
    playbook = config.playbook
    named = {
        *playbook.step_labels,
        *playbook.evidence.labels,
        *playbook.compiler.components,
        *playbook.distributed.modules,
    }
    named |= {*playbook.tests.devices.values(), *playbook.tests.platforms.values(), *playbook.labels.signals.values()}
    named |= {label["displaces"] for label in listed.values() if "displaces" in label}
    assert named <= listed.keys()
    assert all(len(label["description"]) > 10 for label in listed.values())


def test_the_files_that_pytorchs_maintainers_keep_load_as_they_are(tmp_path):
    labels = [{"name": "module:\xa0nn", "description": ""}, {"name": "high priority", "description": None}]
    templates = {"needs_reproduction": {"action": "comment", "comment": "A script, please."}}
    config = load_config(
        folder(
            tmp_path, labels_json={"repo": "a/b", "count": 2, "labels": labels}, templates_json={"templates": templates}
        )
    )
    assert config.templates["request_self_contained_reproduction"].comment == "A script, please."
    assert config.model_path == pytorch_config().model_path
    assert labels_of(plan_for(says("module: nn"), config=config)) == {"module: nn", "triaged"}
    assert labels_of(plan_for(says("high priority"), config=config)) == {"triage review"}
    assert labels_of(plan_for(says("module: cuda"), config=config)) == {"triage review"}


def test_extends_changes_single_settings(tmp_path):
    config = load_config(folder(tmp_path, playbook_toml='extends = "PyTorch"\n[numerics]\nclose = false'))
    assert (config.playbook.numerics.close, config.playbook.numerics.label) == (False, "module: edge cases")
    assert config.labels == pytorch_config().labels


def test_a_step_that_is_not_configured_is_off(tmp_path):
    config = load_config(
        folder(tmp_path, playbook_toml='[labels]\nareas = ["A-*"]', labels_json={"labels": [{"name": "A-io"}]})
    )
    issue = an_issue("https://files.example.org/a.zip")
    for assessment in (
        says("A-io", kind="question"),
        says("A-io", transfer="pytorch/vision", lacks_reproduction=SURE, edge_case=SURE, expected_numerics=SURE),
    ):
        plan = plan_for(assessment, issue, config=config)
        assert (labels_of(plan), plan.templates, plan.new_body, plan.close) == ({"A-io"}, (), None, False)
    assert config.model_path is None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_give_the_same_configuration(tmp_path, encoding):
    for name in FILES:
        (tmp_path / name).write_text((ROOT / name).read_text("utf-8"), encoding, newline="\r\n")
    saved, clean = load_config(tmp_path), pytorch_config()
    assert (saved.labels, saved.templates, saved.playbook) == (clean.labels, clean.templates, clean.playbook)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "is not a configuration folder"),
        (
            {"playbook_toml": 'extends = "pytorch"\n[questions]\nclsoe = true'},
            r"playbook\.toml: questions\.clsoe: unknown key",
        ),
        ({"playbook_toml": "[labels\n"}, r"playbook\.toml is not valid TOML.*line 1"),
        ({"playbook_toml": "format_version = 2\nnew = 1"}, "format version 2.*Upgrade"),
        ({"playbook_toml": "[certainty]\nclose = 90"}, r"certainty\.close: .*less than or equal to 1"),
        ({"labels_json": {"labels": [{"description": "d"}]}}, r"labels\.json: labels\[0\]\.name: Field required"),
        ({"labels_json": []}, "must hold one object"),
        ({"playbook_toml": 'extends = "pytorch"\n[labels]\nreview = "needs design"'}, "labels.forbidden rules out"),
        (
            {"playbook_toml": "[questions]\nclose = true", "labels_json": {"labels": []}},
            "no template 'redirect_to_forum'",
        ),
    ],
)
def test_bad_configuration_names_the_file_and_the_place(tmp_path, files, message):
    with pytest.raises(ConfigError, match=message):
        load_config(folder(tmp_path, **files))


def test_a_copy_of_the_bundled_files_keeps_the_bundled_model(tmp_path):
    for name in FILES:
        shutil.copy(ROOT / name, tmp_path)
    assert load_config(tmp_path).model_path == ROOT / "triage/bundled/model.npz"


@pytest.mark.parametrize("name", FILES)
def test_the_published_schemas_are_current_and_accept_the_bundled_files(tmp_path, name):
    write_schemas(tmp_path)
    schema_name = f"{Path(name).stem}.json"
    schema = json.loads((ROOT / "docs/schemas" / schema_name).read_text())
    assert schema == json.loads((tmp_path / schema_name).read_text()), "run `make schemas`"
    text = (ROOT / name).read_text("utf-8")
    jsonschema.validate(tomllib.loads(text) if name.endswith(".toml") else json.loads(text), schema)


def test_a_folder_may_hold_only_a_model(tmp_path):
    config = load_config(folder(tmp_path, model_npz=""))
    assert (config.model_path, config.labels) == (tmp_path / "model.npz", pytorch_config().labels)


def test_likely_duplicates_can_be_named_with_the_bundled_templates(tmp_path):
    config = load_config(folder(tmp_path, playbook_toml='extends = "pytorch"\n[related]\ncomment = true'))
    assert "possible_duplicate" in config.templates


def test_the_page_of_settings_is_current_and_describes_every_key():
    page = settings_page()
    assert [line for line in page.splitlines() if line.endswith("||")] == []
    assert (ROOT / "docs/settings.md").read_text("utf-8") == page, "run `make schemas`"


def test_the_schema_takes_one_value_or_a_list_in_a_rule_and_no_unknown_key(tmp_path):
    write_schemas(tmp_path)
    schema = json.loads((tmp_path / "playbook.json").read_text())
    jsonschema.validate(tomllib.loads((ROOT / "examples/rules/.github/triage/playbook.toml").read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"rules": [{"when": {"equals": "CLI"}}]}, schema)


def test_a_setting_is_read_under_its_earlier_name(tmp_path):
    (tmp_path / "playbook.toml").write_text('extends = "pytorch"\n[labels]\nrouted = ["team: *"]\n')
    assert load_config(tmp_path).playbook.labels.leave_alone == ("team: *",)
