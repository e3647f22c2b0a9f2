"""Rule T3: the two mistakes in a template that look like hardware faults."""

import ast
import re
from collections.abc import Iterator

from triage.testnames.source import last_name
from triage.testnames.template import TemplateMethod

_RANDOM_FLOATS = ("randn", "rand", "randn_like", "rand_like")
_CUDA = re.compile(r"cuda(?::\d+)?")
_ABOUT_DTYPE = re.compile("dtype|floating|complex")
_ABOUT_DEVICE = re.compile("device|cuda", re.IGNORECASE)
_MAKES_OR_MOVES = ("to", "device", "make_tensor", "set_default_device", "Generator", "autocast")


def find_mistakes(template: TemplateMethod) -> tuple[str, ...]:
    body, mistakes = template.node.body, []
    if template.takes_dtypes and template.may_be_integral:
        generic = _holders_of_dtypes(template)
        calls = (node for node in _unguarded(body, _ABOUT_DTYPE, exits_guard=True) if isinstance(node, ast.Call))
        if call := next((call for call in calls if _draws_floats(call, generic)), None):
            mistakes.append(
                f"Line {call.lineno} calls torch.{last_name(_called(call))} with the test's dtype, which fails for "
                "integers and booleans; make_tensor works for every dtype."
            )
    if template.arguments & {"device", "devices"}:
        nodes = _unguarded(body, _ABOUT_DEVICE, exits_guard=False)
        lines = (node.lineno for node in nodes if isinstance(node, ast.Call | ast.Assign) and _picks_cuda(node))
        if line := min(lines, default=None):
            mistakes.append(f'Line {line} hard-codes "cuda" in place of the device argument.')
    return tuple(mistakes)


def _unguarded(body: list[ast.stmt], subject: re.Pattern[str], *, exits_guard: bool) -> Iterator[ast.AST]:
    """Every node but those under a condition on the subject, where the author has thought of the difference."""
    for statement in body:
        pending: list[ast.AST] = [statement]
        while pending:
            node = pending.pop()
            if isinstance(node, ast.If | ast.IfExp) and subject.search(ast.unparse(node.test)):
                if exits_guard and isinstance(node, ast.If) and _leaves(node.body[-1]):
                    return
            elif not (isinstance(node, ast.With) and last_name(node.items[0].context_expr).startswith("assertRaises")):
                yield node
                pending += ast.iter_child_nodes(node)


def _leaves(statement: ast.stmt) -> bool:
    skips = isinstance(statement, ast.Expr) and "skip" in last_name(statement.value)
    return skips or isinstance(statement, ast.Return | ast.Raise)


def _holders_of_dtypes(template: TemplateMethod) -> set[str]:
    """`dtype`, `dtypes`, and the names that `a, b = dtypes` makes."""
    names = {"dtype", "dtypes"}
    for node in ast.walk(template.node):
        if isinstance(node, ast.Assign) and _root(node.value) in names:
            names |= {name.id for name in ast.walk(node.targets[0]) if isinstance(name, ast.Name)}
    return names


def _root(node: ast.expr) -> str | None:
    node = node.value if isinstance(node, ast.Subscript) else node
    return node.id if isinstance(node, ast.Name) else None


def _draws_floats(call: ast.Call, generic: set[str]) -> bool:
    function = _called(call)
    of_torch = isinstance(function, ast.Attribute) and last_name(function.value) == "torch"
    passes_dtype = any(keyword.arg == "dtype" and _root(keyword.value) in generic for keyword in call.keywords)
    return of_torch and last_name(function) in _RANDOM_FLOATS and passes_dtype


def _picks_cuda(node: ast.Call | ast.Assign) -> bool:
    if isinstance(node, ast.Assign):
        return _is_cuda(node.value)
    if isinstance(node.func, ast.Attribute) and node.func.attr == "cuda":
        return True
    by_keyword = [keyword.value for keyword in node.keywords if keyword.arg in ("device", "device_type")]
    return any(map(_is_cuda, by_keyword + (node.args if last_name(node) in _MAKES_OR_MOVES else [])))


def _is_cuda(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str) and bool(_CUDA.fullmatch(node.value))


def _called(call: ast.Call) -> ast.expr:
    return call.args[0] if last_name(call) == "partial" and call.args else call.func
