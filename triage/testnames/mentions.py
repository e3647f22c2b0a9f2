"""The failing CI tests that an issue names, told apart from a reporter's own functions, variables and test suites."""

import re
from collections.abc import Iterator
from dataclasses import replace

from triage.colours import without_colour
from triage.testnames.checkout import Checkout
from triage.testnames.decoded import DecodedTest
from triage.testnames.decoding import decode_reference
from triage.testnames.job import read_job
from triage.testnames.pasted import Reference, parse, references
from triage.testnames.suffixes import has_device, split_device

MOST_TESTS = 5
_CI_TITLE = re.compile(r"\s*(?:DISABLED|UNSTABLE) test\w+(?! ?/)")
_FAILURE = re.compile(r"\b(?:fail|flak|broken|tim(?:es?|ing) ?out|segfault|hangs|crash)", re.I)
_EVERYDAY_NAME = re.compile(
    r"test_(?:step|epoch(?:_end)?|(?:data_?)?loader|data|(?:data)?set|loss|acc|accuracy|model|size|batch|input"
    r"|tensor|fn|func|function|script|case|mode|loop|time|x|y)s?(?:_(?:cpu|cuda|mps|xpu))?"
)
_DEFINITION = re.compile(r"(?:def|class) (\w+)")
_AS_CODE = re.compile(r"\(| ?=|\.\w|\[")
_DID_NOT_FAIL_AFTER = re.compile(r"(?: <- \S{1,200})?(?: \.\.\.)? {1,8}(?:PASSED|SKIPPED|XFAIL|ok\b|skipped)")
_DID_NOT_FAIL_BEFORE = re.compile(r"(?:^|\n|\] )(?:PASSED|SKIPPED|XFAIL) (?:\[[\w.]+\] )?\S*\Z")
_CITED = ("`", "-k ", '-k "', "-k '", "FAILED ", "FAIL: ", "ERROR: ")
_OTHER_PROJECT = re.compile(r"(?:^|/)(?:tests|testing|unittests?|site-packages)/|(?:^|/)(?!test_)[^/]*$")


def find_tests(title: str, body: str, checkout: Checkout | None = None) -> tuple[DecodedTest, ...]:
    """Title first, without repeats."""
    if "test" not in title and "test" not in body:
        return ()
    body = without_colour(body)
    found: list[Reference] = []
    for reference in _named(title, body):
        same = next((index for index, other in enumerate(found) if _same_test(reference, other)), None)
        if same is not None:  # a later mention may add the class or the file
            first = found[same]
            found[same] = replace(
                first, test_class=first.test_class or reference.test_class, file=first.file or reference.file
            )
        elif len(found) == MOST_TESTS:
            break
        else:
            found.append(reference)
    if not found:
        return ()
    job = read_job(f"{title}\n{body}")
    found[0] = replace(found[0], file=job.file or found[0].file)
    return tuple(decode_reference(str(reference), reference, job, checkout) for reference in found)


def _same_test(one: Reference, other: Reference) -> bool:
    classes = {one.test_class, other.test_class} - {None}
    if one.method == other.method:
        return len(classes) <= 1
    # Running text cuts a name short at its first unusual character, which a CI title does not.
    rest = other.method.removeprefix(one.method)
    return rest != other.method and not re.match(r"\w", rest)


def _named(title: str, body: str) -> Iterator[Reference]:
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


def _counts_in_title(reference: Reference, title: str, body: str) -> bool:
    if reference.test_class:
        return "Test" in reference.test_class or reference.file is not None
    if _EVERYDAY_NAME.fullmatch(reference.method) or title[: reference.start].endswith("."):
        return False
    if has_device(reference.method) or _FAILURE.search(title):
        is_own_or_a_file = f"def {reference.method}(" in body or f"{reference.method}.py" in body
        return reference.method.startswith("test_") and not is_own_or_a_file
    return False


def _counts_in_body(reference: Reference, body: str) -> bool:
    before = body[max(0, reference.start - 200) : reference.start]
    if reference.test_class or reference.file:
        generated = has_device(reference.method)
        ours = not _OTHER_PROJECT.search(reference.file) if reference.file else "Test" in str(reference.test_class)
        named = (ours or generated) and not body.startswith("(", reference.end)
        named = named and bool(reference.test_class or generated or before.endswith(_CITED))
    elif _AS_CODE.match(body, reference.end) or before.endswith((", in ", ".")) or not has_device(reference.method):
        return False
    else:
        suffix = split_device(reference.method)
        named = bool(suffix and suffix.dtypes) or before.endswith(_CITED)
        named = named and not _EVERYDAY_NAME.fullmatch(reference.method)
    return named and not (_DID_NOT_FAIL_AFTER.match(body, reference.end) or _DID_NOT_FAIL_BEFORE.search(before))
