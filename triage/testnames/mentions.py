"""Finds the failing CI tests that an issue names, leaving out the reporter's own functions, variables and tests."""

import re
from collections.abc import Iterator
from dataclasses import replace

from triage.colours import without_colour
from triage.testnames.checkout import Checkout
from triage.testnames.commands import read_job
from triage.testnames.decoding import DecodedTest, decode_reference
from triage.testnames.pasted import TestReference, parse, references
from triage.testnames.suffixes import has_device, split_device

_MOST_TESTS = 5  # tests that are decoded for one issue
_LOOK_BEHIND = 200  # characters before a name that are read to judge it

# The title of an issue that disables a test. With a slash after the word, it names a whole job instead.
_CI_TITLE = re.compile(r"\s*(?:DISABLED|UNSTABLE) test\w+(?! ?/)")
_FAILURE = re.compile(r"\b(?:fail|flak|broken|tim(?:es?|ing) ?out|segfault|hangs|crash)", re.I)
# Names that are common in users' training code, such as `test_loader`.
_EVERYDAY_NAME = re.compile(
    r"test_(?:step|epoch(?:_end)?|(?:data_?)?loader|data|(?:data)?set|loss|acc|accuracy|model|size|batch|input"
    r"|tensor|fn|func|function|script|case|mode|loop|time|x|y)s?(?:_(?:cpu|cuda|mps|xpu))?"
)
_DEFINITION = re.compile(r"(?:def|class) (\w+)")
_USED_AS_CODE = re.compile(r"\(| ?=|\.\w|\[")  # follows a name that is called, assigned, or has a member read
# A log says that a test passed or was skipped either after its name or before it.
_DID_NOT_FAIL_AFTER = re.compile(r"(?: <- \S{1,200})?(?: \.\.\.)? {1,8}(?:PASSED|SKIPPED|XFAIL|ok\b|skipped)")
_DID_NOT_FAIL_BEFORE = re.compile(r"(?:^|\n|\] )(?:PASSED|SKIPPED|XFAIL) (?:\[[\w.]+\] )?\S*\Z")
# Text just before a name which shows that it is being quoted, run or reported as failing.
_CITING_PREFIXES = ("`", "-k ", '-k "', "-k '", "FAILED ", "FAIL: ", "ERROR: ")
# A path unlike PyTorch's `test/.../test_*.py`, such as `tests/test_bert.py` or `train.py`.
_OTHER_PROJECT = re.compile(r"(?:^|/)(?:tests|testing|unittests?|site-packages)/|(?:^|/)(?!test_)[^/]*$")


def find_tests(title: str, body: str, checkout: Checkout | None = None) -> tuple[DecodedTest, ...]:
    """Decode up to five failing tests that an issue names, each once, starting with those in its title."""
    if "test" not in title and "test" not in body:
        return ()
    body = without_colour(body)
    found: list[TestReference] = []
    for reference in _failing_tests(title, body):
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
    if not found:
        return ()
    job = read_job(f"{title}\n{body}")
    found[0] = replace(found[0], file=job.file or found[0].file)
    return tuple(decode_reference(str(reference), reference, job, checkout) for reference in found)


def _same_test(one: TestReference, other: TestReference) -> bool:
    """Say whether two mentions are of one test, though the second may lack the class or be cut short."""
    classes = {one.test_class, other.test_class} - {None}
    if one.method == other.method:
        return len(classes) <= 1
    # Running text cuts a name short at its first unusual character, which a CI title does not.
    rest = other.method.removeprefix(one.method)
    return rest != other.method and not re.match(r"\w", rest)


def _failing_tests(title: str, body: str) -> Iterator[TestReference]:
    """Yield each mention of a failing CI test, except those in the body that the body itself defines."""
    if _CI_TITLE.match(title) and (disabled := parse(title)):
        yield disabled
    else:
        yield from (reference for reference in references(title) if _counts_in_title(reference, title, body))
    defined = None
    for reference in references(body):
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
