"""What `init` makes of issue forms and of the settings of other labelling actions."""

import pytest
import yaml

from tests.scripted import an_issue, labels_of, plan_for, says
from triage.config import load_config
from triage.config.labels import Label
from triage.read.history import Export
from triage.scaffold.folder import find_automation, write_configuration
from triage.scaffold.sources import CheckoutSource

BUG_FORM = ".github/ISSUE_TEMPLATE/bug.yml"


@pytest.fixture
def init(tmp_path):
    def run(files, labels=(), encoding="utf-8"):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            text = content if isinstance(content, str) else yaml.safe_dump(content)
            (tmp_path / name).write_text(text, encoding, newline="\r\n")
        sources, out = [CheckoutSource(tmp_path)], tmp_path / "out"
        export = Export([], [Label(name=name) for name in labels], "")
        write_configuration(out, export, find_automation(sources, run.warnings.append))
        run.text = (out / "playbook.toml").read_text("utf-8")
        return load_config(out)

    run.warnings = []
    return run


def field(label, *options, required=False):
    attributes = {"label": label, "options": list(options)}
    return {"type": "dropdown", "attributes": attributes, "validations": {"required": required}}


def added(config, body, title="A title"):
    return labels_of(plan_for(says(), an_issue(body, title=title), config=config)) - {"triage review"}


@pytest.mark.parametrize(
    ("choice", "labels", "expected"),
    [
        ("CLI", ["area: cli", "area: api"], "area: cli"),
        ("FancyZones", ["Product-FancyZones", "Product-Awake"], "Product-FancyZones"),
        ("Web UI", ["A-web-ui", "A-core"], "A-web-ui"),
        ("🔌 Plugins", ["plugin"], "plugin"),
        ("Documentation", ["area/docs"], "area/docs"),
        ("CLI (the command line)", ["cli"], "cli"),
        ("C++", ["lang: c", "lang: c++", "lang: c#"], "lang: c++"),
        ("Windows", ["a: windows", "component: windows"], "component: windows"),
        ('Say "hi" \\ $rules', ["say hi rules"], "say hi rules"),
        ("Windows", ["area: window"], None),
        ("Server", ["area: cli"], None),
        ("High", ["priority: high"], None),
        ("Other", ["other"], None),
    ],
)
def test_a_choice_gets_the_label_of_its_name(init, choice, labels, expected):
    config = init({BUG_FORM: {"body": [field("Component", choice)]}}, labels)
    assert added(config, f"### Component\n\n{choice}") == ({expected} if expected else set())
    assert config.warnings == ()


def test_the_other_choices_are_commented_out_and_not_mistaken_for_a_shorter_one(init):
    config = init({BUG_FORM: {"body": [field("System", "Linux", "Linux, ARM")]}}, ["os: linux"])
    assert '# when = {field = "System", is = "Linux, ARM"}' in init.text
    assert [added(config, f"### System\n\n{choice}") for choice in ("Linux", "Linux, ARM")] == [{"os: linux"}, set()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_choice_is_read_as_it_is_written(init, encoding):
    form = "body:\n- attributes:\n    label: Réseau\n    options: [Off, 1.10]\n"
    init({BUG_FORM: form}, encoding=encoding)
    assert all(f'field = "Réseau", is = "{choice}"' in init.text for choice in ("Off", "1.10"))


def test_only_fields_that_every_form_requires_are_asked_for(init):
    forms = {
        BUG_FORM: {"body": [field("Version", required=True), field("Notes", required=True)]},
        ".github/ISSUE_TEMPLATE/idea.yaml": {"body": [field("Notes")]},
        ".github/ISSUE_TEMPLATE/config.yml": {"blank_issues_enabled": False},
    }
    playbook = init(forms, ["status: waiting for author", "status: blocked"]).playbook
    assert [(rule.when.empty, rule.ask) for rule in playbook.rules] == [(("Version",), "missing_details")]
    assert (playbook.waiting.label, init.warnings) == ("status: waiting for author", [])


@pytest.mark.parametrize("broken", ["body: [", "- a list", "body: text", ""])
def test_a_broken_form_is_named_and_the_others_are_read(init, broken):
    good = {"body": [None, {"attributes": 3}, field("Part", "CLI")]}
    config = init({BUG_FORM: broken, ".github/ISSUE_TEMPLATE/idea.yml": good}, ["cli"])
    assert (len(config.playbook.rules), BUG_FORM in init.warnings[0]) == (1, True)


@pytest.mark.parametrize(
    ("patterns", "matching", "other"),
    [
        (["(critical|urgent)"], "It is urgent", "It can wait"),
        ("/^- \\[x\\] docs\\/api$/im", "Tick:\r\n- [X] Docs/API\r\nThanks", "- [ ] docs/api"),
        (["/start.*end/s"], "start\nend", "end\nstart"),
        (["/(?<word>caf\\u00e9)[^]\\u{1F41B}/u"], "café\n🐛", "cafe 🐛"),
        (["Windows", "/install/i"], "Installing fails\non Windows", "Windows is slow"),
        (["ARM"], "It fails on ARM64", "The alarm is late"),
    ],
)
def test_a_labeler_file_keeps_its_meaning(init, patterns, matching, other):
    config = init({".github/labeler.yml": {"critical": patterns}})
    assert (added(config, matching), added(config, other)) == ({"critical"}, set())
    assert "critical" not in config.proposable  # the model must not add a priority where the pattern does not match


def test_one_answer_to_a_question_that_shares_a_labels_name_makes_no_rule(init):
    question = "Where have you already looked?"
    config = init({BUG_FORM: {"body": [field(question, "Documentation", "Existing issues")]}}, ["documentation"])
    assert added(config, f"### {question}\n\nDocumentation") == set()


def test_a_pattern_that_re2_lacks_is_commented_out_with_the_reason(init):
    config = init({".github/labeler.yml": {"bug": ["(?<!de)bug"], "docs": ["typo"]}})
    assert [rule.add for rule in config.playbook.rules] == [("docs",)]
    assert "RE2 refuses" in init.text


def test_the_workflow_says_where_the_file_is_and_whether_titles_count(init):
    inputs = {"configuration-path": "./tools/words.yml", "include-title": 1}
    workflow = {"jobs": {"label": {"steps": [{"uses": "github/issue-labeler@v3.4", "with": inputs}]}}}
    config = init({".github/workflows/label.yml": workflow, "tools/words.yml": {"docs": "typo"}})
    assert added(config, "Nothing", title="A typo") == added(config, "A typo") == {"docs"}


@pytest.mark.parametrize("entry", [["docs/**"], [{"changed-files": [{"any-glob-to-any-file": "docs/*"}]}]])
def test_the_pull_request_labelers_file_of_the_same_name_is_left_alone(init, entry):
    assert init({".github/labeler.yml": {"docs": entry}}).playbook.rules == ()


def test_labels_for_grave_and_unreproducible_issues_are_proposed(init):
    grave, unreproducible = ["I-crash", "P0", "priority: high", "regression"], ["cannot reproduce", "needs repro"]
    others = ["I-slow", "P2", "area: security", "priority: low", "not a regression", "has repro", "high memory"]
    names = init({}, [*grave, *unreproducible, *others]).playbook.labels
    assert (list(names.grave), list(names.needs_reproduction)) == (grave, unreproducible)


POLICY = """
policy:
  - template: [bug.yml]
    section:
      - id: [part]
        block-list: [Other]
        label:
          - {name: "area: cli", keys: [Terminal, Shell]}
      - id: [gone]
        label:
          - {name: "area: api", keys: [API]}
"""


@pytest.mark.parametrize("path", [".github/advanced-issue-labeler.yml", "policy.yml"])
def test_an_advanced_issue_labeler_policy_keeps_its_meaning(init, path):
    step = {"uses": "redhat-plumbers-in-action/advanced-issue-labeler@v3", "with": {"config-path": path}}
    workflow = {".github/workflows/label.yml": {"jobs": {"label": {"steps": [step]}}}} if "/" not in path else {}
    form = {"body": [field("Which part?", "Terminal", "Shell", "API", "Other") | {"id": "part"}]}
    config = init({BUG_FORM: form, path: POLICY} | workflow, ["area: cli", "area: api"])
    answers = {"Shell": {"area: cli"}, "Terminal, Other": set(), "API": set()}
    assert {answer: added(config, f"### Which part?\n\n{answer}") for answer in answers} == answers
    assert "No form has a field with this id" in init.text


def test_a_policy_of_another_shape_is_named_and_left_out(init):
    assert init({".github/advanced-issue-labeler.yml": "policy: [{section: 3}]"}).playbook.rules == ()
    assert "advanced-issue-labeler.yml is not a policy" in init.warnings[0]
