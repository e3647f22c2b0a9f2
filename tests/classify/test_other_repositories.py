"""What differs outside PyTorch: labels that no history has taught, and issues in another language."""

import json
from dataclasses import replace
from itertools import product

import pytest

from tests.learn import histories
from triage.assemble import ClassifierSettings, assemble
from triage.config import load_config
from triage.issue import Issue
from triage.learn import train
from triage.model import Model

OWNER_RULE = '[[rules]]\nwhen = { label = "integration: light" }\nassign = ["octocat"]\n'
SUBJECTS = ("La ventana principal", "El programa", "La exportación de datos", "El botón de guardar", "La búsqueda")
FAULTS = ("muestra un mensaje extraño", "tarda demasiado tiempo", "aparece vacía", "queda bloqueada siempre")
TIMES = ("cuando abro un archivo grande", "después de cambiar el idioma", "mientras escribo una página")
SPANISH = Issue(900, "La búsqueda tarda demasiado", "Después de cambiar el archivo, la ventana queda bloqueada.")


def configure(folder, labels, rules=""):
    (folder / "labels.json").write_text(json.dumps({"labels": [{"name": name} for name in labels]}))
    (folder / "playbook.toml").write_text(f'[labels]\nareas = ["integration: *", "area: *"]\n{rules}')
    return load_config(folder)


def plan(config, issue):
    return assemble(config, ClassifierSettings("local"), None, print).plan(issue).plan


@pytest.fixture
def home(tmp_path):
    return configure(tmp_path, ["integration: light", "integration: hue", "integration: mqtt"], OWNER_RULE)


def test_a_guess_from_a_labels_name_is_only_suggested(home):
    found = plan(home, Issue(1, "Lights become unavailable", "They go grey each night, and a restart helps."))
    assert ("integration: light" in found.add_labels, found.assignees) == (False, ())
    assert "integration: light" in found.suggest_labels
    assert not any("%" in reason.text for reason in found.suggestion_reasons)


def test_a_forms_answer_outranks_that_guess(home):
    body = "### The problem\n\nThe lights go grey each night.\n\n### Integration causing the issue\n\nPhilips Hue"
    found = plan(home, Issue(1, "Lights become unavailable", body))
    assert ("integration: light" in found.add_labels, found.assignees) == (False, ())
    assert found.suggest_labels == ("integration: hue",)


def test_another_language_goes_to_a_person_and_is_not_called_spam(home):
    found = plan(home, replace(SPANISH, body=f"{SPANISH.body} En https://tienda.example cuesta $5 con el badge."))
    assert "triage review" in found.add_labels
    assert not any(word in reason.text for reason in found.reasons for word in ("spam", "advertisement"))


def test_the_language_of_the_repositorys_own_history_is_not_flagged(tmp_path):
    config = configure(tmp_path, ["area: ui"])
    history = [
        Issue(number, f"{subject} {fault}", f"{subject} {fault} {time}.", labels=("area: ui",))
        for number, (subject, fault, time) in enumerate(product(SUBJECTS, FAULTS, TIMES), 1)
    ]
    train(history, config, index=False).save(tmp_path / "model.npz")
    german = Issue(901, "Fenster bleibt nach Neustart leer", "Beim Öffnen einer großen Datei hängt sich alles auf.")
    assert "triage review" not in plan(config, SPANISH).add_labels
    assert "triage review" in plan(config, german).add_labels


def test_a_type_that_history_never_used_is_not_added():
    history = [replace(each, labels=each.labels[:1]) for each in histories.history()]
    model = train(history, histories.configure(), index=False)
    found = histories.assess(model, "The lexer crashes on a semicolon", "It fails with an error at the bracket.")
    assert [each.value for each in found.labels] == ["area/parser"]


def test_a_short_report_whose_kind_history_is_sure_of_is_not_unclear():
    assert histories.assess(histories.trained(), "Broken lexer", "today again").kind.value == "bug"
    assert histories.assess(Model(config=histories.configure()), "Broken lexer", "today again").kind.value == "unclear"
