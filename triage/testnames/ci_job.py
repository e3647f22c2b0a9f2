"""Reads where a test failed: the CI job, its shard and platforms, and the environment variables that it set."""

import re
from dataclasses import dataclass

from triage.testnames.pasted import tidy_path

# A job's full name is like `trunk / linux-jammy-rocm-py3.10 / test (default, 2, 6, linux.rocm.gpu)`. _STEP matches from
# ` / test` on, and _BEFORE_STEP matches the workflow and the build before that.
_STEP = re.compile(r" / (?:test|build)[\w-]{0,30}(?![\w./])(?: \((?P<matrix>[\w .,-]{1,200})\))?", re.ASCII)
_BEFORE_STEP = re.compile(r"(?<![\w.-])(?:[\w.-]+ / )?(?=[\w.]*-)[\w.-]+\Z", re.ASCII)
# A build that is named without a step, such as `macos-py3-arm64`.
_BUILD_ALONE = re.compile(r"(?<![\w./-])(?:linux|win|macos)-[\w.-]{0,60}?py3[\w.-]{0,60}(?<!\.)", re.ASCII)
_SHARD_IN_MATRIX = re.compile(r", (\d{1,3}), (\d{1,3})\b")  # the `, 2, 6` in the job's name above
_SHARD_IN_PROSE = re.compile(r"\b[Ss]hard (\d{1,3}) ?(?:/|of) ?(\d{1,3})\b")
# The next two match lines in the body of a DISABLED issue: `Platforms: linux, rocm` and `Test file path: test_nn.py`.
_PLATFORMS_LINE = re.compile(r"(?:^|\n)[ *]{0,8}Platforms?\*{0,2}:[ *]{0,8}((?:\w{1,20}, ?){0,20}\w{1,20})", re.I)
_FILE_LINE = re.compile(r"Test file path: `?([\w./-]{1,200}\.py)", re.ASCII)
_SWITCH = re.compile(r"PYTORCH_(?:TEST_WITH_[A-Z_]{1,30}|TEST_CUDA_MEM_LEAK_CHECK)=1\b")
_PLATFORM_ALIASES = {"win": "windows", "macos": "mac", "osx": "mac"}
_PLATFORMS = {"linux", "windows", "mac", "rocm", "xpu", "asan", "s390x", "aarch64", "dynamo", "inductor", "slow"}
_SWITCHED_PLATFORMS = ("rocm", "asan", "dynamo", "inductor", "slow")  # each has a PYTORCH_TEST_WITH_ variable
_MOST_SWITCHES = 5  # environment variables that are copied into a rerun command
_LONGEST_BEFORE_STEP = 160  # characters that are searched for a job's workflow and build


@dataclass(frozen=True)
class CiJob:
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
