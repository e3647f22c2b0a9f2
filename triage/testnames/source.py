"""One test file, parsed and never run: its owners, classes, names and the generators that it calls."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

Function = ast.FunctionDef | ast.AsyncFunctionDef

_OWNERS = re.compile(r"^# ?Owner\(s\): *\[([^\]]*)\]", re.MULTILINE)
_FILE_NAME = "<test template>"


def last_name(node: ast.AST | None) -> str:
    """`c` for each of `c`, `a.b.c` and `a.b.c(...)`."""
    if isinstance(node, ast.Call):
        return last_name(node.func)
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def argument(call: ast.Call, position: int, name: str) -> ast.expr | None:
    given = (keyword.value for keyword in call.keywords if keyword.arg == name)
    return call.args[position] if position < len(call.args) else next(given, None)


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """A block's statements, with those under `if`, `try`, `with` and loops."""
    for statement in body:
        yield statement
        if not isinstance(statement, ast.ClassDef | Function):
            for block in (statement, *getattr(statement, "handlers", ())):
                for part in ("body", "orelse", "finalbody"):
                    yield from _statements(getattr(block, part, []))


@dataclass(eq=False)
class Namespace:
    """What the names of a module or a class body are bound to, line by line."""

    body: list[ast.stmt]
    parent: "Namespace | None" = None

    @cached_property
    def _bindings(self) -> dict[str, list[tuple[int, ast.AST]]]:
        bindings = defaultdict(list)
        for statement in _statements(self.body):
            for name, value in _bound_by(statement):
                bindings[name].append((statement.end_lineno or statement.lineno, value))
        return bindings

    def look_up(self, name: ast.Name) -> ast.AST | None:
        """The binding in force where the name stands; in a function, that may be a later one."""
        bindings = self._bindings.get(name.id, [])
        earlier = [value for line, value in bindings if line < name.lineno]
        if earlier:
            return earlier[-1]
        if self.parent:
            return self.parent.look_up(name)
        return bindings[-1][1] if bindings else None


def _bound_by(statement: ast.stmt) -> Iterator[tuple[str, ast.AST]]:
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
    if isinstance(target, ast.Name):
        yield target.id, value
    elif isinstance(target, ast.Tuple):
        for index, part in enumerate(target.elts):
            yield from _assigned(part, ast.Subscript(value, ast.Constant(index), ast.Load()))


@dataclass(eq=False)
class SourceClass:
    name: str
    bases: list[ast.expr]
    body: list[ast.stmt]
    source: "SourceFile"

    @cached_property
    def namespace(self) -> Namespace:
        return Namespace(self.body, self.source.namespace)

    @cached_property
    def tests(self) -> dict[str, Function]:
        members = _statements(self.body)
        return {node.name: node for node in members if isinstance(node, Function) and node.name.startswith("test")}


@dataclass(eq=False)
class SourceFile:
    file: str
    owners: tuple[str, ...]
    namespace: Namespace
    classes: dict[str, SourceClass] = field(default_factory=dict)
    instantiations: dict[str, ast.Call] = field(default_factory=dict)  # by the template class's name
    copies: dict[str, list[ast.Call]] = field(default_factory=dict)  # by the receiving class's name


def parse_source(file: str, text: str) -> SourceFile | None:
    """None for a file that this Python cannot parse."""
    # A stray backslash in someone's test is not our warning. `catch_warnings` would not be safe among threads.
    warnings.filterwarnings("ignore", module=_FILE_NAME)
    try:
        tree = ast.parse(text, _FILE_NAME)
        statements = list(_statements(tree.body))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    owners = _OWNERS.search(text)
    labels = re.findall(r"""["']([^"'\n]+)["']""", owners[1]) if owners else []
    source = SourceFile(file, tuple(labels), Namespace(tree.body))
    loops: dict[str, list[str]] = {}  # `for cls in (TestA, TestB): instantiate_device_type_tests(cls, ...)`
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
