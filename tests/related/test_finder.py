from dataclasses import replace

import pytest

from tests.learn.histories import configure, history, index_of
from tests.related.encoders import tiny_encoder
from triage.decide.duplicates import likely
from triage.issue import Issue
from triage.model import Model, load_model
from triage.model.duplicates import Finder
from triage.read.facts import Facts

REPORT = "It stops with this on a fresh install.\n```\nimport lib\nlib.{0}(x)\n```\n```\nValueError: wrong shape\n```"


def indexed(*issues, encoder=None):
    return index_of([*issues, *history(200, first=100)], configure(), encoder)


def likely_numbers(related):
    return {other.number for other in likely(related, configure().playbook.related)}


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
    assert likely_numbers(found) == {1000, 1001}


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
    refreshed.add(Facts(original, configure().playbook))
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
    found = ask(finder, pattern.format(second), REPORT.format(second))
    assert (found[0].number, found[0].is_sibling or found[0].is_named, likely_numbers(found)) == (900, True, set())


def test_a_reworded_title_over_the_same_error_comes_first():
    finder = Finder(indexed(Issue(900, "lib.cumsum raises on an empty input", REPORT.format("cumsum"))))
    assert ask(finder, "ValueError from `cumsum` for empty input", REPORT.format("cumsum"))[0].number == 900


def test_a_recorded_duplicate_gives_way_to_its_original_even_as_a_copy():
    chain = [Issue(1, "Printer jams"), Issue(2, "Paper sticks", duplicate_of=1)]
    finder = Finder(indexed(*chain, Issue(3, "Blinking cursor leaves trails", duplicate_of=2)))
    found = ask(finder, "Blinking cursor leaves trails")
    assert [(other.number, other.times_cited) for other in found] == [(1, 2)]
    assert likely_numbers(found) == {1}


def test_issues_that_are_marked_as_each_others_duplicates_are_still_found():
    finder = Finder(indexed(Issue(1, "Cursor blinks", duplicate_of=2), Issue(2, "Cursor jumps", duplicate_of=1)))
    assert {other.number for other in ask(finder, "Cursor trails")} == {1, 2}


def test_an_issue_is_found_by_the_words_of_those_that_were_pointed_to_it():
    pointing = [Issue(number, "Blinking cursor leaves trails", cited=(1,), closed=True) for number in (2, 3)]
    found = ask(Finder(indexed(Issue(1, "Rewrite the renderer"), *pointing)), "Cursor trails")
    assert {other.number: other.times_cited for other in found} == {1: 2, 2: 0, 3: 0}


@pytest.mark.parametrize("reference", ["#900", "https://github.com/o/r/issues/900"])
def test_an_issue_that_the_report_cites_is_related_and_never_its_duplicate(reference):
    title, body = "lib.cumsum raises on an empty input", REPORT.format("cumsum")
    finder = Finder(indexed(Issue(1, "Printer jams"), Issue(900, title, body)))
    found = ask(finder, title, f"{body}\nThe fix for {reference} worked, now it is back. See #1.")
    assert ({other.number for other in found} >= {1, 900}, likely_numbers(found)) == (True, set())
    assert likely_numbers(ask(finder, title, f"{body}\n```\n#900 0x7f in main\n```", number=950)) == {900}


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


@pytest.mark.parametrize("one_in", [1, 4])
def test_the_chance_is_how_often_maintainers_point_to_such_a_candidate(one_in):
    def report(number, fault, **fields):
        words = ("".join("abcdefghij"[int(digit)] * 3 for digit in f"{fault:03}") + ending for ending in "xyz")
        return Issue(number, " ".join(words), "abcde"[number % 5] * 4, **fields)

    issues = [report(2 * fault + 1, fault) for fault in range(200)]
    issues += [report(2 * fault + 2, fault, cited=(2 * fault + 1,) * (fault % one_in == 0)) for fault in range(199)]
    newest = report(400, 199)
    best = ask(Finder(index_of(issues, configure())), newest.title, newest.body, newest.number)[0]
    assert (best.number, best.chance) == (399, pytest.approx(1 / one_in, abs=0.12))


def test_among_a_few_issues_a_shared_form_makes_no_duplicate():
    form, finder = (
        "Describe the bug: when I run my script with the latest version the {} is wrong. Thanks!",
        Finder(None),
    )
    ask(finder, "Wrong colour of the cursor", form.format("colour"), number=1)
    assert not likely_numbers(ask(finder, "Wrong order of printed pages", form.format("order")))


@pytest.mark.parametrize("is_notice", [True, False])
def test_an_issue_that_unrelated_ones_were_pointed_to_is_listed_only_when_it_leads(is_notice):
    def title(number):
        return str.translate(f"{number:o}{number}", str.maketrans("0123456789", "qwxzjkvyfb")) * 2

    shared = "" if is_notice else "Xylophone mode: "
    pointing = [Issue(number, shared + title(number), cited=(1,), closed=True) for number in range(2, 16)]
    reports = [Issue(number, f"Blinking cursor leaves trails {number}") for number in range(20, 24)]
    others = [Issue(number, f"Cursor {title(number)}", closed=True) for number in range(30, 34)]
    finder = Finder(indexed(Issue(1, "Blinking cursor: read this first"), *pointing, *reports, *others))

    found = ask(finder, "Blinking cursor leaves trails 20")

    assert (1 in [other.number for other in found]) != is_notice
    assert ask(finder, "Blinking cursor: read this first", number=999)[0].number == 1
