from dataclasses import replace

import pytest

from tests.scripted import an_issue, labels_of, plan_for, says, with_settings
from triage.assessment import Choice
from triage.config import load_config


def likely(*names):
    return tuple(Choice[str](value=name, confidence=0.5 - place / 20) for place, name in enumerate(names))


def test_the_three_likeliest_are_suggested_with_one_type_at_most():
    names = "feature", "enhancement", "module: cuda", "module: cpu", "module: mps"
    plan = plan_for(says(suggestions=likely(*names)))
    assert plan.suggest_labels == ("feature", "module: cuda", "module: cpu")
    assert plan.suggestion_reasons[1].text == "`module: cuda` is 40% likely."


@pytest.mark.parametrize(
    "fields", [{"labels": ("module: cuda",)}, {"removed_labels": frozenset({"module: cuda"})}], ids=["has", "lost"]
)
def test_A4_what_people_have_settled_is_not_suggested(fields):
    assert plan_for(says(suggestions=likely("module: cuda")), an_issue(**fields)).suggest_labels == ()


def test_A1_a_forbidden_or_unknown_label_is_not_suggested():
    assert plan_for(says(suggestions=likely("high priority", "module: made up"))).suggest_labels == ()


@pytest.mark.parametrize("leaving", [{"kind": "question"}, {"transfer": "pytorch/vision"}, {"queue": "oncall: jit"}])
def test_an_issue_that_leaves_gets_no_suggestion(leaving):
    assert plan_for(says(suggestions=likely("module: cuda"), **leaving)).suggest_labels == ()


def test_4a_without_a_triaged_label_a_missing_area_flags_nothing():
    plan = plan_for(says(suggestions=likely("module: cuda")), config=with_settings("labels", triaged=None))
    assert (plan.add_labels, plan.suggest_labels) == ((), ("module: cuda",))


def test_a_rule_brings_review_for_a_missing_area_back(tmp_path):
    rule = '[[rules]]\nunless = { label = "module: *" }\nreview = true'
    (tmp_path / "playbook.toml").write_text(f'extends = "pytorch"\n{rule}')
    config = load_config(tmp_path)
    labels = config.playbook.labels.model_copy(update={"triaged": None})
    config = replace(config, playbook=config.playbook.model_copy(update={"labels": labels}))
    assert labels_of(plan_for(says(), config=config)) == {"triage review"}
    assert labels_of(plan_for(says("module: nn"), config=config)) == {"module: nn"}
