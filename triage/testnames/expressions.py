"""Works out the values of a decorator's arguments without running the file.

For example, `[2**n for n in range(3)]` gives [1, 2, 4]. Only plain data is built, by the few operations listed here and
in `standins`, and in a limited number of steps. Everything else is UNKNOWN.
"""

import ast
import itertools
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from triage.testnames.registry import RegistryEntry, registry
from triage.testnames.source import Namespace, argument, last_name
from triage.testnames.standins import MOST_ITEMS, SAFE_FUNCTIONS, SAFE_METHODS, UNKNOWN, Dtype, attribute, is_known

_MOST_STEPS = 100_000  # for one expression; each syntax node that is evaluated takes a step
_ITEMS_PER_STEP = 10  # a list or a string also takes a step for each this many items
_OPERAND_LIMIT = 2**64  # arithmetic other than addition is done only on numbers below this
_EXPONENT_LIMIT = 64  # a power is worked out only for an exponent below this
_Locals = dict[str, Any]  # the variables of the enclosing comprehensions and functions
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.eq,
    ast.IsNot: operator.ne,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
# What Python raises when an operation meets UNKNOWN or another unsuitable value. The result is then UNKNOWN too.
_EVALUATION_ERRORS = (TypeError, ValueError, LookupError, ArithmeticError, AttributeError, StopIteration)


class _TooManyStepsError(Exception):
    pass


def evaluate(node: ast.AST | None, namespace: Namespace, *arguments: Any) -> Any:
    """Return the value of an expression, or UNKNOWN. With `arguments`, return the result of calling it with them."""
    try:
        value = _Evaluator(namespace).value(node, {})
        return value(*arguments) if arguments else value
    except (_TooManyStepsError, RecursionError, *_EVALUATION_ERRORS):
        return UNKNOWN


@dataclass
class _Evaluator:
    """Evaluates a syntax node with the method named after its type, such as `_binop` for `ast.BinOp`.

    A node whose type has no method is UNKNOWN.
    """

    namespace: Namespace
    steps: int = 0

    def value(self, node: ast.AST | None, names: _Locals) -> Any:
        self._spend(1)
        try:
            result = getattr(self, f"_{type(node).__name__.lower()}")(node, names)
        except _EVALUATION_ERRORS:
            return UNKNOWN
        if isinstance(result, str | list | tuple):
            self._spend(len(result) // _ITEMS_PER_STEP)
        return result

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > _MOST_STEPS:
            raise _TooManyStepsError

    def _known(self, node: ast.AST | None, names: _Locals) -> Any:
        """Evaluate a node that must be wholly known. If it is not, the expression around it becomes UNKNOWN."""
        value = self.value(node, names)
        if not is_known(value):
            raise ValueError
        return value

    def _items(self, nodes: list[ast.expr], names: _Locals) -> list[Any]:
        """Evaluate the items of a list or the arguments of a call, expanding `*items`."""
        items: list[Any] = []
        for node in nodes:
            items += self.value(node.value, names) if isinstance(node, ast.Starred) else [self.value(node, names)]
        return items

    def _constant(self, node: ast.Constant, names: _Locals) -> Any:
        return node.value

    def _list(self, node: ast.List | ast.Set, names: _Locals) -> Any:
        return self._items(node.elts, names)

    _set = _list

    def _tuple(self, node: ast.Tuple, names: _Locals) -> Any:
        return tuple(self._items(node.elts, names))

    def _dict(self, node: ast.Dict, names: _Locals) -> Any:
        pairs = zip(node.keys, node.values, strict=True)
        return {self._known(key, names): self.value(value, names) for key, value in pairs}

    def _name(self, node: ast.Name, names: _Locals) -> Any:
        if node.id in names:
            return names[node.id]
        binding = self.namespace.look_up(node)
        if binding is None or isinstance(binding, ast.ImportFrom):
            return _imported(binding.names[0].name if binding else node.id)
        return self.value(binding, {})

    def _attribute(self, node: ast.Attribute, names: _Locals) -> Any:
        if last_name(node.value) == "torch" and node.attr in registry().dtypes:
            return Dtype(registry().dtypes[node.attr])
        owner = self.value(node.value, names)
        if owner is UNKNOWN:
            return _imported(node.attr)
        return (
            getattr(owner, node.attr) if node.attr in SAFE_METHODS.get(type(owner), ()) else attribute(owner, node.attr)
        )

    def _subscript(self, node: ast.Subscript, names: _Locals) -> Any:
        return self.value(node.value, names)[self.value(node.slice, names)]

    def _slice(self, node: ast.Slice, names: _Locals) -> Any:
        return slice(*(part and self._known(part, names) for part in (node.lower, node.upper, node.step)))

    def _joinedstr(self, node: ast.JoinedStr, names: _Locals) -> Any:
        return "".join(self._known(part, names) for part in node.values)

    def _formattedvalue(self, node: ast.FormattedValue, names: _Locals) -> Any:
        value = self._known(node.value, names)
        return UNKNOWN if node.format_spec else repr(value) if node.conversion == ord("r") else str(value)

    def _unaryop(self, node: ast.UnaryOp, names: _Locals) -> Any:
        value = self._known(node.operand, names)
        return not value if isinstance(node.op, ast.Not) else -value if isinstance(node.op, ast.USub) else UNKNOWN

    def _binop(self, node: ast.BinOp, names: _Locals) -> Any:
        left, right = self.value(node.left, names), self.value(node.right, names)
        if isinstance(node.op, ast.Add):
            return [*left, *right] if isinstance(left, list) else left + right
        right_limit = _EXPONENT_LIMIT if isinstance(node.op, ast.Pow) else _OPERAND_LIMIT
        small = abs(left) < _OPERAND_LIMIT and abs(right) < right_limit
        return _ARITHMETIC[type(node.op)](left, right) if small else UNKNOWN

    def _compare(self, node: ast.Compare, names: _Locals) -> Any:
        (comparison,), (right,) = node.ops, node.comparators
        return _COMPARISONS[type(comparison)](self._known(node.left, names), self._known(right, names))

    def _boolop(self, node: ast.BoolOp, names: _Locals) -> Any:
        """Evaluate `and` or `or`. One known operand can settle it: `UNKNOWN and False` is False."""
        values = [self.value(part, names) for part in node.values]
        deciding = (value for value in values if value is not UNKNOWN and bool(value) == isinstance(node.op, ast.Or))
        return next(deciding, UNKNOWN if UNKNOWN in values else values[-1])

    def _ifexp(self, node: ast.IfExp, names: _Locals) -> Any:
        condition = self.value(node.test, names)
        if condition is UNKNOWN:  # as in `[1] if IS_WINDOWS else [2]`; CI may have run either, so join the lists
            return [*self._items([ast.Starred(side, ast.Load()) for side in (node.body, node.orelse)], names)]
        return self.value(node.body if condition else node.orelse, names)

    def _listcomp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp, names: _Locals) -> Any:
        return [self.value(node.elt, inner) for inner in self._loop(node.generators, names)]

    _setcomp = _generatorexp = _listcomp

    def _loop(self, clauses: list[ast.comprehension], names: _Locals) -> Iterator[_Locals]:
        """Yield the variables for each turn of a comprehension.

        A condition that cannot be worked out, such as `if op.supports_out`, lets every item through.
        """
        if not clauses:
            yield names
            return
        for item in self.value(clauses[0].iter, names):
            inner = names | dict(_unpack(clauses[0].target, item))
            if all(self.value(condition, inner) for condition in clauses[0].ifs):
                yield from self._loop(clauses[1:], inner)

    def _lambda(self, node: ast.Lambda, names: _Locals) -> Any:
        return self._function(node.args, node.body, names)

    def _functiondef(self, node: ast.FunctionDef, names: _Locals) -> Any:
        """Evaluate a function whose first statement is `return`. Any other function is UNKNOWN."""
        body = node.body[1:] if ast.get_docstring(node) else node.body
        return self._function(node.args, body[0].value, names) if isinstance(body[0], ast.Return) else UNKNOWN

    def _function(self, signature: ast.arguments, body: ast.expr | None, names: _Locals) -> Callable[..., Any]:
        def call(*given: Any) -> Any:
            bound = dict(itertools.zip_longest([arg.arg for arg in signature.args], given, fillvalue=UNKNOWN))
            rest = {signature.vararg.arg: given[len(signature.args) :]} if signature.vararg else {}
            return self.value(body, names | bound | rest)

        return call

    def _call(self, node: ast.Call, names: _Locals) -> Any:
        if last_name(node).endswith("Info"):
            return self._op_info(node, names)
        keywords = {str(keyword.arg): self.value(keyword.value, names) for keyword in node.keywords}
        result = self.value(node.func, names)(*self._items(node.args, names), **keywords)
        return list(itertools.islice(result, MOST_ITEMS)) if isinstance(result, Iterator | range) else result

    def _op_info(self, node: ast.Call, names: _Locals) -> Any:
        """Make the registry entry for an operator that the test file defines itself, as `OpInfo("name", ...)`."""
        name = self._known(argument(node, 0, "name"), names)
        variant = argument(node, len(node.args), "variant_test_name")
        prefix = "_foreach_" if last_name(node) == "ForeachFuncInfo" else ""
        # Adding a string raises TypeError unless the name and the variant are strings too.
        return RegistryEntry("operator", prefix + name, "" + self._known(variant, names) if variant else "")


def _imported(name: str) -> Any:
    """Return the stand-in for a name that the file does not define, such as `floating_types`, `op_db` or `range`."""
    if name in registry().dtype_groups:
        return lambda *more: [*map(Dtype, registry().dtype_groups[name]), *more]
    return registry().lists.get(name) or SAFE_FUNCTIONS.get(name, UNKNOWN)


def _unpack(target: ast.expr, value: Any) -> Iterator[tuple[str, Any]]:
    """Pair the variables of a loop's target, such as `a, (b, c)`, with their values."""
    if isinstance(target, ast.Tuple):
        for part, item in zip(target.elts, value, strict=True):
            yield from _unpack(part, item)
    else:
        yield last_name(target), value
