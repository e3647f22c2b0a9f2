from dataclasses import replace

import pytest

from tests.learn.histories import LABELS, configure, history, plan, trained, write
from triage.issue import Issue
from triage.learn import learn
from triage.model import load_model
from triage.support.errors import InputError


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


@pytest.fixture
def run(tmp_path, path):
    def learn_from(issues, config=None, **options):
        return learn([write(tmp_path / "history.jsonl", issues)], config or configure(), path, **options)

    return learn_from


def test_it_reports_on_the_later_issues_and_learns_from_everything(run, path):
    lines = run(history()).lines()
    assert any("best-scored area was the maintainers' for 100.0% of the 225 issues" in line for line in lines)
    assert load_model(path).has_seen(history()[-1].title)


def test_a_worse_model_is_not_kept_unless_forced(run, path):
    run(history())
    before = load_model(path).learned.linear.bias.tolist()
    shuffled = (replace(each, labels=other.labels) for each, other in zip(history(), history(first=7), strict=True))
    spoiled = [*shuffled, *history(60, first=800)]
    report = run(spoiled)
    assert report.kept_current and load_model(path).learned.linear.bias.tolist() == before
    assert load_model(path).index.numbers[-1] == 859  # the index is renewed all the same
    assert any("neither has seen" in line for line in report.lines())
    assert not run(spoiled, force=True).kept_current
    assert load_model(path).learned.linear.bias.tolist() != before


def test_having_seen_the_test_issues_gives_the_current_model_no_edge(run):
    run(history(noise=0.5))
    assert not run(history(noise=0.5)).kept_current
    assert not run([*history(noise=0.5), *history(40, first=400, noise=0.5)]).kept_current


def test_spoiled_labels_on_the_same_issues_are_noticed(run):
    run(history())
    spoiled = [replace(each, labels=other.labels) for each, other in zip(history(), history(first=7), strict=True)]
    assert run(spoiled).kept_current


def test_a_figure_for_other_roles_of_the_labels_does_not_block_a_new_model(run):
    run(history())
    spoiled = [replace(each, labels=other.labels) for each, other in zip(history(), history(first=7), strict=True)]
    assert not run(spoiled, configure(labels=LABELS | {"areas": []})).kept_current


def test_too_little_history_is_said_and_still_indexed(run, path):
    assert "too little history" in " ".join(run(history(12)).lines())
    assert (load_model(path).learned, load_model(path).index is not None) == (None, True)


def test_too_little_history_does_not_replace_a_trained_model(run, path):
    trained().save(path)
    assert run(history(12)).kept_current
    assert load_model(path).learned is not None


def test_a_damaged_model_is_replaced(run, path):
    path.write_text("not a model")
    assert "no model that this release can read" in " ".join(run(history(60), index=False).lines())
    assert load_model(path).index is None


def test_the_configurations_better_model_is_handed_on_with_a_fresh_index(run, path, tmp_path):
    replace(trained(), index=None).save(tmp_path / "config" / "model.npz")
    assert run(history(12), replace(configure(), directory=tmp_path / "config")).kept_current
    assert (load_model(path).learned is not None, load_model(path).index is not None) == (True, True)


def test_the_history_is_never_overwritten(tmp_path):
    file = write(tmp_path / "history.jsonl", history(5))
    with pytest.raises(InputError, match="is a history file"):
        learn([file], configure(), file)


def test_a_small_part_of_the_same_history_does_not_replace_the_model_or_its_index(run):
    run(history())
    report = run(history(100))
    assert (report.kept_current, report.indexed) == (True, 300)
    assert "far shorter" in " ".join(report.lines())


def test_a_whole_history_that_has_shrunk_replaces_the_model_and_its_index(run):
    run(history())
    report = run(history(100), is_whole=True)
    assert (report.kept_current, report.indexed) == (False, 100)


def with_new_labels(*names):
    return [*history(), *(Issue(400 + n, f"Broken pixel shader {n}", labels=("bug", *names)) for n in range(40))]


def test_an_area_that_came_into_use_later_is_taken_up_and_any_other_label_is_named(run, path):
    config = replace(configure(labels=LABELS | {"forbidden": ["P*"]}), newest_issue=300)
    issues = [
        replace(each, number=each.number * 7 % 340 + 301) for each in with_new_labels("area/display", "gpu", "P1")
    ]
    lines = " ".join(run(issues, config).lines())
    assert "new areas `area/display`" in lines and "not learned: `gpu`." in lines
    assert "area/display" in plan(load_model(path).for_config(config), "Broken pixel shader").add_labels
    forbidding = configure(labels=LABELS | {"forbidden": ["area/display"]})
    assert "area/display" not in plan(load_model(path).for_config(forbidding), "Broken pixel shader").scores


@pytest.mark.parametrize(("newest_issue", "is_taken_up"), [(300, True), (None, True), (500, False)])
def test_an_area_that_was_taken_out_of_the_list_stays_out(run, path, newest_issue, is_taken_up):
    config = replace(configure(), newest_issue=newest_issue)
    run(with_new_labels("area/display"), config)
    assert ("area/display" in load_model(path).for_config(config).config.areas) == is_taken_up


def test_an_issue_that_left_the_history_leaves_the_index_even_if_the_current_model_is_kept(run, path):
    run(history())
    spoiled = [replace(each, labels=other.labels) for each, other in zip(history(), history(first=7), strict=True)]
    assert run(spoiled[1:]).kept_current
    assert history()[0].title.encode() not in path.read_bytes()
