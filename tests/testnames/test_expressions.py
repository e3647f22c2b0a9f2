import ast

import pytest

from triage.testnames.expressions import evaluate
from triage.testnames.source import Namespace
from triage.testnames.standins import UNKNOWN, Dtype, Subtest


def value_of(source):
    body = ast.parse(source).body
    return evaluate(body[-1].value, Namespace(body))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a = [1]\na += [2]\na.append(-3)\n[*a, 2**3]", [1, 2, -3, 8]),
        ("[f'{a}x{b}' for a, b in itertools.product(range(2), 'u') if a != 1]", ["0xu"]),
        ("floating_types_and(torch.half)[1:]", [Dtype("float64"), Dtype("float16")]),
        ("[op.full_name for op in op_db if op.name == 'linalg.cross' and op.supports_out]", ["linalg.cross"]),
        ("a, (b, c) = 1, 'xy'\n[a, c]", [1, "y"]),
        ("[1] if IS_WINDOWS else [2]", [1, 2]),
        ("def name(d):\n return '{}!'.format(str(d).split('.')[-1])\nname(torch.long)", "int64!"),
        ("list({'a': torch.add}.items())", [("a", UNKNOWN)]),
        ("subtest(1, name='one')", Subtest(1, "one")),
    ],
)
def test_plain_data(source, expected):
    assert value_of(source) == expected


@pytest.mark.parametrize(
    "source",
    [
        "open('file', 'w')",
        "__import__('os').getcwd()",
        "''.__class__",
        "'{0.__class__}'.format(1)",
        "9**9**9",
        "'a' * 10**10",
        "[0 for a in range(5000) for b in range(5000)]",
        "a = a\na",
        "a = 'aa'\n" + "a = a + a\n" * 60 + "a",
    ],
)
def test_nothing_is_run_and_nothing_grows_without_end(source):
    assert value_of(source) is UNKNOWN
