import json

from triage.config import load_config
from triage.config.labels import Label
from triage.read.history import Export, read_export
from triage.scaffold.folder import Automation, write_configuration

LABELS = [Label(name="area/api", description="The API"), Label(name="bug"), Label(name="priority/high")]


def test_the_folder_loads_with_every_risky_step_off_and_nothing_of_pytorchs(tmp_path):
    write_configuration(tmp_path, Export([], LABELS, "widget"), Automation())
    config = load_config(tmp_path)
    playbook = config.playbook
    assert (list(config.proposable), config.label("area/api").description) == (["area/api", "bug"], "The API")
    assert not any((playbook.questions.close, playbook.transfer.targets, playbook.downloads.endings, config.model_path))
    assert not any("torch" in path.read_text().lower() for path in tmp_path.iterdir())


def test_every_step_that_it_mentions_can_be_turned_on(tmp_path):
    write_configuration(tmp_path, Export([], LABELS, ""), Automation())
    path = tmp_path / "playbook.toml"
    path.write_text(path.read_text().replace("= false", "= true").replace("endings = []", 'endings = [".zip"]'))
    assert load_config(tmp_path).playbook.related.comment


def test_odd_names_stay_names(tmp_path):
    names = ['say "hi"', "back\\slash", "$areas", "🎉 party", "two\nlines\x7f", *(f"part {n}" for n in range(40))]
    write_configuration(tmp_path, Export([], [Label(name=name) for name in names], 'a"b'), Automation())
    assert set(load_config(tmp_path).areas) == set(names)


def test_a_repository_without_labels_gets_a_folder_that_loads(tmp_path):
    write_configuration(tmp_path, Export([], [], ""), Automation())
    assert load_config(tmp_path).warnings == ()


def test_an_export_names_the_labels_that_a_bot_added_or_that_came_off_again(tmp_path):
    row = {"title": "a", "automated_labels": ["Product-Zones"], "label_fates": {"needs-author-feedback": "answered"}}
    (file := tmp_path / "export.jsonl").write_text(json.dumps(row))
    export = read_export([file])
    assert {label.name for label in export.labels} == {"Product-Zones", "needs-author-feedback"}
    assert write_configuration(tmp_path, export, Automation()).waiting_label == "needs-author-feedback"
