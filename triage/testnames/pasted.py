"""Picks test names out of text, in the forms that people and CI logs write them.

Examples are `TestNN.test_add`, `test_add (__main__.TestNN)`, `test/test_nn.py::TestNN::test_add` and `pytest
test/test_nn.py -k test_add`. In an issue, the reporter's own functions, variables and tests are passed over.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from triage.read.sentences import without_colour
from triage.support.patterns import regex
from triage.testnames.registry import has_device, split_device

_MOST_TESTS = 5  # tests that are decoded for one issue
_LONGEST_NAME = 600  # characters in a method's name
_LONGEST_LINE = 4 * _LONGEST_NAME  # characters of a title or log line that are searched for one name
_LOOK_BEHIND = 300  # characters before a method that are searched for its class, its file or its result

# A method, such as `test_add`, `testAdd` or `test_dim_-1`, that is not the end of a longer word or a path. The literal
# "test" comes before the look-behind so that the search skips quickly through text without it.
_METHOD = regex(r"test(?<![\w/\\-]test)(?:_|(?=[A-Z0-9]))(?:\w|(?<=_)-(?=\w))++", re.ASCII)
_HYPHENATED = regex(r"(?:-\w+)+", re.ASCII)
_PATH = r"(?P<file>(?<![\w./\\-])[\w./\\-]+\.py)"
# What can stand before a method: `jit.test_freezing.TestA.` or `TestA::`, and `test_nn.py::` or `test_nn.py -v -k `.
_CLASS_BEFORE = regex(r"(?<![\w.])(?P<module>(?:\w+\.)*)(?P<test_class>_?[A-Z]\w*)(?:\.|::)$", re.ASCII)
_FILE_BEFORE = regex(rf"{_PATH}(?:::|(?: +-{{1,2}}[a-z]+)* +[\"']?)\Z", re.ASCII)
# unittest writes the class after the method: ` (__main__.TestA)` or ` (__main__.TestA.test_a)`.
_CLASS_AFTER = regex(r" ?\((?P<module>(?:\w+\.)*?)(?P<test_class>_?[A-Z]\w*)(?:\)|\.test[^\s()]*)", re.ASCII)
_PYTEST_PARAMETERS = regex(r"\[[^\]\n]{1,200}\]")
# What follows a `test_...` that is really a file, a folder or a module.
_NOT_A_METHOD = regex(r"\.(?:py|cpp|cu|sh|txt|log|xml|json|yml)\b|[/\\](?!\d)|\.\w*[A-Z]\w*(?:\.|::)test|\.test_")
# What follows a name in a title or a log line: its class, pytest's message, or the result.
_END_OF_NAME = regex(r" \((?:\w+\.)*_?[A-Z]\w*(?:\.test.*)?\)| - | <- | \.\.\.| (?:FAILED|ERROR|PASSED)\b|[\n`]|$")
_K_OPTION = regex(r""" -k[ =](?P<expression>"[^"]*"|'[^']*'|\S+)""")
_INCLUDE_OPTION = regex(r" (?:-i|--include) ([\w./]+)", re.ASCII)  # how run_test.py is given a file
_CLASS = regex(r"_?[A-Z]\w*", re.ASCII)

# The title of an issue that disables a test. With a slash after the word, it names a whole job instead.
_CI_TITLE = regex(r"\s*(?:DISABLED|UNSTABLE) test\w+(?! ?/)")
_FAILURE = regex(r"\b(?:fail|flak|broken|tim(?:es?|ing) ?out|segfault|hangs|crash)", re.I)
# Names that are common in users' training code, such as `test_loader`.
_EVERYDAY_NAME = regex(
    r"test_(?:step|epoch(?:_end)?|(?:data_?)?loader|data|(?:data)?set|loss|acc|accuracy|model|size|batch|input"
    r"|tensor|fn|func|function|script|case|mode|loop|time|x|y)s?(?:_(?:cpu|cuda|mps|xpu))?"
)
_DEFINITION = regex(r"(?:def|class) (\w+)")
_USED_AS_CODE = regex(r"\(| ?=|\.\w|\[")  # follows a name that is called, assigned, or has a member read
# A log says that a test passed or was skipped either after its name or before it.
_DID_NOT_FAIL_AFTER = regex(r"(?: <- \S{1,200})?(?: \.\.\.)? {1,8}(?:PASSED|SKIPPED|XFAIL|ok\b|skipped)")
_DID_NOT_FAIL_BEFORE = regex(r"(?:^|\n|\] )(?:PASSED|SKIPPED|XFAIL) (?:\[[\w.]+\] )?\S*\Z")
# Text just before a name which shows that it is being quoted, run or reported as failing.
_CITING_PREFIXES = ("`", "-k ", '-k "', "-k '", "FAILED ", "FAIL: ", "ERROR: ")
# A path unlike PyTorch's `test/.../test_*.py`, such as `tests/test_bert.py` or `train.py`.
_OTHER_PROJECT = regex(r"(?:^|/)(?:tests|testing|unittests?|site-packages)/|(?:^|/)(?!test_)[^/]*$")


@dataclass(frozen=True)
class TestReference:
    """A test as some text names it: a method, with its class and file if they are written beside it."""

    method: str
    test_class: str | None = None
    file: str | None = None
    start: int = 0  # where the method starts in the text
    end: int = 0  # where the name ends, counting a class in brackets after it

    def __str__(self) -> str:
        return f"{self.test_class}.{self.method}" if self.test_class else self.method


def failing_tests(title: str, body: str) -> list[TestReference]:
    """List up to five failing tests that an issue names, each once, starting with those in its title."""
    found: list[TestReference] = []
    for reference in _mentions(title, body):
        same = next((index for index, other in enumerate(found) if _same_test(reference, other)), None)
        if same is not None:  # a later mention may add the class or the file
            first = found[same]
            found[same] = replace(
                first, test_class=first.test_class or reference.test_class, file=first.file or reference.file
            )
        elif len(found) == _MOST_TESTS:
            break
        else:
            found.append(reference)
    return found


def _same_test(one: TestReference, other: TestReference) -> bool:
    """Say whether two mentions are of one test, though the second may lack the class or be cut short."""
    classes = {one.test_class, other.test_class} - {None}
    if one.method == other.method:
        return len(classes) <= 1
    # Running text cuts a name short at its first unusual character, which a CI title does not.
    rest = other.method.removeprefix(one.method)
    return rest != other.method and not re.match(r"\w", rest)


def _mentions(title: str, body: str) -> Iterator[TestReference]:
    """Yield each mention of a failing CI test, except those in the body that the body itself defines."""
    if _CI_TITLE.match(title) and (disabled := parse(title)):
        yield disabled
    else:
        yield from (reference for reference in _references(title) if _counts_in_title(reference, title, body))
    defined = None
    for reference in _references(body):
        if _counts_in_body(reference, body):
            defined = set(_DEFINITION.findall(body)) if defined is None else defined
            if reference.method not in defined and reference.test_class not in defined:
                yield reference


def _counts_in_title(reference: TestReference, title: str, body: str) -> bool:
    """Say whether a name in the title is a CI test. Without a class, it needs a device or a word such as "fails"."""
    if reference.test_class:
        return "Test" in reference.test_class or reference.file is not None
    if _EVERYDAY_NAME.fullmatch(reference.method) or title[: reference.start].endswith("."):
        return False
    if has_device(reference.method) or _FAILURE.search(title):
        is_own_or_a_file = f"def {reference.method}(" in body or f"{reference.method}.py" in body
        return reference.method.startswith("test_") and not is_own_or_a_file
    return False


def _counts_in_body(reference: TestReference, body: str) -> bool:
    """Say whether a name in the body is a CI test that failed.

    Bodies are full of code and logs, so more is asked than of a title. A name needs a test class, a PyTorch test file
    or a device, and must not be a call, a variable or a traceback's frame.
    """
    before = body[max(0, reference.start - _LOOK_BEHIND) : reference.start]
    if reference.test_class or reference.file:
        generated = has_device(reference.method)
        in_pytorch = (
            not _OTHER_PROJECT.search(reference.file) if reference.file else "Test" in str(reference.test_class)
        )
        is_test = (in_pytorch or generated) and not body.startswith("(", reference.end)
        is_test = is_test and bool(reference.test_class or generated or before.endswith(_CITING_PREFIXES))
    elif (
        _USED_AS_CODE.match(body, reference.end) or before.endswith((", in ", ".")) or not has_device(reference.method)
    ):
        return False
    else:
        suffix = split_device(reference.method)
        is_test = bool(suffix and suffix.dtypes) or before.endswith(_CITING_PREFIXES)
        is_test = is_test and not _EVERYDAY_NAME.fullmatch(reference.method)
    return is_test and not (_DID_NOT_FAIL_AFTER.match(body, reference.end) or _DID_NOT_FAIL_BEFORE.search(before))


def _references(text: str) -> Iterator[TestReference]:
    """Yield everything in running text that is shaped like a test's name."""
    done = 0
    for found in _METHOD.finditer(text):
        if found.start() < done or len(found[0]) > _LONGEST_NAME or _NOT_A_METHOD.match(text, found.end()):
            continue
        before = text[max(done, found.start() - _LOOK_BEHIND) : found.start()]
        reference = _with_surroundings(text, before, found.start(), _end_past_hyphens(text, found))
        done = reference.end
        yield reference


def parse(name: str) -> TestReference | None:
    """Return the one test that a title, a log line or an argument names, preferring a name that has a class.

    Unlike in running text, the name's parameters may hold any character, as in `test_a_Offload(on=False)`.
    """
    text = without_colour(name)[:_LONGEST_LINE].strip()
    if selected := _selected_by_keywords(text):
        return selected
    found = [_with_unusual_characters(reference, text) for reference in _references(text)]
    return min(found, key=lambda reference: not reference.test_class, default=None)


def _selected_by_keywords(command: str) -> TestReference | None:
    """Read the test from a command such as `pytest FILE -k 'Class and method'` or `run_test.py -i NAME -k method`."""
    if not (option := _K_OPTION.search(command)):
        return None
    wanted = option["expression"].strip("\"'").partition(" and not ")[0]
    reference = next(_references(wanted), None)
    if reference is None or not (" and " in wanted or "run_test.py" in command):
        return None  # a plain `FILE -k method` is left to `_references`
    test_class = next((word for word in wanted.split(" and ") if _CLASS.fullmatch(word)), reference.test_class)
    files = [tidy_path(found["file"]) for found in re.finditer(_PATH, command) if "run_test" not in found["file"]]
    files += (tidy_path(f"test/{name.removesuffix('.py')}.py") for name in _INCLUDE_OPTION.findall(command))
    return TestReference(reference.method, test_class, files[-1] if files else None)


def _with_unusual_characters(first: TestReference, text: str) -> TestReference:
    """Extend a name that was cut at an unusual character, such as `test_a_2d` in `test_a_2d/3d_cpu`, to its end."""
    rest = text[first.start :]
    ending = _END_OF_NAME.search(rest)
    whole = rest[: ending.start() if ending else None].rstrip(".:;,'\"* \r")
    if len(whole) <= len(first.method) or not _is_one_name(whole, first.method):
        return first
    longer = _with_surroundings(text, text[: first.start], first.start, first.start + len(whole))
    return longer if longer.test_class or not first.test_class else first


def _end_past_hyphens(text: str, found: re.Match[str]) -> int:
    """Find where a method ends: at a hyphen, unless the device comes later, as in `test_a_nearest-exact_cpu`."""
    more = _HYPHENATED.match(text, found.end(), found.start() + _LONGEST_NAME)
    return more.end() if more and not has_device(found[0]) and has_device(found[0] + more[0]) else found.end()


def _is_one_name(whole: str, plain_part: str) -> bool:
    """Say whether what `whole` adds to `plain_part` is more of the name, and not prose, a call or a shell command."""
    added = whole[len(plain_part) :]
    if len(whole) > _LONGEST_NAME or not whole.isprintable() or "test_" in added or added == "()":
        return False
    if has_device(whole):
        return not (has_device(plain_part) and added.startswith(" "))
    balanced = whole.count("(") == whole.count(")")
    return balanced and not has_device(plain_part) and not re.search(r"(?<!,) |^[;|&$<>]", added)


def _with_surroundings(text: str, before: str, start: int, end: int) -> TestReference:
    """Take `text[start:end]` as a method, and add the class, file and pytest parameters that are written around it."""
    if before.endswith("::") and (parameters := _PYTEST_PARAMETERS.match(text, end)):
        end = parameters.end()
    reference = TestReference(text[start:end], start=start, end=end)
    if owner := _CLASS_AFTER.match(text, end, end + 2 * _LONGEST_NAME):
        return replace(reference, test_class=owner["test_class"], file=_module_file(owner["module"]), end=owner.end())
    if before.endswith((".", "::")) and (owner := _CLASS_BEFORE.search(before)):
        reference = replace(reference, test_class=owner["test_class"], file=_module_file(owner["module"]))
        before = before[: owner.start()]
    if ".py" in before and (path := _FILE_BEFORE.search(before)):
        return replace(reference, file=tidy_path(path["file"]))
    return reference


def _module_file(module: str) -> str | None:
    """Turn `jit.test_freezing.` into test/jit/test_freezing.py. Other modules, such as `__main__.`, give None."""
    parts = module.rstrip(".").split(".")
    return "test/" + "/".join(parts).removeprefix("test/") + ".py" if parts[-1].startswith("test_") else None


def tidy_path(path: str) -> str:
    """Shorten a path from a log so that it starts at its `test` folder, if it has one.

    `..` and leading hyphens are dropped, so the result cannot leave the checkout or be taken for a command's option.
    """
    parts = [part for part in path.replace("\\", "/").split("/") if part.strip(".")]
    if "test" in parts:
        parts = parts[parts.index("test") :]
    return "/".join(parts).lstrip("-")
