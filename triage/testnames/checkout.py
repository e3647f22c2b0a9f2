"""Finds classes and tests in a PyTorch checkout, without running any of it.

Files are first searched as text, so that only those that matter are parsed.
"""

import ast
import os
import re
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from triage.support.errors import TriageError
from triage.support.files import read_text
from triage.support.patterns import regex

Function = ast.FunctionDef | ast.AsyncFunctionDef

_DEFINITION = regex(r"def (test\w*)|class (\w+)")
_INSTANTIATION = regex(r"instantiate_device_type_tests\(\s*(\w+)")  # captures the template class
# A string that may be a wrapper's part of a class name: "DynamicShapes", or f"{name}WithCompiledAutograd".
_WRAPPER_PREFIX = regex(r"""["'}]([A-Z][A-Za-z]+)["'{]""")
_WRAPPER_ENDING = regex(r"""["'](_\w+)["']""")  # a string that may end a wrapped method: "_dynamic_shapes"
# A file that holds one of these words makes wrapped copies of test classes.
_SIGNS_OF_WRAPPING = (
    "make_test_cls_with_patches",
    "make_dynamic_cls",
    "WithCompiledAutograd",
    "make_test_cls_with_mocked",
)
_WRAPPING_FILES = "<wraps classes>"  # the index lists such files under this key, which cannot be a Python name
_SKIPPED_FOLDERS = {"third_party", "node_modules", "site-packages", "__pycache__"}
_LONGEST_FILE = 8_000_000  # bytes; a longer file is skipped
_PARSED_FILES_KEPT = 32  # syntax trees in the cache
MOST_ALIASES = 5  # assignments that are followed from a name to the class or decorator that it stands for
_OWNERS = regex(r"^# ?Owner\(s\): *\[([^\]]*)\]", re.MULTILINE)
_FILE_NAME = "<test template>"  # given to the parser, so that its warnings can be filtered by this name


@dataclass(eq=False)
class SourceClass:
    """A class as it is written in a test file. A file's plain test functions form a class whose name is empty."""

    name: str
    bases: list[ast.expr]
    body: list[ast.stmt]
    source: "SourceFile"

    @cached_property
    def definitions(self) -> dict[str, ast.AST]:
        """The names that the class's decorators can use: those of its file, and its own."""
        return self.source.definitions | dict(_definitions(self.body))

    @cached_property
    def tests(self) -> dict[str, Function]:
        """The test methods that the class defines itself. `Checkout.tests` adds the inherited ones."""
        members = _statements(self.body)
        return {node.name: node for node in members if isinstance(node, Function) and node.name.startswith("test")}


@dataclass(eq=False)
class SourceFile:
    file: str  # its path within the checkout
    owners: tuple[str, ...]  # the labels in its `# Owner(s):` line
    definitions: dict[str, ast.AST]  # the last value, class, function or import that each name is given
    classes: dict[str, SourceClass] = field(default_factory=dict)
    # The calls of `instantiate_device_type_tests`, by the name of the template class.
    instantiations: dict[str, ast.Call] = field(default_factory=dict)
    # The calls of Inductor's `copy_tests`, by the name of the class that receives the copies.
    copies: dict[str, list[ast.Call]] = field(default_factory=dict)


class Checkout:
    """A folder of PyTorch's tests. No file is read before the first look-up.

    `decode` and `find_tests` may share one among threads. Other callers must hold `lock` while they use the checkout or
    anything that it returns.
    """

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.lock = threading.RLock()
        self.source = lru_cache(_PARSED_FILES_KEPT)(lambda file: _parse_source(file, self._read(file)))

    def files_with(self, name: str) -> list[str]:
        """List the files whose text defines a class or a test of this name, or instantiates such a class."""
        return self._index.get(name, [])

    def classes(self, name: str) -> Iterator[SourceClass]:
        """Yield each class of this name, whichever file it is in."""
        for file in self.files_with(name):
            if (source := self.source(file)) and name in source.classes:
                yield source.classes[name]

    def wrapping(self, marker: str, class_name: str) -> tuple[SourceFile | None, list[str]]:
        """Find the file that copies a class under a new name with `marker` in it, such as "DynamicShapes".

        Also return the strings in that file that may be what it adds to each method's name, such as "_dynamic_shapes".
        """
        for file in self.files_with(_WRAPPING_FILES):
            text = self._read(file)
            if marker in _WRAPPER_PREFIX.findall(text) and re.search(rf"\b{re.escape(class_name)}\b", text):
                return self.source(file), _WRAPPER_ENDING.findall(text)
        return None, []

    def tests(self, owner: SourceClass) -> dict[str, tuple[Function, SourceClass]]:
        """Map each of a class's test names, inherited ones included, to the method and the class that defines it."""
        found: dict[str, tuple[Function, SourceClass]] = {}
        pending, seen = [owner], set()
        while pending:
            current = pending.pop(0)
            if (current.source.file, current.name) not in seen:
                seen.add((current.source.file, current.name))
                found = {name: (node, current) for name, node in current.tests.items()} | found
                pending[:0] = filter(None, (self.resolve(base, current.source) for base in current.bases))
        return found

    def resolve(self, node: ast.AST | None, source: SourceFile, depth: int = 0) -> SourceClass | None:
        """Find the class that an expression stands for, following imports, aliases and `make_dynamic_cls(Class)`."""
        binding = source.definitions.get(node.id) if isinstance(node, ast.Name) else node
        if isinstance(binding, ast.ClassDef):
            return source.classes.get(binding.name)
        if isinstance(binding, ast.ImportFrom):
            name, module = binding.names[0].name, (binding.module or "").rpartition(".")[2]
        elif isinstance(binding, ast.Attribute):
            name, module = binding.attr, last_name(binding.value)
        elif isinstance(binding, ast.Name | ast.Call) and depth < MOST_ALIASES:
            inner = binding if isinstance(binding, ast.Name) else next(iter(binding.args), None)
            return self.resolve(inner, source, depth + 1)
        else:
            name, module = last_name(node), ""
        files = [file for file in self.files_with(name) if name != "TestCase" and file != source.file]
        in_named_module = [file for file in files if Path(file).stem == module]
        only_candidate = files if len(files) == 1 else []
        for file in in_named_module or only_candidate:
            if (other := self.source(file)) and name in other.classes:
                return other.classes[name]
        return None

    @cached_property
    def _index(self) -> dict[str, list[str]]:
        """Map the name of each class and test to the files that have it."""
        index = defaultdict(list)
        for file in self._files():
            text = self._read(file)
            names = {test or test_class for test, test_class in _DEFINITION.findall(text)}
            for name in names.union(_INSTANTIATION.findall(text)):
                index[name].append(file)
            if any(sign in text for sign in _SIGNS_OF_WRAPPING):
                index[_WRAPPING_FILES].append(file)
        return dict(index)

    def _files(self) -> Iterator[str]:
        """Yield the Python files to search: PyTorch's two test folders, or everything in any other folder."""
        shared = self.path / "torch/testing/_internal"  # holds the distributed suites' templates
        for root in (self.path / "test", shared) if os.access(shared, os.R_OK) else (self.path,):
            for folder, folders, files in os.walk(root):
                folders[:] = sorted(name for name in folders if name not in _SKIPPED_FOLDERS and name[0] != ".")
                here = Path(folder).relative_to(self.path)
                yield from ((here / name).as_posix() for name in sorted(files) if name.endswith(".py"))

    def _read(self, file: str) -> str:
        """Return a file's text, or an empty string if it cannot be read."""
        try:
            return read_text(self.path / file, _LONGEST_FILE) if (self.path / file).is_file() else ""
        except (TriageError, OSError):
            return ""


def _parse_source(file: str, text: str) -> SourceFile | None:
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
    source = SourceFile(file, tuple(labels), dict(_definitions(tree.body)))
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


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield a block's statements, including those under `if`, `try`, `with` and loops, but not `def` or `class`."""
    for statement in body:
        yield statement
        if not isinstance(statement, ast.ClassDef | Function):
            for block in (statement, *getattr(statement, "handlers", ())):
                for part in ("body", "orelse", "finalbody"):
                    yield from _statements(getattr(block, part, []))


def _definitions(body: list[ast.stmt]) -> Iterator[tuple[str, ast.AST]]:
    """Yield each name that a module or a class body defines, with the code that gives it its value."""
    for statement in _statements(body):
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                yield name, value
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                yield name, statement
            case ast.ImportFrom(module=module, names=aliases, level=level):
                yield from ((alias.asname or alias.name, ast.ImportFrom(module, [alias], level)) for alias in aliases)


def last_name(node: ast.AST | None) -> str:
    """Return "c" for each of `c`, `a.b.c` and `a.b.c(...)`, and an empty string for any other expression."""
    if isinstance(node, ast.Call):
        return last_name(node.func)
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def argument(call: ast.Call, position: int, name: str) -> ast.expr | None:
    """Return the argument that a call passes at this position or under this keyword, if any."""
    given = (keyword.value for keyword in call.keywords if keyword.arg == name)
    return call.args[position] if position < len(call.args) else next(given, None)
