"""A folder of test files, searched by their text so that only the few that matter are parsed."""

import ast
import os
import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path

from triage.errors import TriageError
from triage.files import read_text
from triage.testnames.source import Function, SourceClass, SourceFile, last_name, parse_source
from triage.testnames.template import TemplateMethod

_DEFINITION = re.compile(r"def (test\w*)|class (\w+)")
_INSTANTIATION = re.compile(r"instantiate_device_type_tests\(\s*(\w+)")
_WRAPPER_PREFIX = re.compile(r"""["'}]([A-Z][A-Za-z]+)["'{]""")
_WRAPPER_ENDING = re.compile(r"""["'](_\w+)["']""")
_MAKES_CLASSES = ("make_test_cls_with_patches", "make_dynamic_cls", "WithCompiledAutograd", "make_test_cls_with_mocked")
_WRAPPING = "<wraps classes>"  # an index entry that no class or test can be called
_NOT_SEARCHED = {"third_party", "node_modules", "site-packages", "__pycache__"}
_LONGEST_FILE = 8_000_000
_PARSED_FILES_KEPT = 32


class Checkout:
    """Costs nothing until it is asked. Hold `lock` while using it or anything that it returns."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.lock = threading.RLock()
        self.source = lru_cache(_PARSED_FILES_KEPT)(self._parse)
        self.template = lru_cache(1024)(TemplateMethod)

    def files_with(self, name: str) -> list[str]:
        """Files that seem to define a class or a test of this name, or to instantiate such a class."""
        return self._index.get(name, [])

    def classes(self, name: str) -> Iterator[SourceClass]:
        for file in self.files_with(name):
            if (source := self.source(file)) and name in source.classes:
                yield source.classes[name]

    def wrapping(self, marker: str, class_name: str) -> tuple[SourceFile | None, list[str]]:
        """The file that copies a class under a name with `marker` in it, and the method endings that it spells."""
        for file in self.files_with(_WRAPPING):
            text = self._read(file)
            if marker in _WRAPPER_PREFIX.findall(text) and re.search(rf"\b{re.escape(class_name)}\b", text):
                return self.source(file), _WRAPPER_ENDING.findall(text)
        return None, []

    def tests(self, owner: SourceClass) -> dict[str, tuple[Function, SourceClass]]:
        """A class's tests with the class that defines each, inherited ones included."""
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
        """The class that an expression stands for, through imports, aliases and `make_dynamic_cls(Class)`."""
        binding = source.namespace.look_up(node) if isinstance(node, ast.Name) else node
        if isinstance(binding, ast.ClassDef):
            return source.classes.get(binding.name)
        if isinstance(binding, ast.ImportFrom):
            name, module = binding.names[0].name, (binding.module or "").rpartition(".")[2]
        elif isinstance(binding, ast.Attribute):
            name, module = binding.attr, last_name(binding.value)
        elif isinstance(binding, ast.Name | ast.Call) and depth < 5:
            inner = binding if isinstance(binding, ast.Name) else next(iter(binding.args), None)
            return self.resolve(inner, source, depth + 1)
        else:
            name, module = last_name(node), ""
        files = [file for file in self.files_with(name) if name != "TestCase" and file != source.file]
        for file in [file for file in files if Path(file).stem == module] or files[: len(files) == 1]:
            if (other := self.source(file)) and name in other.classes:
                return other.classes[name]
        return None

    @cached_property
    def _index(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for file in self._files():
            text = self._read(file)
            names = {test or test_class for test, test_class in _DEFINITION.findall(text)}
            for name in names.union(_INSTANTIATION.findall(text)):
                index[name].append(file)
            if any(sign in text for sign in _MAKES_CLASSES):
                index[_WRAPPING].append(file)
        return dict(index)

    def _files(self) -> Iterator[str]:
        shared = self.path / "torch/testing/_internal"  # holds the distributed suites' templates
        for root in (self.path / "test", shared) if os.access(shared, os.R_OK) else (self.path,):
            for folder, folders, files in os.walk(root):
                folders[:] = sorted(name for name in folders if name not in _NOT_SEARCHED and name[0] != ".")
                here = Path(folder).relative_to(self.path)
                yield from ((here / name).as_posix() for name in sorted(files) if name.endswith(".py"))

    def _read(self, file: str) -> str:
        try:
            return read_text(self.path / file, _LONGEST_FILE) if (self.path / file).is_file() else ""
        except (TriageError, OSError):
            return ""

    def _parse(self, file: str) -> SourceFile | None:
        return parse_source(file, self._read(file))
