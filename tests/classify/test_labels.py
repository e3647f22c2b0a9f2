"""How cues, keywords and history come together in a plan."""

import json
import random
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.learn.histories import LABELS, assess, configure, history, plan, trained
from tests.scripted import an_issue, labels_of, pytorch_config
from triage.classify.local import LocalClassifier
from triage.config import load_config
from triage.config.labels import Label
from triage.issue import Issue
from triage.learn import train
from triage.model import Model, load_model
from triage.model.featuriser import full_names
from triage.pipeline import Pipeline

CLI = Label(name="area/cli", keywords=("CLI",))


def proposed(model, title, body=""):
    return {choice.value for choice in assess(model, title, body).labels}


def with_cues(label, *cues):
    return configure("area/cli", evidence={"labels": {label: list(cues)}})


def pipeline_for(config):
    return Pipeline(config, LocalClassifier(config, load_model(config.model_path).for_config(config)))


@cache
def bundled():
    return pipeline_for(pytorch_config())


@settings(derandomize=True, max_examples=30, deadline=None)
@given(places=st.lists(st.sampled_from(range(4)), unique=True, min_size=2), filler=st.sampled_from([0, 300]))
def test_naming_a_label_in_one_more_place_never_lowers_it(places, filler):
    model = Model(config=with_cues("area/cli", {"match": "shell", "weight": 0.9, "where": ["errors"], "body": 0.5}))

    def score(named):
        title, prose, code, error = ("shell" if place in named else "thing" for place in range(4))
        body = f"It is the {prose}. {'More words. ' * filler}\n```py\nf({code})\n```\n```\nValueError: {error}\n```"
        return assess(model, f"A {title} stops", body).scores.get("area/cli", 0)

    scores = [score(places[:count]) for count in range(len(places) + 1)]
    assert scores == sorted(scores)


@pytest.mark.parametrize(("number", "is_telling"), [("404", True), ("500", False)])
def test_history_teaches_what_a_labels_cue_is_worth(number, is_telling):
    """The model reads every long number alike, so only a cue can tell that 404 marks an area and 500 nothing."""
    chance, issues = random.Random(0), []
    for issue in history(600):
        status = chance.choice(["200", "404", "500"])
        issues.append(replace(issue, body=f"Status {status}", labels=issue.labels + ("area/cli",) * (status == "404")))
    model = train(issues, with_cues("area/cli", {"match": number, "weight": 0.5}), index=False)
    silent, cued = (assess(model, "Broken socket", f"Status {n}").scores.get("area/cli", 0) for n in (200, number))
    assert (cued - silent > 0.6) == is_telling


@pytest.mark.parametrize("label", ["area/parser", "area/cli"], ids=["learned label", "label with no history"])
def test_a_strong_cue_adds_its_label_for_that_reason_and_with_no_percentage(label):
    config = with_cues(label, {"match": "zsh", "weight": 0.9}, {"match": "fish", "weight": 0.3})
    model = train(history(), configure(), index=False).for_config(config)
    strong, weak, none = (plan(model, f"Socket timeout in {shell}") for shell in ("zsh", "fish", "ksh"))
    (reason,) = (reason for reason in strong.reasons if label in reason.labels)
    assert (reason.text, reason.evidence) == ("A cue in the playbook demands this label.", "zsh")
    assert label not in weak.add_labels and weak.scores.get(label, 0) >= none.scores.get(label, 0)


def test_a_percentage_in_a_reason_is_the_labels_score():
    titles = ("Conv2d is slow with groups", "torch.compile fails on a dict", "Add a flag to DataLoader", "FSDP hangs")
    plans = [bundled().plan(an_issue(title=title)).plan for title in titles]
    stated = [
        (reason.text, f"`{reason.labels[0]}` is {each.scores[reason.labels[0]]:.0%} likely.")
        for each in plans
        for reason in (*each.reasons, *each.suggestion_reasons)
        if reason.text.endswith("% likely.")
    ]
    assert len(stated) >= len(titles) and all(shown == score for shown, score in stated)


def test_only_the_users_own_cues_bind_a_language_model(tmp_path):
    cue = "[{ match = 'spectrum', weight = 0.9 }]"
    (tmp_path / "playbook.toml").write_text(f'extends = "pytorch"\n[evidence.labels]\n"module: fft" = {cue}')
    verdict = pipeline_for(load_config(tmp_path)).plan(an_issue(title="The spectrum raises an error on MPS"))
    assert {"module: fft", "module: mps"} <= labels_of(verdict.plan)
    assert verdict.assessment.demanded == ("module: fft",)


@pytest.mark.parametrize("title", ["CLI crashes on --help", "[cli] Crash on --help", "fix(cli): crash on --help"])
@pytest.mark.parametrize("uses", [None, 0, 2], ids=["no model", "never used", "used twice"])
def test_a_keyword_in_the_title_is_enough_while_history_has_little_to_say(title, uses):
    issues = [*history(), *(Issue(900 + n, f"Flag {n} is ignored", "", ("area/cli",)) for n in range(uses or 0))]
    model = Model(config=configure(CLI)) if uses is None else train(issues, configure(CLI), index=False)
    assert "area/cli" in proposed(model, title)


def test_history_can_overrule_a_keyword():
    issues = [replace(each, title=f"{each.title} CLI") if each.number % 50 == 0 else each for each in history()]
    model = train([*issues, Issue(900, "A flag is ignored", "", ("area/cli",))], configure(CLI), index=False)
    unopposed = train([*history(), Issue(900, "A flag is ignored", "", ("area/cli",))], configure(CLI), index=False)
    assert "area/cli" in proposed(unopposed, "CLI crashes on a socket timeout")
    assert "area/cli" not in proposed(model, "CLI crashes on a socket timeout")


@pytest.mark.parametrize("name", ["linux", "planned", "sponsor", "ok-to-test", "紧急"])
def test_a_reporter_cannot_set_a_label_with_a_tag(name):
    """Maintainers give it now and then, but never has a tag foretold it."""
    issues = [replace(each, labels=(*each.labels, *[name] * (each.number % 12 == 0))) for each in history()]
    config = configure(name)
    for model in (Model(config=config), trained().for_config(config), train(issues, config, index=False)):
        assert name not in proposed(model, f"[{name}] It stops", f"It is {name}.")


@pytest.mark.parametrize("name", ["large", "low priority", "good first issue", "effort: large", "duplicate"])
@pytest.mark.parametrize("areas", [["area/*"], ["*"], []])
def test_a_label_meant_for_people_is_never_added_for_its_name(name, areas):
    model = Model(config=configure(name, labels=LABELS | {"areas": areas}))
    assert name not in proposed(model, f"[{name}] {name} kernels", f"The {name} kernels are slow.")


def test_a_labels_file_with_only_names_does_as_well_as_the_bundled_one(tmp_path):
    lacking = "oncall: distributed infra"
    names = [label.name for label in pytorch_config().labels.values() if label.name != lacking]
    rows = [{"name": name, "description": ""} for name in (*names, "large", "oncall: package/deploy")]
    (tmp_path / "labels.json").write_text(json.dumps({"labels": rows}))
    own = pipeline_for(load_config(tmp_path))
    for title in ("Conv2d is slow for large kernels in the pip package", "c10d: TCPStore.wait raises the wrong error"):
        issue = an_issue(f"{title}, as here:\n```python\nimport torch\nf(torch.ones(1))\n```", title=title)
        expected = labels_of(bundled().plan(issue).plan)
        assert labels_of(own.plan(issue).plan) == expected - {lacking}
    assert lacking in expected


@pytest.mark.parametrize(
    ("title", "label"),
    [
        ("Add a TimeDistributed wrapper as in Keras", None),
        ("Add a DeepQuantizer layer", None),
        ("Add a sampler of normally distributed angles", None),
        ("Add a dataset class for mobile robots", None),
        ("Please publish nightly packages for FreeBSD", "module: binaries"),
        ("Add a MobileViT block to torch.nn", None),
        ("UNSTABLE pull / inductor-smoke / test (dynamo)", "module: ci"),
        ("The inductor CI jobs wait hours for a machine", "module: ci"),
        ("Please add support for riscv64 to the nightly wheels", "module: binaries"),
    ],
)
def test_A9_a_name_that_only_looks_like_a_teams_subject_does_not_reach_that_team(title, label):
    added = labels_of(bundled().plan(an_issue("It would save us a lot of time.", title=title)).plan)
    assert [name for name in added if name.startswith("oncall:")] == []
    assert label is None or label in added


def test_a_users_cue_for_a_queue_does_not_stand_in_the_models_way(tmp_path):
    cue = "[{ match = 'frozen graph', weight = 0.9 }]"
    (tmp_path / "playbook.toml").write_text(f'extends = "pytorch"\n[evidence.labels]\n"oncall: jit" = {cue}')
    found = pipeline_for(load_config(tmp_path)).plan(an_issue(title="torch.jit.script raises on a nested list")).plan
    assert labels_of(found) == {"oncall: jit"}


@pytest.mark.parametrize("name", ["nn.PixelShuffle", "nn.Softshrink", "nn.HuberLoss", "optim.Adadelta"])
def test_an_ordinary_bug_is_offered_the_area_of_what_its_code_calls(name):
    body = f"```python\nimport torch\ntorch.{name}(2)\n```\nIt stops with `TypeError: unexpected keyword argument`."
    found = bundled().plan(an_issue(body, title=f"{name.split('.')[1]} does not accept dtype=")).plan
    area = {"nn": "module: nn", "optim": "module: optimizer"}[name.split(".")[0]]
    assert area in (*found.add_labels, *found.suggest_labels[:1])


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("lib.layers.Dense(3)", ["layers.Dense"]),
        ("layers.Dense(3)", ["layers.Dense"]),
        ("lib.layers.Conv(3)", []),
        ("lib.fails(3); model.fails(3)", []),
    ],
)
def test_a_subject_of_the_title_gets_its_full_name_from_the_code(code, found):
    assert full_names("Dense fails", code, ["lib"]) == found
