"""A repository's own rules, from their TOML through the real pipeline to a plan."""

import json
import shutil
from datetime import timedelta

import pytest

from tests.scaffold.widget import EXAMPLE, bug_report
from tests.scripted import NOW, SURE, an_issue, labels_of, plan_for, says
from triage.config import load_config
from triage.issue import Comment, Wait

SETTINGS = """
[labels]
areas = ["area: *"]
types = ["bug", "enhancement"]
forbidden = ["P1"]
[waiting]
label = "needs info"
"""
LABELS = ["area: cli", "area: api", "bug", "enhancement", "linux", "arm"]
CLI = 'when = { field = "Component", is = "CLI" }\nadd = ["area: cli"]'
OWNER = 'when = { label = "area: cli" }\nassign = ["octocat"]\nmention = "@acme/cli"'
ASK = 'when = { label = "bug", empty = ["Version", "Steps"] }\nunless = { author = "maintainer" }\nask = "details"'


@pytest.fixture
def configure(tmp_path):
    def write(*rules, settings=SETTINGS):
        texts = {"details": {"comment": "Please fill in:"}, "thanks": {"comment": "Thanks!"}}
        (tmp_path / "templates.json").write_text(json.dumps({"templates": texts}))
        if "extends" not in settings:
            (tmp_path / "labels.json").write_text(json.dumps({"labels": [{"name": name} for name in LABELS]}))
        (tmp_path / "playbook.toml").write_text(settings + "".join(f"\n[[rules]]\n{rule}\n" for rule in rules))
        return load_config(tmp_path)

    return write


def form(**answers):
    return "\n\n".join(f"### {name}\n\n{answer or '_No response_'}" for name, answer in answers.items())


def holds(configure, condition, issue, assessment=None):
    config = configure(f"when = {{ {condition} }}\nadd = 'linux'")
    return "linux" in plan_for(assessment or says(), issue, config=config).add_labels


def test_a_choice_gives_an_area_its_owner_and_a_type_with_no_review(configure):
    config = configure(CLI, OWNER, 'name = "Bugs"\nwhen = { kind = "Bug" }\ntype = "Bug"')
    plan = plan_for(says(), an_issue(form(Component="CLI")), config=config)
    assert labels_of(plan) == {"area: cli"}
    assert (plan.assignees, plan.mentions, plan.issue_type) == (("octocat",), ("acme/cli",), "Bug")
    reasons = {reason.rule: reason.text for reason in plan.reasons}
    assert reasons["rule: Component is CLI"] == "A rule adds `area: cli`, because Component is CLI."
    assert reasons["rule: Bugs"] == 'The rule "Bugs" sets the type Bug, because its kind is bug.'
    other = plan_for(says(), an_issue(form(Component="API")), config=config)
    assert (labels_of(other), other.assignees) == (set(), ())


@pytest.mark.parametrize(
    "assessment",
    [says(severity=["crash"]), says(kind="unclear", severity=["crash"]), says(kind="unclear", foreign=SURE)],
)
def test_an_area_from_a_rule_does_not_lift_the_review_of_a_grave_or_unreadable_issue(configure, assessment):
    plan = plan_for(assessment, an_issue(form(Component="CLI")), config=configure(CLI))
    assert labels_of(plan) == {"area: cli", "triage review"}


@pytest.mark.parametrize(("label", "is_flagged"), [("area: cli", False), ("linux", True)])
def test_an_area_from_a_rule_spares_an_unclear_issue_the_review(configure, label, is_flagged):
    config = configure(f"add = '{label}'", 'when = { label = "triage review" }\nmention = "octocat"')
    plan = plan_for(says(kind="unclear"), config=config)
    assert ("triage review" in plan.add_labels, bool(plan.mentions)) == (is_flagged, is_flagged)


def test_a_rule_gives_its_reason_when_the_classifier_chose_the_same_label(configure):
    plan = plan_for(says("area: cli"), an_issue(form(Component="CLI")), config=configure(CLI))
    assert "rule: Component is CLI" in [reason.rule for reason in plan.reasons]
    assert plan.add_labels == ("area: cli", "bot-triaged")


def test_a_rule_asks_for_no_details_of_a_vulnerability_but_may_call_someone(configure):
    issue = an_issue(form(Component="CLI", Steps=""), labels=("bug",))
    plan = plan_for(says(severity=["vulnerability"]), issue, config=configure(CLI, ASK, OWNER))
    assert (labels_of(plan), plan.templates, plan.mentions) == ({"area: cli", "triage review"}, (), ("acme/cli",))


def test_a_reason_names_only_what_is_true_of_the_issue(configure):
    config = configure('when = { field = ["OS", "Chip"], is = ["M1", "ARM"] }\nadd = "arm"', ASK)
    plan = plan_for(says(), an_issue(form(Chip="ARM", Version="", Steps="Run it"), labels=("bug",)), config=config)
    assert [reason.text for reason in plan.reasons if reason.rule.startswith("rule")] == [
        "A rule adds `arm`, because Chip is ARM.",
        "A rule asks the reporter for more, because Version is empty and it is labelled bug.",
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("condition", "answer", "expected"),
    [
        ('is = "linux"', "Linux", True),
        ('is = "Linux"', "Linux Mint", False),
        ('is = "Linux"', "macOS, Linux, Windows", True),
        ('is = ["BSD", "Linux"]', "Linux", True),
        ('is = "Linux, on ARM"', "macOS, Linux, on ARM, Windows", True),
        ('is = "Linux, on ARM"', "macOS, Linux", False),
        ('is = "Linux"', "- [ ] macOS\n- [X] Linux", True),
        ('is = "Linux"', "- [x] macOS\n- [ ] Linux", False),
        ('matches = "^lin"', "macOS, Linux", True),
        ('matches = "^lin"', "- [x] Linux", True),
        ('matches = "linux"', "- [x] macOS\n- [ ] Linux", False),
        ('matches = "response"', "", False),
        ('matches = "linux$"', "### My machine\n\nIt runs Linux", True),
    ],
)
def test_fields_are_read_as_github_writes_them(configure, condition, answer, expected, line_end):
    body = form(Summary="Linux", System=answer, Notes="Linux").replace("\n", line_end)
    assert holds(configure, f'field = "system", {condition}', an_issue(body)) is expected


def test_a_fields_heading_typed_into_a_later_answer_is_only_text(configure):
    body = form(Component="API", Version="1.2", Steps=f"I pasted:\n\n{form(Component='CLI', Version='')}")
    plan = plan_for(says("area: api", "bug"), an_issue(body), config=configure(ASK, CLI))
    assert (labels_of(plan), plan.templates) == ({"area: api", "bug"}, ())


def test_a_choice_is_not_found_inside_a_longer_one_that_holds_a_comma(configure):
    config = configure(
        'when = { field = "System", is = "Linux" }\nadd = "linux"',
        'when = { field = "System", is = "Linux, on ARM" }\nadd = "arm"',
    )
    assert labels_of(plan_for(says("area: api"), an_issue(form(System="Linux, on ARM")), config=config)) == {
        "area: api",
        "arm",
    }


@pytest.mark.parametrize(
    ("condition", "issue", "assessment", "expected"),
    [
        (r"title = '^\[CLI\]'", an_issue(title="[cli] It fails"), None, True),
        ("title = 'fails'", an_issue("It fails", title="Help"), None, False),
        ("body = ['bsd', '(?m)^ÉCHEC$']", an_issue("un\r\néchec\r\n\ud800"), None, True),
        ("body = 'fails', title = 'nothing'", an_issue("It fails"), None, False),
        ("body = '.*'", an_issue(""), None, True),
        ("label = 'BUG'", an_issue(labels=("Bug",)), None, True),
        ("label = 'area: *'", an_issue(), says("area: api"), True),
        ("label = 'bug'", an_issue(removed_labels=frozenset({"bug"})), says("bug"), False),
        ("label = 'P1'", an_issue(labels=("P1",)), None, True),
        ("label = 'triage review'", an_issue(), says(severity=["crash"]), True),
        ("kind = ['bug', 'docs']", an_issue(), says(kind="docs"), True),
        ("kind = 'bug'", an_issue(), says(kind_confidence=0.5), False),
        ("author = 'outsider'", an_issue(author="someone"), None, True),
        ("author = 'outsider'", an_issue(author="renovate[bot]"), None, False),
        ("author = 'bot'", an_issue(author="renovate[bot]"), None, True),
        ("author = 'maintainer'", an_issue(by_maintainer=True), None, True),
        ("empty = 'Version'", an_issue(form(Version="")), None, True),
        ("empty = 'Version'", an_issue(form(Version="1.2")), None, False),
        ("empty = 'Version'", an_issue(form(Idea="A form with no such field")), None, False),
    ],
)
def test_each_condition(configure, condition, issue, assessment, expected):
    assert holds(configure, condition, issue, assessment) is expected


def test_rules_run_in_order(configure):
    assert plan_for(says(), an_issue(form(Component="CLI")), config=configure(OWNER, CLI)).assignees == ()


def test_a_request_lists_only_the_empty_fields_of_every_rule_that_asks(configure):
    config = configure(ASK, 'when = { empty = ["Logs", "Version"] }\nask = "details"')
    plan = plan_for(says("area: api", "bug"), an_issue(form(Version="", Steps="Run it", Logs="")), config=config)
    assert (plan.outcome, plan.templates, plan.comment_lists) == (
        "waiting",
        ("details",),
        {"details": ("Version", "Logs")},
    )
    assert labels_of(plan) == {"area: api", "bug", "needs info"}


@pytest.mark.parametrize(("version", "labels"), [("1.2", set()), ("", {"triage review"})])
def test_the_answer_ends_the_wait_and_nobody_is_asked_twice(configure, version, labels):
    issue = an_issue(
        form(Version=version),
        labels=("bug", "area: api", "needs info"),
        our_labels=frozenset({"needs info"}),
        templates_sent=frozenset({"details"}),
        wait=Wait(NOW - timedelta(days=1), "details", answered_at=NOW, labels=("needs info",)),
    )
    plan = plan_for(says(), issue, config=configure(ASK))
    assert (labels_of(plan), plan.remove_labels, plan.templates) == (labels, ("needs info",), ())


def test_an_issue_that_a_maintainer_is_on_is_only_labelled(configure):
    config = configure(CLI, OWNER, ASK, 'comment = "thanks"')
    issue = an_issue(form(Component="CLI", Version=""), comments=(Comment("boss", "Looking.", by_maintainer=True),))
    plan = plan_for(says("bug"), issue, config=config)
    assert (labels_of(plan), plan.templates, plan.assignees, plan.mentions) == ({"area: cli", "bug"}, (), (), ())


def test_a_label_that_a_person_took_off_stays_off_and_starts_no_other_rule(configure):
    issue = an_issue(form(Component="CLI"), removed_labels=frozenset({"area: cli"}))
    plan = plan_for(says(), issue, config=configure(CLI, OWNER))
    assert ("area: cli" in plan.add_labels, plan.assignees) == (False, ())


def test_a_rules_type_replaces_the_classifiers(configure):
    config = configure('when = { title = "idea" }\nadd = "enhancement"', 'when = { label = "bug" }\ntype = "Bug"')
    plan = plan_for(says("area: api", "bug"), an_issue(title="Idea: colours"), config=config)
    assert (labels_of(plan), plan.issue_type) == ({"area: api", "enhancement"}, None)


@pytest.mark.parametrize("assessment", [says(kind="question"), says(transfer="pytorch/vision")])
def test_a_flag_for_review_keeps_the_issue_here_and_open(configure, assessment):
    config = configure('when = { title = "secret" }\nreview = true', settings='extends = "pytorch"')
    plan = plan_for(assessment, an_issue(title="A secret"), config=config)
    assert (plan.outcome, plan.close, plan.transfer_to, plan.templates) == ("review", False, None, ())


def test_rules_leave_alone_what_step_0_skips(configure):
    assert not plan_for(says(), an_issue(form(Component="CLI"), locked=True), config=configure(CLI)).changes_issue


def edited(before, after, **fields):
    ours = frozenset(fields.get("labels", ()))
    return an_issue(after, finished=True, earlier_bodies=(before,), edited_at=NOW, our_labels=ours, **fields)


def test_only_the_rules_that_depend_on_a_changed_field_run_again(configure):
    config = configure(CLI, CLI.replace("CLI", "API").replace("cli", "api"), OWNER, 'comment = "thanks"')
    before = form(Component="CLI", Notes="One")
    assert not plan_for(
        says(), edited(before, form(Component="cli"), labels=("area: cli",)), config=config
    ).changes_issue
    plan = plan_for(says("linux"), edited(before, form(Component="API"), labels=("area: cli",)), config=config)
    assert (labels_of(plan), plan.remove_labels, plan.templates) == ({"area: api"}, ("area: cli",), ())


def test_a_label_that_another_rule_still_gives_is_not_outdated(configure):
    config = configure(CLI, 'when = { title = "cli" }\nadd = "area: cli"')
    issue = edited(form(Component="CLI"), form(Component="API"), title="CLI", labels=("area: cli",))
    assert not plan_for(says(), issue, config=config).changes_issue


def test_the_forms_in_the_checkout_say_what_is_unanswered(tmp_path):
    shutil.copytree(EXAMPLE / ".github", tmp_path / ".github")
    path = tmp_path / ".github/ISSUE_TEMPLATE/bug.yml"
    path.write_text(path.read_text().replace("label: Version", "label: Version\n      value: widget x.y"))
    config = load_config(tmp_path / ".github/triage")
    plan = plan_for(says(), an_issue(bug_report(version="widget x.y", steps="None")), config=config)
    assert plan.comment_lists == {"missing_details": ("Version",)}
