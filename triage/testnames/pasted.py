"""Test names in the forms that people and CI logs write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from triage.colours import without_colour
from triage.testnames.suffixes import has_device

LONGEST_NAME = 600
_LOOK_BEHIND = 300

# The literal comes first so that the search skips quickly through text without it.
_METHOD = re.compile(r"test(?<![\w/\\-]test)(?:_|(?=[A-Z0-9]))(?:\w|(?<=_)-(?=\w))++", re.ASCII)
_HYPHENATED = re.compile(r"(?:-\w+)+", re.ASCII)
_PATH = r"(?P<file>(?<![\w./\\-])[\w./\\-]+\.py)"
_OWNER = re.compile(r"(?<![\w.])(?P<module>(?:\w+\.)*)(?P<test_class>_?[A-Z]\w*)(?:\.|::)$", re.ASCII)
_FILE_BEFORE = re.compile(rf"{_PATH}(?:::|(?: +-{{1,2}}[a-z]+)* +[\"']?)\Z", re.ASCII)
_UNITTEST = re.compile(r" ?\((?P<module>(?:\w+\.)*?)(?P<test_class>_?[A-Z]\w*)(?:\)|\.test[^\s()]*)", re.ASCII)
_PYTEST_PARAMETERS = re.compile(r"\[[^\]\n]{1,200}\]")
_NOT_A_METHOD = re.compile(r"\.(?:py|cpp|cu|sh|txt|log|xml|json|yml)\b|[/\\](?!\d)|\.\w*[A-Z]\w*(?:\.|::)test|\.test_")
_END_OF_NAME = re.compile(r" \((?:\w+\.)*_?[A-Z]\w*(?:\.test.*)?\)| - | <- | \.\.\.| (?:FAILED|ERROR|PASSED)\b|[\n`]|$")
_KEYWORDS = re.compile(r""" -k[ =](?P<expression>"[^"]*"|'[^']*'|\S+)""")
_INCLUDED = re.compile(r" (?:-i|--include) ([\w./]+)", re.ASCII)
_CLASS = re.compile(r"_?[A-Z]\w*", re.ASCII)


@dataclass(frozen=True)
class Reference:
    method: str
    test_class: str | None = None
    file: str | None = None
    start: int = 0  # of the method, in the text
    end: int = 0

    def __str__(self) -> str:
        return f"{self.test_class}.{self.method}" if self.test_class else self.method


def references(text: str) -> Iterator[Reference]:
    """Everything in running text that is shaped like a test method, with the class and file written beside it."""
    done = 0
    for found in _METHOD.finditer(text):
        if found.start() < done or len(found[0]) > LONGEST_NAME or _NOT_A_METHOD.match(text, found.end()):
            continue
        before = text[max(done, found.start() - _LOOK_BEHIND) : found.start()]
        reference = _with_surroundings(text, before, found.start(), _end_past_hyphens(text, found))
        done = reference.end
        yield reference


def parse(name: str) -> Reference | None:
    """The one test that a title, a log line or an argument names. Here a parameter may hold any character."""
    text = without_colour(name)[: 4 * LONGEST_NAME].strip()
    if selected := _selected_by_keywords(text):
        return selected
    found = [_lengthened(reference, text) for reference in references(text)]
    return min(found, key=lambda reference: not reference.test_class, default=None)


def _selected_by_keywords(command: str) -> Reference | None:
    """`pytest FILE -k 'Class and method'`, or `run_test.py -i NAME -k method`."""
    if not (option := _KEYWORDS.search(command)):
        return None
    wanted = option["expression"].strip("\"'").partition(" and not ")[0]
    reference = next(references(wanted), None)
    if reference is None or not (" and " in wanted or "run_test.py" in command):
        return None  # a bare name after its file, which reads as any other text does
    test_class = next((word for word in wanted.split(" and ") if _CLASS.fullmatch(word)), reference.test_class)
    files = [tidy_path(found["file"]) for found in re.finditer(_PATH, command) if "run_test" not in found["file"]]
    files += (tidy_path(f"test/{name.removesuffix('.py')}.py") for name in _INCLUDED.findall(command))
    return Reference(reference.method, test_class, files[-1] if files else None)


def _lengthened(first: Reference, text: str) -> Reference:
    rest = text[first.start :]
    ending = _END_OF_NAME.search(rest)
    whole = rest[: ending.start() if ending else None].rstrip(".:;,'\"* \r")
    if len(whole) <= len(first.method) or not _is_one_name(whole, first.method):
        return first
    longer = _with_surroundings(text, text[: first.start], first.start, first.start + len(whole))
    return longer if longer.test_class or not first.test_class else first


def _end_past_hyphens(text: str, found: re.Match[str]) -> int:
    """A hyphen ends a name in prose, unless the device is still to come: `..._nearest-exact_cpu_float32`."""
    more = _HYPHENATED.match(text, found.end(), found.start() + LONGEST_NAME)
    return more.end() if more and not has_device(found[0]) and has_device(found[0] + more[0]) else found.end()


def _is_one_name(whole: str, plain_part: str) -> bool:
    added = whole[len(plain_part) :]
    if len(whole) > LONGEST_NAME or not whole.isprintable() or "test_" in added or added == "()":
        return False
    if has_device(whole):
        return not (has_device(plain_part) and added.startswith(" "))
    balanced = whole.count("(") == whole.count(")")
    return balanced and not has_device(plain_part) and not re.search(r"(?<!,) |^[;|&$<>]", added)


def _with_surroundings(text: str, before: str, start: int, end: int) -> Reference:
    if before.endswith("::") and (parameters := _PYTEST_PARAMETERS.match(text, end)):
        end = parameters.end()
    reference = Reference(text[start:end], start=start, end=end)
    if owner := _UNITTEST.match(text, end, end + 2 * LONGEST_NAME):
        return replace(reference, test_class=owner["test_class"], file=_module_file(owner["module"]), end=owner.end())
    if before.endswith((".", "::")) and (owner := _OWNER.search(before)):
        reference = replace(reference, test_class=owner["test_class"], file=_module_file(owner["module"]))
        before = before[: owner.start()]
    if ".py" in before and (path := _FILE_BEFORE.search(before)):
        return replace(reference, file=tidy_path(path["file"]))
    return reference


def _module_file(module: str) -> str | None:
    """`jit.test_freezing.` is test/jit/test_freezing.py; `__main__.` and torch's own modules say nothing."""
    parts = module.rstrip(".").split(".")
    return "test/" + "/".join(parts).removeprefix("test/") + ".py" if parts[-1].startswith("test_") else None


def tidy_path(path: str) -> str:
    """A path from a log, from its `test` folder on. It cannot leave the checkout or pass for an option."""
    parts = [part for part in path.replace("\\", "/").split("/") if part.strip(".")]
    if "test" in parts:
        parts = parts[parts.index("test") :]
    return "/".join(parts).lstrip("-")
