from dataclasses import replace

import pytest

from tests.learn.histories import configure, history
from tests.related.encoders import tiny_encoder
from triage.issue import Issue
from triage.learn.indexing import build_index
from triage.model import Model, load_model
from triage.model.duplicates import Finder
from triage.read.facts import Facts

LIKELY = configure().playbook.related.duplicate_chance
REPORT = "It stops with this on a fresh install.\n```\nimport lib\nlib.{0}(x)\n```\n```\nValueError: wrong shape\n```"


def indexed(*issues, encoder=None):
    return build_index([*issues, *history(200, first=100)], configure(), encoder)


def ask(finder, title, body="", number=1000):
    return finder(Facts(Issue(number, title, body), configure().playbook))


@pytest.mark.parametrize("has_index", [True, False])
@pytest.mark.parametrize("has_encoder", [True, False])
def test_each_copy_of_an_issue_that_is_not_indexed_is_likely(encoder, has_index, has_encoder):
    encoder = encoder if has_encoder else None
    finder = Finder(indexed(encoder=encoder) if has_index else None, encoder)
    for number in (1000, 1001):
        ask(finder, "Blinking cursor leaves trails", "Xylophone mode is on.", number)
    found = ask(finder, "Blinking cursor leaves trails", "Xylophone mode is on.", 1002)
    assert {other.number for other in found if other.chance >= LIKELY} == {1000, 1001}


def test_the_same_report_in_other_words_needs_the_encoder(encoder):
    index = indexed(Issue(1, "Window freezes saving picture"), encoder=encoder)
    assert ask(Finder(index, encoder), "Dialog hangs storing image")[0].number == 1
    assert ask(Finder(index), "Dialog hangs storing image") == ()


def test_an_index_from_another_encoder_or_from_none_goes_by_words(encoder, tmp_path):
    for made_with in (None, tiny_encoder(tmp_path, scale=2)):
        index = indexed(Issue(1, "Window freezes saving picture"), encoder=made_with)
        assert ask(Finder(index, encoder), "Window freezes") == ask(Finder(index), "Window freezes") != ()


def test_an_issue_scores_the_same_from_the_index_and_from_github(encoder):
    original = Issue(400, "Window freezes saving picture", REPORT.format("save"))
    index = indexed(original, encoder=encoder)
    refreshed = Finder(index, encoder)
    refreshed.add(original, Facts(original, configure().playbook).parts)
    stored, fresh = (ask(each, "Dialog freezes", original.body)[0] for each in (Finder(index, encoder), refreshed))
    assert (stored.similarity, stored.chance) == pytest.approx((fresh.similarity, fresh.chance), abs=0.01)


def test_an_edited_issue_replaces_what_the_index_holds():
    finder = Finder(indexed(Issue(1, "Blinking cursor")))
    ask(finder, "Printer jams", number=1)
    assert ask(finder, "Blinking cursor") == ()
    assert ask(finder, "Printer jams", number=999)[0].title == "Printer jams"


@pytest.mark.parametrize(
    ("pattern", "first", "second"),
    [
        ("DISABLED test_sum_rows_cuda_{} (TestOps)", "float16", "float32"),
        ("Sorting a large table gives wrong results on {}", "CPU", "MPS"),
        ("lib.{} raises on an empty input", "cumsum", "cumprod"),
        ("{} raises on an empty input", "add", "mul"),
        ("Fix the docstrings in {}.py", "spawn", "pool"),
        ("net/http: {} failures on the builders", "TestServerTimeouts", "TestServerShutdown"),
    ],
)
def test_the_same_words_about_another_thing_are_related_but_not_likely(pattern, first, second):
    finder = Finder(indexed(Issue(900, pattern.format(first), REPORT.format(first))))
    best = ask(finder, pattern.format(second), REPORT.format(second))[0]
    assert (best.number, best.chance < LIKELY) == (900, True)


def test_a_reworded_title_over_the_same_error_is_likely():
    finder = Finder(indexed(Issue(900, "lib.cumsum raises on an empty input", REPORT.format("cumsum"))))
    assert ask(finder, "ValueError from `cumsum` for empty input", REPORT.format("cumsum"))[0].chance >= LIKELY


def test_a_recorded_duplicate_leads_to_its_original():
    finder = Finder(indexed(Issue(1, "Printer jams"), Issue(2, "Blinking cursor leaves trails", duplicate_of=1)))
    assert {other.number for other in ask(finder, "Cursor trails")} == {1, 2}


def test_what_is_recorded_of_an_issue_or_a_later_one_does_not_help_it():
    plain = [Issue(1, "Cursor blinks"), Issue(2, "Cursor jumps"), Issue(3, "Cursor trails"), Issue(4, "Cursor gone")]
    marked = [plain[0], *(replace(each, duplicate_of=1 if each.number > 2 else 3) for each in plain[1:])]
    with_marks, without = (ask(Finder(indexed(*issues)), "Cursor trails", number=3) for issues in (marked, plain))
    assert with_marks == without != ()


def test_a_saved_index_gives_the_same_answers_and_states(encoder, tmp_path):
    index = indexed(Issue(1, "Window freezes", closed=True), Issue(2, "Dialog hangs"), encoder=encoder)
    Model(index=index).save(tmp_path / "model.npz")
    found = ask(Finder(load_model(tmp_path / "model.npz").index, encoder), "Window hangs")
    assert found == ask(Finder(index, encoder), "Window hangs")
    assert {other.number: other.closed for other in found} == {1: True, 2: False}


def test_a_ranking_of_its_own_is_kept_only_where_it_finds_more():
    def own_ranking(original):
        issues = []
        for fault in range(110):
            numbers = range(10_000 * fault + 1, 10_000 * (fault + 1), 1200)
            title = "".join("abcdefghij"[int(digit)] * 3 for digit in f"{fault:03}")
            issues += (Issue(number, title) for number in numbers[:-1])
            issues.append(Issue(numbers[-1], title, duplicate_of=numbers[original]))
        return build_index(issues, configure()).ranking

    assert own_ranking(original=0) is not None  # here the oldest report is the original
    assert own_ranking(original=-2) is None


def test_among_a_few_issues_a_shared_form_makes_no_duplicate():
    form, finder = (
        "Describe the bug: when I run my script with the latest version the {} is wrong. Thanks!",
        Finder(None),
    )
    ask(finder, "Wrong colour of the cursor", form.format("colour"), number=1)
    assert all(other.chance < LIKELY for other in ask(finder, "Wrong order of printed pages", form.format("order")))
