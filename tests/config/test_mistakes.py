"""No mistake in a configuration passes in silence."""

import shutil
from typing import get_args

import pytest

from tests.config.test_folder import FILES, ROOT, folder
from triage.assemble import ClassifierSettings, assemble
from triage.config import load_config
from triage.config.playbook import StepName
from triage.read.issues import read_issues
from triage.read.versions import Release
from triage.support.errors import ConfigError

EXTENDS = 'extends = "pytorch"\n'

ONE_MORE_LABEL = {"extends": "pytorch", "labels": [{"name": "module: new"}]}


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ('asign = "octocat"', r"rules\[0\]\.asign: unknown key\. The nearest is 'assign'"),
        ('when = { feild = "A", is = "b" }\nreview = true', r"when\.feild: unknown key\. The nearest is 'field'"),
        ('when = { field = "A", iz = "b" }\nreview = true', "The nearest is 'is'"),
        ('when = { author = "maintainers" }\nreview = true', r"when\.author\[0\]: .*The nearest is 'maintainer'"),
        ('add = "module: cdua"', r"rules\[0\]\.add: labels\.json has no label .*The nearest is 'module: cuda'"),
        ('unless = { label = "feture" }\nreview = true', r"unless\.label: .*The nearest is 'feature'"),
        ('ask = "request_more"', r"ask: templates\.json has no template .*The nearest is 'request_more_info'"),
        ('labels = "feature"', "unknown key.* out of 'name', 'when', 'unless', 'add'"),
        ('when = { field = "Python", is = 3.10 }\nreview = true', "it must be text, in quotes"),
        ('unless = { label = "pinned" }\nreview = true', "only people add in labels.forbidden"),
        ('ask = "missing_details"', 'written as {"templates": {"missing_details": {"comment"'),
        ('add = "high priority"', "labels.forbidden rules out"),
        ('add = "bot-triaged"', "no rule may add it"),
        ('when = { title = "(?!a)" }\nreview = true', r"when\.title\[0\]: .* is not an RE2 pattern"),
        ('when = { field = "A" }\nreview = true', "field goes together with is or matches"),
        ("when = { label = [] }\nreview = true", "label is an empty list"),
        ("when = {}\nreview = true", "tests nothing"),
        ('when = { title = "a" }', "does nothing"),
        ('assign = "acme/team"', "mention it instead"),
        ('remove = "feature"', "only on a maintainer's order"),
        ('when = { added = "feature" }\nremove = "bot-*"', "no rule may remove it"),
        ('when = { added = "module: cuda graph" }\nreview = true', "The nearest is 'module: cuda graphs'"),
        ('when = { command = "two words" }\nreview = true', "not one word"),
        ('when = { added = "feature" }\nclose = "duplicate"', "needs its original"),
        ('when = { command = "x" }\nclose = "not_planned"', "The nearest is 'not planned'"),
        ('when = { title = "a" }\nclose = "completed"', "a comment that says why"),
        ('when = { kind = "question" }\ncomment = "redirect_to_forum"\nclose = "completed"', "may rest only on"),
        ("review = true\nrotate = true", "name them"),
        ('mention = "a @b"', "neither a GitHub login nor a team"),
    ],
)
def test_a_mistake_in_a_rule_is_an_error(tmp_path, rule, message):
    with pytest.raises(ConfigError, match=rf"playbook\.toml: .*{message}"):
        load_config(folder(tmp_path, playbook_toml=f"{EXTENDS}[[rules]]\n{rule}"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[waitng]\ndays = 3", "The nearest is 'waiting'"),
        ("[waiting]\nclose_after = 3", "The nearest is 'close_after_days'"),
        ('[labels.signals]\ncrahs = "module: crash"', r"labels\.signals\.crahs: .*The nearest is 'crash'"),
        ('[evidence.labels]\nfeature = [{ match = "a", wieght = 1 }]', "The nearest is 'weight'"),
        ('off = ["labeling"]', "The nearest is 'labelling'"),
        ("numerics = false", r'write off = \["numerics"\]'),
        ("[compiler]\nenabled = false", r'write off = \["compiler"\]'),
        ('[waiting]\noff = ["tests"]', "top of the file"),
        ("[rules]\nreview = true", "double brackets"),
        ("[waiting]\ndays =\N{NO-BREAK SPACE}3", r"line 3.*Mend the syntax at 'days =\\xa03'"),
    ],
)
def test_an_unknown_key_comes_with_advice(tmp_path, settings, message):
    with pytest.raises(ConfigError, match=message):
        load_config(folder(tmp_path, playbook_toml=EXTENDS + settings))


@pytest.mark.parametrize(
    ("name", "content", "key", "nearest"),
    [
        ("playbook_toml", '[evidence.labels]\n"module: cdua" = []', "evidence.labels", "module: cuda"),
        ("playbook_toml", '[labels.signals]\ncrash = "module: crahs"', "labels.signals.crash", "module: crash"),
        ("playbook_toml", '[labels.signals]\nedge_case = "module: nn"', "labels.signals.edge_case", None),
        ("playbook_toml", '[labels]\nareas = ["modul: *"]', "labels.areas", None),
        ("playbook_toml", '[labels.kinds]\nfeature = ["feture"]', "labels.kinds.feature", "feature"),
        ("labels_json", {"labels": [{"name": "a", "keyword": ["b"], "color": "fff"}]}, "labels[0].keyword", "keywords"),
        ("labels_json", {"labels": [{"name": "net"}, {"name": "tls", "displaces": "nte"}]}, "displaces", "net"),
        ("templates_json", {"templates": {"request_more_infos": {"comment": "a"}}}, "infos", "request_more_info"),
    ],
)
def test_what_the_last_release_accepted_still_loads_with_a_warning(tmp_path, name, content, key, nearest):
    content = EXTENDS + content if isinstance(content, str) else content
    content = content | {"extends": "pytorch"} if name == "labels_json" else content
    (warning,) = load_config(folder(tmp_path, **{name: content})).warnings
    assert warning.startswith(f"{tmp_path / name.replace('_', '.')}: ")
    assert key in warning
    assert f"The nearest is {repr(nearest) if nearest else ''}" in warning


def test_a_misnamed_file_is_not_ignored_in_silence(tmp_path):
    (warning,) = load_config(folder(tmp_path, labels_json=ONE_MORE_LABEL, playbook_yml="")).warnings
    assert "playbook.yml is not read" in warning


def test_one_label_is_added_to_pytorchs_with_extends_and_replaces_them_with_a_warning(tmp_path):
    added = load_config(folder(tmp_path, labels_json=ONE_MORE_LABEL))
    assert (added.areas, added.warnings) == ((*load_config().areas, "module: new"), ())
    replaced = load_config(folder(tmp_path, labels_json={"labels": ONE_MORE_LABEL["labels"]}))
    assert replaced.label("module: new") and not replaced.label("module: cuda")
    assert '"extends": "pytorch"' in replaced.warnings[0]


def test_a_copy_of_the_bundled_files_has_no_mistake(tmp_path):
    for name in FILES:
        shutil.copy(ROOT / name, tmp_path)
    assert load_config(tmp_path).warnings == ()


def plans(config):
    pipeline = assemble(config, ClassifierSettings("local"), Release(2, 13), pytest.fail)
    return [pipeline.plan(issue).plan for issue in read_issues(ROOT / "tests/data/cases.jsonl")]


def adds(*names):
    return lambda plan: not set(names).isdisjoint(plan.add_labels)


def follows(*rules):
    return lambda plan: any(reason.rule.startswith(rules) for reason in plan.reasons)


TRACES = {
    "questions": follows("1a", "1b"),
    "downloads": lambda plan: plan.new_body is not None,
    "reproduction": follows("1.55"),
    "numerics": adds("module: edge cases"),
    "transfer": lambda plan: plan.transfer_to,
    "compiler": adds("oncall: pt2"),
    "queues": adds("oncall: jit", "oncall: export", "oncall: quantization"),
    "distributed": adds("oncall: distributed infra", "oncall: distributed parallelisms"),
    "labelling": follows("4a", "4b", "4c"),
    "escalation": follows("5a"),
    "release": adds("release triage"),
    "triaged": adds("triaged"),
}


@pytest.mark.parametrize("steps", [list(TRACES)[0::2], list(TRACES)[1::2]])
def test_any_step_can_be_switched_off_and_the_others_go_on(tmp_path, steps):
    found = plans(load_config(folder(tmp_path, playbook_toml=f"{EXTENDS}off = {steps}")))
    assert [step for step, left_a_trace in TRACES.items() if not any(map(left_a_trace, found))] == steps
    assert not any(map(follows("A3"), found))


def test_every_step_can_be_off_at_once(tmp_path):
    config = load_config(folder(tmp_path, playbook_toml=f"{EXTENDS}off = {list(get_args(StepName))}"))
    assert (config.playbook.tests, config.playbook.step_labels) == (None, ("bot-triaged", "triage review"))
