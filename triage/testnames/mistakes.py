"""Finds the two mistakes in a template that look like hardware faults (T3).

One is `torch.randn(..., dtype=dtype)` in a test that also runs with integers. The other is "cuda" written where the
test's `device` argument belongs.
"""

import ast
import re
from collections.abc import Iterator

from triage.support.patterns import regex
from triage.testnames.checkout import last_name
from triage.testnames.template import TemplateMethod

_FLOAT_ONLY_FUNCTIONS = ("randn", "rand", "randn_like", "rand_like")
_CUDA = regex(r"cuda(?::\d+)?")
_ABOUT_DTYPE = regex("dtype|floating|complex")
_ABOUT_DEVICE = regex("device|cuda", re.IGNORECASE)
# Functions in which a positional "cuda" chooses the device, as in `x.to("cuda")`.
_TAKE_A_DEVICE = ("to", "device", "make_tensor", "set_default_device", "Generator", "autocast")


def find_mistakes(template: TemplateMethod) -> tuple[str, ...]:
    """Return one sentence for each kind of mistake that the template makes, with the line that it is on."""
    body, mistakes = template.node.body, []
    if template.runs_with_integers:
        dtype_variables = _dtype_variables(template)
        nodes = _unguarded(body, _ABOUT_DTYPE, stop_at_early_exit=True)
        calls = (node for node in nodes if isinstance(node, ast.Call))
        if call := next((call for call in calls if _draws_floats(call, dtype_variables)), None):
            mistakes.append(
                f"Line {call.lineno} calls torch.{last_name(_function_called(call))} with the test's dtype, "
                "which fails for integers and booleans; make_tensor works for every dtype."
            )
    if template.arguments & {"device", "devices"}:
        nodes = _unguarded(body, _ABOUT_DEVICE, stop_at_early_exit=False)
        lines = (node.lineno for node in nodes if isinstance(node, ast.Call | ast.Assign) and _picks_cuda(node))
        if line := min(lines, default=None):
            mistakes.append(f'Line {line} hard-codes "cuda" in place of the device argument.')
    return tuple(mistakes)


def _unguarded(body: list[ast.stmt], subject: re.Pattern[str], *, stop_at_early_exit: bool) -> Iterator[ast.AST]:
    """Yield the nodes of a body, except where its author has already allowed for the subject (dtype or device).

    That leaves out an `if` whose condition mentions the subject, and `with self.assertRaises(...)`. With
    `stop_at_early_exit`, it also leaves out all that follows such an `if` when it returns, raises or skips the test.
    """
    for statement in body:
        pending: list[ast.AST] = [statement]
        while pending:
            node = pending.pop()
            if isinstance(node, ast.If | ast.IfExp) and subject.search(ast.unparse(node.test)):
                if stop_at_early_exit and isinstance(node, ast.If) and _ends_the_test(node.body[-1]):
                    return
            elif not (isinstance(node, ast.With) and last_name(node.items[0].context_expr).startswith("assertRaises")):
                yield node
                pending += ast.iter_child_nodes(node)


def _ends_the_test(statement: ast.stmt) -> bool:
    skips = isinstance(statement, ast.Expr) and "skip" in last_name(statement.value)
    return skips or isinstance(statement, ast.Return | ast.Raise)


def _dtype_variables(template: TemplateMethod) -> set[str]:
    """Name the variables that hold the test's dtype: `dtype`, `dtypes`, and `a` and `b` after `a, b = dtypes`."""
    names = {"dtype", "dtypes"}
    for node in ast.walk(template.node):
        if isinstance(node, ast.Assign) and _variable_name(node.value) in names:
            names |= {name.id for name in ast.walk(node.targets[0]) if isinstance(name, ast.Name)}
    return names


def _variable_name(node: ast.expr) -> str | None:
    """Return "x" for `x` or `x[0]`, and None for any other expression."""
    node = node.value if isinstance(node, ast.Subscript) else node
    return node.id if isinstance(node, ast.Name) else None


def _draws_floats(call: ast.Call, dtype_variables: set[str]) -> bool:
    """Say whether this is a call such as `torch.randn(..., dtype=dtype)`."""
    function = _function_called(call)
    of_torch = isinstance(function, ast.Attribute) and last_name(function.value) == "torch"
    passes_dtype = any(
        keyword.arg == "dtype" and _variable_name(keyword.value) in dtype_variables for keyword in call.keywords
    )
    return of_torch and last_name(function) in _FLOAT_ONLY_FUNCTIONS and passes_dtype


def _picks_cuda(node: ast.Call | ast.Assign) -> bool:
    """Say whether this is code such as `device = "cuda"`, `x.cuda()`, `x.to("cuda")` or `f(device="cuda")`."""
    if isinstance(node, ast.Assign):
        return _is_cuda(node.value)
    if isinstance(node.func, ast.Attribute) and node.func.attr == "cuda":
        return True
    by_keyword = [keyword.value for keyword in node.keywords if keyword.arg in ("device", "device_type")]
    return any(map(_is_cuda, by_keyword + (node.args if last_name(node) in _TAKE_A_DEVICE else [])))


def _is_cuda(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str) and bool(_CUDA.fullmatch(node.value))


def _function_called(call: ast.Call) -> ast.expr:
    """Return `f` for both `f(...)` and `partial(f, ...)`."""
    return call.args[0] if last_name(call) == "partial" and call.args else call.func
