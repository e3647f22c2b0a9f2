"""Writes the shell commands that rerun one test from the root of a checkout."""

import re
import shlex
from dataclasses import dataclass

from triage.testnames.registry import registry

_KEYWORD = re.compile(r"[\w:+.\[\]/-]+", re.ASCII)  # what pytest's -k accepts as one word
_BOOLEAN_WORDS = {"and", "or", "not"}  # -k reads these as logic, so it cannot search for them


@dataclass(frozen=True)
class TestToRun:
    """What must be known about a test to select it on a command line."""

    method: str
    test_class: str | None  # None when unknown, empty for a plain function
    file: str | None  # the file to run; for a copied or wrapped test, that is not the template's file
    device: str | None = None  # set only when `instantiate_device_type_tests` made the class
    neighbours: tuple[str, ...] | None = None  # other class and test names in the same run; None when unknown
    is_template: bool = False  # whether `method` is a template's own name, which stands for all its cases


def rerun_commands(case: TestToRun, switches: tuple[str, ...]) -> tuple[str, ...]:
    """Return the commands that rerun a test, best first, each with the environment variables in `switches` set.

    pytest's `file::Class::method` selects exactly one test, so it comes first. `-k` matches substrings in any letter
    case, so it is offered only when it can be made exact or there is nothing better.
    """
    commands = []
    if has_node_id := bool(case.file and case.test_class is not None and not case.is_template):
        commands.append(["pytest", "::".join(filter(None, (case.file, case.test_class, case.method)))])
    expression, exact = _keyword_expression(case)
    if exact or not has_node_id:
        commands.append(["pytest", case.file or "test", "-k", expression])
        if not case.file or case.file.startswith("test/"):
            include = ["-i", case.file.removeprefix("test/").removesuffix(".py")] if case.file else []
            commands.append(["python", "test/run_test.py", *include, "-k", expression])
    environment = [*switches, *([f"PYTORCH_TESTING_DEVICE_ONLY_FOR={case.device}"] if case.device else [])]
    return tuple(shlex.join([*environment, *command]) for command in commands)


def _keyword_expression(case: TestToRun) -> tuple[str, bool]:
    """Build the argument of `-k`, and say whether it is sure to select this test alone.

    Longer names are ruled out, as in `TestNNCPU and test_add_cpu and not test_add_cpu_`.
    """
    words = [word for word in _KEYWORD.findall(case.method) if word not in _BOOLEAN_WORDS]
    wanted = [case.test_class, *words] if case.test_class else words
    if case.is_template or words != [case.method]:
        return " and ".join(wanted), False
    # `not name_` would also rule out every test of a file called name_more.py.
    if case.method.lower() in (case.file or "").lower():
        return " and ".join(wanted), False
    unwanted = {f"{case.method}_"} if case.device or case.neighbours is None else set()
    unwanted |= {  # one dtype can begin another, as float8_e5m2 begins float8_e5m2fnuz
        case.method + longer.removeprefix(dtype)
        for dtype in registry().dtypes.values()
        if case.method.endswith(f"_{dtype}")
        for longer in registry().dtypes.values()
        if longer.startswith(dtype) and longer != dtype
    }
    exact = bool(case.device) or case.neighbours is not None
    for neighbour in case.neighbours or ():
        for name in wanted:
            if neighbour != name and name.lower() in neighbour.lower():
                term = neighbour[: len(name) + 1] if neighbour.startswith(name) else neighbour
                usable = _KEYWORD.fullmatch(term) and not any(term.lower() in other.lower() for other in wanted)
                unwanted |= {term} if usable else set()
                exact = exact and bool(usable)
    if case.neighbours is None and "_t_" in case.method.lower():  # -k cannot tell the operator `t` from `T`
        exact = False
    return " and ".join([*wanted, *(f"not {term}" for term in sorted(unwanted))]), exact
