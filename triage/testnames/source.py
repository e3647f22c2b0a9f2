"""Parses one test file, without running it, into its owners, classes, variables and calls of test generators."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

Function = ast.FunctionDef | ast.AsyncFunctionDef

_OWNERS = re.compile(r"^# ?Owner\(s\): *\[([^\]]*)\]", re.MULTILINE)
_FILE_NAME = "<test template>"  # given to the parser, so that its warnings can be filtered by this name


def last_name(node: ast.AST | None) -> str:
    """Return "c" for each of `c`, `a.b.c` and `a.b.c(...)`, and an empty string for any other expression."""
    if isinstance(node, ast.Call):
        return last_name(node.func)
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def argument(call: ast.Call, position: int, name: str) -> ast.expr | None:
    """Return the argument that a call passes at this position or under this keyword, if any."""
    given = (keyword.value for keyword in call.keywords if keyword.arg == name)
    return call.args[position] if position < len(call.args) else next(given, None)


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield a block's statements, including those under `if`, `try`, `with` and loops, but not `def` or `class`."""
    for statement in body:
        yield statement
        if not isinstance(statement, ast.ClassDef | Function):
            for block in (statement, *getattr(statement, "handlers", ())):
                for part in ("body", "orelse", "finalbody"):
                    yield from _statements(getattr(block, part, []))


@dataclass(eq=False)
class Namespace:
    """The names that a module or a class body defines, each with the code that gives it its value."""

    body: list[ast.stmt]
    parent: "Namespace | None" = None

    @cached_property
    def _bindings(self) -> dict[str, list[tuple[int, ast.AST]]]:
        """Map each name to its definitions, in order, as (last line, value)."""
        bindings = defaultdict(list)
        for statement in _statements(self.body):
            for name, value in _bound_by(statement):
                bindings[name].append((statement.end_lineno or statement.lineno, value))
        return bindings

    def look_up(self, name: ast.Name) -> ast.AST | None:
        """Return the last definition above the place where the name is used, here or in the enclosing module.

        Failing that, return the module's last one, since a function may use a name that is defined below it.
        """
        bindings = self._bindings.get(name.id, [])
        earlier = [value for line, value in bindings if line < name.lineno]
        if earlier:
            return earlier[-1]
        if self.parent:
            return self.parent.look_up(name)
        return bindings[-1][1] if bindings else None


def _bound_by(statement: ast.stmt) -> Iterator[tuple[str, ast.AST]]:
    """Yield each name that a statement defines, with its value. `a += b` and `a.extend(b)` count as `a = a + b`."""
    match statement:
        case ast.Assign(targets=targets, value=value):
            for assigned in targets:
                yield from _assigned(assigned, value)
        case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
            yield name, value
        case ast.AugAssign(target=ast.Name() as target):
            yield target.id, ast.BinOp(target, statement.op, statement.value)
        case ast.Expr(ast.Call(ast.Attribute(ast.Name() as target, "append" | "extend" as how), [added])):
            yield target.id, ast.BinOp(target, ast.Add(), ast.List([added], ast.Load()) if how == "append" else added)
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            yield name, statement
        case ast.ImportFrom(names=aliases):
            for alias in aliases:
                yield alias.asname or alias.name, ast.ImportFrom(statement.module, [alias], statement.level)


def _assigned(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.AST]]:
    """Yield each name that an assignment sets. `a, b = pair` counts as `a = pair[0]` and `b = pair[1]`."""
    if isinstance(target, ast.Name):
        yield target.id, value
    elif isinstance(target, ast.Tuple):
        for index, part in enumerate(target.elts):
            yield from _assigned(part, ast.Subscript(value, ast.Constant(index), ast.Load()))


@dataclass(eq=False)
class SourceClass:
    """A class as it is written in a test file. A file's plain test functions form a class whose name is empty."""

    name: str
    bases: list[ast.expr]
    body: list[ast.stmt]
    source: "SourceFile"

    @cached_property
    def namespace(self) -> Namespace:
        return Namespace(self.body, self.source.namespace)

    @cached_property
    def tests(self) -> dict[str, Function]:
        """The test methods that the class defines itself. `Checkout.tests` adds the inherited ones."""
        members = _statements(self.body)
        return {node.name: node for node in members if isinstance(node, Function) and node.name.startswith("test")}


@dataclass(eq=False)
class SourceFile:
    file: str  # its path within the checkout
    owners: tuple[str, ...]  # the labels in its `# Owner(s):` line
    namespace: Namespace
    classes: dict[str, SourceClass] = field(default_factory=dict)
    # The calls of `instantiate_device_type_tests`, by the name of the template class.
    instantiations: dict[str, ast.Call] = field(default_factory=dict)
    # The calls of Inductor's `copy_tests`, by the name of the class that receives the copies.
    copies: dict[str, list[ast.Call]] = field(default_factory=dict)


def parse_source(file: str, text: str) -> SourceFile | None:
    """Parse a test file's text. Return None if this version of Python cannot parse it."""
    # Hide warnings about the parsed file, such as for a stray backslash. `catch_warnings` is not thread-safe.
    warnings.filterwarnings("ignore", module=_FILE_NAME)
    try:
        tree = ast.parse(text, _FILE_NAME)
        statements = list(_statements(tree.body))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    owners = _OWNERS.search(text)
    labels = re.findall(r"""["']([^"'\n]+)["']""", owners[1]) if owners else []
    source = SourceFile(file, tuple(labels), Namespace(tree.body))
    # The classes behind each loop variable, as in `for cls in (TestA, TestB): instantiate_device_type_tests(cls)`.
    loops: dict[str, list[str]] = {}
    for statement in statements:
        if isinstance(statement, ast.For) and isinstance(statement.iter, ast.List | ast.Tuple):
            loops[last_name(statement.target)] = [last_name(item) for item in statement.iter.elts]
        elif isinstance(statement, ast.ClassDef):
            source.classes[statement.name] = SourceClass(statement.name, statement.bases, statement.body, source)
        elif isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call):
            if last_name(call) == "instantiate_device_type_tests":
                name = last_name(argument(call, 0, "generic_test_class"))
                source.instantiations |= dict.fromkeys(loops.get(name, [name]), call)
            elif last_name(call) == "copy_tests":
                source.copies.setdefault(last_name(argument(call, 1, "other_cls")), []).append(call)
    if functions := [node for node in tree.body if isinstance(node, Function) and node.name.startswith("test")]:
        source.classes[""] = SourceClass("", [], list(functions), source)  # pytest's plain functions
    return source
