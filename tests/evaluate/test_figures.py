import pytest

from tests.evaluate.support import compare
from triage.evaluate import figures
from triage.issue import History

NN, CUDA = "module: nn", "module: cuda"


def compared():
    return [
        compare([NN], [NN, CUDA, "triaged"], {NN: 0.9, CUDA: 0.6}, number=1),
        compare([NN], [CUDA], {CUDA: 0.7}, number=2),
        compare([NN], [CUDA], {CUDA: 0.95}, number=3),
        compare([CUDA], ["oncall: jit"], {"oncall: jit": 0.7, CUDA: 0.1}, number=4),
        compare(["feature"], [NN], {NN: 0.8, "feature": 0.4}, number=5),
        compare([NN], [], {NN: 0.2}, number=6, close=True),
        compare([NN], [], {NN: 0.2}, number=7, transfer_to="pytorch/vision"),
    ]


def counts(found, names):
    return [found[name].count_text for name in names.split()]


def test_a_handled_issue_without_the_label_is_a_no_and_an_unhandled_one_says_nothing():
    scores = {NN: 0.8, CUDA: 0.4, "feature": 0.6}
    plan = {"ours": [NN, "triaged", "triage review", "bot-triaged"], "scores": scores, "issue_type": "Bug"}
    plan["suggest_labels"] = (CUDA, "feature")
    found = figures.headline(
        [
            compare([NN, CUDA], **plan, later={"issue_type": "bug"}),
            compare([CUDA], **plan, later={"issue_type": "Feature"}),
            compare([], **plan, later={"closed": True}),
            compare(["actionable"], **plan),
            compare([], **plan),
            compare(["feature"], **plan, later={"opening_labels": ("feature",)}),
        ]
    )

    assert counts(found, "agreed recall offered taken") == ["1 of 4", "1 of 3", "3 of 3", "2 of 8"]
    assert counts(found, "typed type_agreed top1") == ["1 of 2", "1 of 4", "1 of 2"]
    assert counts(found, "precision labelled") == ["1 of 2", "2 of 4"]
    assert (found["stated"].value, found["stated"].total) == (pytest.approx(0.8), 4)


def test_what_a_bot_had_put_on_is_judged_only_if_a_person_took_it_off():
    left_on = History(our_labels=frozenset({NN, "triaged"}), bots_type="Bug")
    taken_off = History(removed_labels=frozenset({NN}), removed_type="Bug")
    both = [
        compare([], [NN, "triaged"], issue_type="Bug", later={"closed": True, "history": history})
        for history in (left_on, taken_off)
    ]

    assert [each.unjudged for each in both] == [2, 0]
    assert counts(figures.headline(both), "agreed type_agreed labelled") == ["0 of 1"] * 3


def test_the_figures_of_routing():
    found = figures.headline(compared())

    assert found.pop("stated").value == pytest.approx((0.9 + 0.6 + 0.7 + 0.95 + 0.7 + 0.8) / 6)
    assert found.pop("suggested").value == 0
    assert {name: (share.hits, share.total) for name, share in found.items() if share.total} == {
        "agreed": (1, 6),
        "labelled": (7, 7),
        "recall": (1, 7),
        "offered": (1, 7),
        "top1": (4, 6),
        "queue": (6, 7),
        "type": (1, 1),
        "routed": (5, 7),
        "right": (2, 5),
        "precision": (1, 4),
        "ejected": (2, 7),
        "wrongly_closed": (1, 7),
        "wrongly_transferred": (1, 7),
    }


def test_each_label_is_counted_in_the_same_way():
    labels = figures.by_label(compared())

    assert [(label.name, label.precision.count_text, label.recall.count_text) for label in labels] == [
        (NN, "1 of 2", "1 of 5"),
        (CUDA, "0 of 3", "0 of 1"),
        ("feature", "0 of 0", "0 of 1"),
        ("oncall: jit", "0 of 1", "0 of 0"),
    ]


def test_the_costliest_misses_come_first():
    assert [(miss.number, miss.fault) for miss in figures.worst_misses(compared(), "area")] == [
        (6, "closed"),
        (7, "transferred to pytorch/vision"),
        (4, "wrong queue"),
        (3, "wrong area"),
        (2, "wrong area"),
    ]
