from tests.learn.histories import configure, history, index_of, trained
from triage.issue import Issue
from triage.model import Model
from triage.model.duplicates import Finder
from triage.read.facts import Facts


def indexed(*issues):
    return Model(index=index_of([*issues, *history(200, first=100)], configure()))


def related(model, title, body="", number=10**30):
    return Finder(model.index)(Facts(Issue(number, title, body), configure().playbook))


def test_a_copy_finds_its_original_with_its_title_and_labels():
    original = history()[40]
    found = related(trained(), original.title, original.body)
    assert (found[0].number, found[0].title, found[0].labels) == (41, original.title, original.labels)
    assert (len(found), found[0].similarity > 0.98) == (5, True)


def test_only_lower_numbers_are_named():
    original = history()[40]
    assert max(each.number for each in related(trained(), original.title, original.body, 41)) < 41
    assert related(trained(), original.title, number=1) == ()


def test_an_error_is_matched_whatever_its_addresses():
    error = "```\nRuntimeError: arena chunk {} freed twice\n```"
    model = indexed(Issue(1, "Dies at night", error.format("0x7f01")), Issue(2, "Dies at night too"))
    assert related(model, "It stops", error.format("0x55aa"))[0].number == 1


def test_cases_of_one_test_template_belong_together():
    model = indexed(Issue(1, "test_sum_rows_cpu_int8 fails"), Issue(2, "test_rows_sum_gpu_int8 fails"))
    assert related(model, "test_sum_rows_gpu_float32 fails")[0].number == 1


def test_of_two_equal_issues_the_newer_comes_first():
    model = indexed(Issue(1, "Blinking cursor"), Issue(400, "Blinking cursor"))
    assert [each.number for each in related(model, "Blinking cursor")] == [400, 1]


def test_one_shared_word_makes_no_duplicate():
    (found,) = related(indexed(Issue(1, "Blinking")), "Blinking lamps annoy everybody upstairs nightly")
    assert found.similarity < 0.5


def test_without_an_index_or_a_shared_word_nothing_is_related():
    assert related(Model(), "socket") == related(trained(), "zzz") == related(trained(), "") == ()
