import pytest

from tests.evaluate.support import compare
from triage.evaluate import figures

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


def test_the_headline_figures():
    found = figures.headline(compared())

    assert found.pop("stated").value == pytest.approx((0.9 + 0.6 + 0.7 + 0.95 + 0.7) / 5)
    assert found.pop("suggested").value == 0
    assert {name: (share.hits, share.total) for name, share in found.items()} == {
        "recall": (1, 7),
        "offered": (1, 7),
        "top1": (4, 6),
        "queue": (6, 7),
        "type": (1, 1),
        "routed": (5, 7),
        "right": (2, 5),
        "precision": (1, 5),
        "ejected": (2, 7),
        "wrongly_closed": (1, 7),
        "wrongly_transferred": (1, 7),
    }


def test_an_area_is_not_blamed_where_the_maintainers_gave_none():
    labels = figures.by_label(compared())

    assert [(label.name, label.precision.count_text, label.recall.count_text) for label in labels] == [
        (NN, "1 of 1", "1 of 5"),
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
