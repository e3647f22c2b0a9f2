"""Reads where a test failed in CI, and writes the shell commands that rerun it."""

import re
import shlex
from typing import NamedTuple

from triage.support.patterns import regex
from triage.testnames.pasted import tidy_path
from triage.testnames.registry import registry

# A job's full name is like `trunk / linux-jammy-rocm-py3.10 / test (default, 2, 6, linux.rocm.gpu)`. _STEP matches from
# ` / test` on, and _BEFORE_STEP matches the workflow and the build before that.
_STEP = regex(r" / (?:test|build)[\w-]{0,30}(?![\w./])(?: \((?P<matrix>[\w .,-]{1,200})\))?", re.ASCII)
_BEFORE_STEP = regex(r"(?<![\w.-])(?:[\w.-]+ / )?(?=[\w.]*-)[\w.-]+\Z", re.ASCII)
# A build that is named without a step, such as `macos-py3-arm64`.
_BUILD_ALONE = regex(r"(?<![\w./-])(?:linux|win|macos)-[\w.-]{0,60}?py3[\w.-]{0,60}(?<!\.)", re.ASCII)
_SHARD_IN_MATRIX = regex(r", (\d{1,3}), (\d{1,3})\b")  # the `, 2, 6` in the job's name above
_SHARD_IN_PROSE = regex(r"\b[Ss]hard (\d{1,3}) ?(?:/|of) ?(\d{1,3})\b")
# The next two match lines in the body of a DISABLED issue: `Platforms: linux, rocm` and `Test file path: test_nn.py`.
_PLATFORMS_LINE = regex(r"(?:^|\n)[ *]{0,8}Platforms?\*{0,2}:[ *]{0,8}((?:\w{1,20}, ?){0,20}\w{1,20})", re.I)
_FILE_LINE = regex(r"Test file path: `?([\w./-]{1,200}\.py)", re.ASCII)
_SWITCH = regex(r"PYTORCH_(?:TEST_WITH_[A-Z_]{1,30}|TEST_CUDA_MEM_LEAK_CHECK)=1\b")
_PLATFORM_ALIASES = {"win": "windows", "macos": "mac", "osx": "mac"}
_PLATFORMS = {"linux", "windows", "mac", "rocm", "xpu", "asan", "s390x", "aarch64", "dynamo", "inductor", "slow"}
_SWITCHED_PLATFORMS = ("rocm", "asan", "dynamo", "inductor", "slow")  # each has a PYTORCH_TEST_WITH_ variable
_MOST_SWITCHES = 5  # environment variables that are copied into a rerun command
_LONGEST_BEFORE_STEP = 160  # characters that are searched for a job's workflow and build
_KEYWORD = regex(r"[\w:+.\[\]/-]+", re.ASCII)  # what pytest's -k accepts as one word
_BOOLEAN_WORDS = {"and", "or", "not"}  # -k reads these as logic, so it cannot search for them


class CiJob(NamedTuple):
    name: str | None = None
    shard: str | None = None
    platforms: tuple[str, ...] = ()
    switches: tuple[str, ...] = ()  # environment settings that a rerun needs, such as PYTORCH_TEST_WITH_ROCM=1
    file: str | None = None  # the test file that a DISABLED issue names


def read_job(text: str) -> CiJob:
    """Collect what an issue or a log says about the CI job. What it does not say is left empty."""
    name, shard = _job_name(text), None
    if numbers := _SHARD_IN_MATRIX.search(name or "") or _SHARD_IN_PROSE.search(text):
        shard = f"{numbers[1]} of {numbers[2]}"
    switches = tuple(dict.fromkeys(_SWITCH.findall(text)))[:_MOST_SWITCHES]
    line = _PLATFORMS_LINE.search(text)
    platforms = _platforms_in(line[1]) if line else []
    # A test that fails on just one such platform will fail again only with that platform's switch.
    if not switches and len(platforms) == 1 and platforms[0] in _SWITCHED_PLATFORMS:
        switches = (_switch_for(platforms[0]),)
    platforms += _platforms_in(name or "")
    platforms += [word for word in _SWITCHED_PLATFORMS if _switch_for(word) in switches]
    path = _FILE_LINE.search(text)
    file = "test/" + tidy_path(path[1]).removeprefix("test/") if path else None
    return CiJob(name, shard, tuple(dict.fromkeys(platforms)), switches, file)


def _job_name(text: str) -> str | None:
    for step in _STEP.finditer(text):
        if before := _BEFORE_STEP.search(text[max(0, step.start() - _LONGEST_BEFORE_STEP) : step.start()]):
            return before[0] + step[0]
    build = _BUILD_ALONE.search(text)
    return build[0] if build else None


def _switch_for(platform: str) -> str:
    return f"PYTORCH_TEST_WITH_{platform.upper()}=1"


def _platforms_in(text: str) -> list[str]:
    """List the platforms that a text names, ignoring versions: `linux-jammy-rocm6.4` gives linux and rocm."""
    words = (re.sub(r"^(rocm|xpu)\d+", r"\1", word) for word in re.findall("[a-z0-9]+", text.lower()))
    return [platform for word in words if (platform := _PLATFORM_ALIASES.get(word, word)) in _PLATFORMS]


class TestToRun(NamedTuple):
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
    # One dtype can begin another, as float8_e5m2 begins float8_e5m2fnuz.
    dtypes = set(registry().dtypes.values())
    for own in (dtype for dtype in dtypes if case.method.endswith(f"_{dtype}")):
        unwanted |= {case.method + other.removeprefix(own) for other in dtypes - {own} if other.startswith(own)}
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
