"""The bot does what this repository's maintainers do today, whichever labels would fit the text."""

from dataclasses import replace

import pytest

from tests.learn.histories import LABELS, TOPICS, chances, configure, history, plan, trained
from triage.config.labels import Label
from triage.issue import History, Issue
from triage.learn import train

BUG, REQUEST = "Broken socket proxy", "Please add journal snapshot"
TYPES = {"bug": "Bug", "feature": "Feature"}


def learned(issues, *labels, **tables):
    return train(issues, configure(*labels, **tables), index=False)


def without(label, issue, **fields):
    return replace(issue, labels=tuple(name for name in issue.labels if name != label), closed=True, **fields)


def with_issue_type(issue):
    area, kind = issue.labels
    return replace(issue, labels=(area,), issue_type=TYPES[kind])


def taken_over(label, issue):
    """The bot has put the label on, and the maintainer who handled the issue left it."""
    ours = History(our_labels=frozenset({label, "bot-triaged"}))
    return without(label, issue, history=ours) if label in issue.labels else issue


def offered(model, title, **fields):
    found = plan(model, title, **fields)
    return {*found.add_labels, *found.suggest_labels}


def test_a_type_that_maintainers_seldom_give_is_not_added_however_well_it_fits():
    model = learned([each if each.number % 8 == 0 else replace(each, labels=(), closed=True) for each in history(600)])
    assert not offered(model, BUG)
    assert chances(model, BUG)["bug"] == pytest.approx(1 / 8, abs=0.08)


def test_maintainers_who_close_much_and_label_nothing_get_no_labels():
    title = "The proxy handshake fails with an error"
    assert not offered(learned([replace(each, labels=(), closed=True) for each in history()]), title)
    assert "bug" in plan(learned([]), title).add_labels


@pytest.mark.parametrize("label", ["bug", "area/network"])
def test_a_retired_label_falls_silent_within_forty_issues(label):
    model = learned([*history(900), *(without(label, each) for each in history(40, first=1000))])
    assert offered(model, BUG) == {"bug", "area/network", "bot-triaged"} - {label}


def test_issues_that_nobody_has_handled_retire_nothing():
    model = learned([*history(), *(replace(each, labels=()) for each in history(100, first=1000))])
    assert "bug" in plan(model, BUG).add_labels


@pytest.mark.parametrize("corrected", [0, 1], ids=["none corrected", "a tenth corrected"])
def test_a_label_that_the_bot_has_taken_over_does_not_look_retired(corrected):
    def handled(issue):
        is_corrected = "bug" in issue.labels and issue.number % 10 < corrected
        taken_off = History(removed_labels=frozenset({"bug"}))
        return without("bug", issue, history=taken_off) if is_corrected else taken_over("bug", issue)

    model = learned([*history(200), *map(handled, history(1500, first=1000))])
    assert "bug" in plan(model, BUG).add_labels


def test_a_label_that_the_bot_has_taken_over_does_not_confirm_itself():
    """The bot gives it wherever the words suggest it, and nobody corrects that, though half of those are wrong."""

    def by_its_words(issue):
        is_given = any(word in issue.title for word in TOPICS["area/network"])
        return taken_over("area/network", replace(issue, labels=(*issue.labels, "area/network"))) if is_given else issue

    past, later = history(600, noise=0.7), history(1200, first=1000, noise=0.7)
    before, after = learned(past), learned([*past, *map(by_its_words, later)])
    assert chances(after, BUG)["area/network"] <= chances(before, BUG)["area/network"] + 0.05


def test_no_score_promises_more_than_maintainers_leave_on():
    def handled(issue):
        is_corrected = "bug" in issue.labels and issue.number % 5 < 2
        taken_off = History(removed_labels=frozenset({"bug"}))
        return without("bug", issue, history=taken_off) if is_corrected else taken_over("bug", issue)

    found = plan(learned([*history(), *map(handled, history(first=1000))]), BUG)
    assert found.scores["bug"] < 0.75 and "bug" not in found.add_labels


def test_a_label_that_maintainers_take_off_again_falls_silent():
    def corrected(issue):
        taken_off = History(removed_labels=frozenset({"bug"} & {*issue.labels}))
        return without("bug", issue, history=taken_off)

    assert "bug" not in offered(learned([*history(900), *map(corrected, history(40, first=1000))]), BUG)


def test_a_type_with_an_unknown_name_does_not_push_requests_into_question():
    def relabelled(issue):
        is_question = issue.number % 4 == 0
        title = f"How can I use the {issue.title.split()[-2]}? {issue.number}" if is_question else issue.title
        kind = "question" if is_question else {"feature": "要望"}.get(issue.labels[1], "bug")
        return replace(issue, title=title, labels=(kind,))

    names = {"types": ["question", "bug"], "kinds": {"bug": ["bug"], "question": ["question"]}}
    model = learned(list(map(relabelled, history())), "question", "要望", labels=names)
    assert offered(model, REQUEST) == {"要望", "bot-triaged"}


def test_a_label_that_a_long_history_never_gave_is_suggested_only_where_the_issue_names_it():
    display = Label(name="area/display", description="Pixels and fonts on the screen")
    long, short = trained().for_config(configure(display)), learned(history(60), display)
    assert "area/display" in plan(long, "[display] Broken rows").suggest_labels
    assert "area/display" not in offered(long, "The display has broken pixels")
    assert "area/display" in plan(short, "The display has broken pixels").suggest_labels


@pytest.mark.parametrize(("changed", "is_suggested"), [(4, False), (8, True)])
def test_a_forms_type_is_questioned_only_when_another_is_more_likely_than_not(changed, is_suggested):
    def from_the_bug_form(issue):
        is_changed = issue.number % 10 < changed
        return replace(issue, labels=(issue.labels[0], "feature" if is_changed else "bug"), opening_labels=("bug",))

    found = plan(learned(list(map(from_the_bug_form, history()))), REQUEST, labels=("bug",))
    assert ("feature" in found.suggest_labels, "feature" in found.add_labels) == (is_suggested, False)


@pytest.fixture(scope="module")
def typed():
    return learned(list(map(with_issue_type, history())))


def test_issue_types_are_learned_and_set_like_labels(typed):
    assert (plan(typed, BUG).issue_type, plan(typed, REQUEST, by_maintainer=True).issue_type) == ("Bug", "Feature")
    assert not offered(typed, BUG) & {"bug", "feature"}


@pytest.mark.parametrize(
    "fields",
    [
        {"issue_type": "Task"},
        {"history": History(type_changed=True)},
        {"labels": ("feature",)},
        {"labels": ("wontfix",)},
    ],
)
def test_no_issue_type_is_set_against_a_person(typed, fields):
    assert plan(typed, BUG, **fields).issue_type is None


def test_a_rules_issue_type_outranks_the_learned_one_and_learning_can_be_switched_off(typed):
    assert plan(typed.for_config(configure(rules=[{"type": "Task"}])), BUG).issue_type == "Task"
    assert plan(typed.for_config(configure(off=["issue_types"])), BUG).issue_type is None


def test_a_forms_issue_type_is_an_input_and_never_an_answer():
    def from_a_form(issue):
        name = "Outage" if "area/network" in issue.labels else "Task"
        return replace(issue, title="Broken", body="", labels=issue.labels[:1], issue_type=name, opening_type=name)

    model = learned(list(map(from_a_form, history())))
    assert "area/network" in plan(model, "Broken", issue_type="Outage").add_labels
    assert "area/network" not in offered(model, "Broken", issue_type="Task")
    assert model.learned.issue_types == []


@pytest.mark.parametrize("issue_type", ["Feature", "Task", "要望"])
@pytest.mark.parametrize("issues", [history(), []], ids=["learned", "no history"])
def test_no_label_contradicts_a_persons_issue_type(issues, issue_type):
    model, title = learned(issues, rules=[{"when": {"title": "error"}, "add": "bug"}]), f"{BUG} fails with an error"
    assert "bug" in plan(model, title, issue_type="Bug").add_labels
    assert "bug" not in offered(model, title, issue_type=issue_type)


@pytest.mark.parametrize("verdict", ["invalid", "Won't Fix", "S-wont-fix", "closed:duplicate", "見送り"])
def test_an_issue_with_a_verdict_gets_no_type_and_no_flag(verdict):
    model, title = trained().for_config(configure(labels=LABELS | {"verdicts": ["見送り"]})), f"{BUG}: segfault"
    assert offered(model, title) >= {"bug", "triage review"}
    assert offered(model, title, labels=(verdict,)) <= {*TOPICS, "bot-triaged"}


def test_a_bots_label_is_no_verdict():
    by_a_bot = History(automated_labels=frozenset({"duplicate"}))
    assert "triage review" in offered(trained(), f"{BUG}: segfault", labels=("duplicate",), history=by_a_bot)


def test_an_issue_is_handled_by_a_persons_label_or_a_close():
    assert Issue(1, "t", closed=True).was_handled and Issue(1, "t", labels=("bug",)).was_handled
    assert not Issue(1, "t", labels=("bug",), opening_labels=("bug",)).was_handled
