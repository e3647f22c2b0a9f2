"""Where a test failed: the CI job, its shard, its platform, and the switches that the run had set."""

import re
from dataclasses import dataclass

from triage.testnames.pasted import tidy_path

# As in `trunk / linux-jammy-rocm-py3.10 / test (default, 2, 6, linux.rocm.gpu)`.
_STEP = re.compile(r" / (?:test|build)[\w-]{0,30}(?![\w./])(?: \((?P<matrix>[\w .,-]{1,200})\))?", re.ASCII)
_BEFORE_STEP = re.compile(r"(?<![\w.-])(?:[\w.-]+ / )?(?=[\w.]*-)[\w.-]+\Z", re.ASCII)
_BUILD_ALONE = re.compile(r"(?<![\w./-])(?:linux|win|macos)-[\w.-]{0,60}?py3[\w.-]{0,60}(?<!\.)", re.ASCII)
_SHARD_IN_MATRIX = re.compile(r", (\d{1,3}), (\d{1,3})\b")
_SHARD_IN_PROSE = re.compile(r"\b[Ss]hard (\d{1,3}) ?(?:/|of) ?(\d{1,3})\b")
_PLATFORMS_LINE = re.compile(r"(?:^|\n)[ *]{0,8}Platforms?\*{0,2}:[ *]{0,8}((?:\w{1,20}, ?){0,20}\w{1,20})", re.I)
_FILE_LINE = re.compile(r"Test file path: `?([\w./-]{1,200}\.py)", re.ASCII)
_SWITCH = re.compile(r"PYTORCH_(?:TEST_WITH_[A-Z_]{1,30}|TEST_CUDA_MEM_LEAK_CHECK)=1\b")
_SPELLINGS = {"win": "windows", "macos": "mac", "osx": "mac"}
_PLATFORMS = {"linux", "windows", "mac", "rocm", "xpu", "asan", "s390x", "aarch64", "dynamo", "inductor", "slow"}
_SWITCHED_PLATFORMS = ("rocm", "asan", "dynamo", "inductor", "slow")


@dataclass(frozen=True)
class CiJob:
    name: str | None = None
    shard: str | None = None
    platforms: tuple[str, ...] = ()
    switches: tuple[str, ...] = ()
    file: str | None = None


def read_job(text: str) -> CiJob:
    name, shard = _name(text), None
    if numbers := _SHARD_IN_MATRIX.search(name or "") or _SHARD_IN_PROSE.search(text):
        shard = f"{numbers[1]} of {numbers[2]}"
    switches = tuple(dict.fromkeys(_SWITCH.findall(text)))[:5]
    line = _PLATFORMS_LINE.search(text)
    platforms = _platforms(line[1]) if line else []
    if not switches and len(platforms) == 1 and platforms[0] in _SWITCHED_PLATFORMS:  # it fails nowhere else
        switches = (_switch(platforms[0]),)
    platforms += _platforms(name or "")
    platforms += [word for word in _SWITCHED_PLATFORMS if _switch(word) in switches]
    path = _FILE_LINE.search(text)
    file = "test/" + tidy_path(path[1]).removeprefix("test/") if path else None
    return CiJob(name, shard, tuple(dict.fromkeys(platforms)), switches, file)


def _name(text: str) -> str | None:
    for step in _STEP.finditer(text):
        if before := _BEFORE_STEP.search(text[max(0, step.start() - 160) : step.start()]):
            return before[0] + step[0]
    build = _BUILD_ALONE.search(text)
    return build[0] if build else None


def _switch(platform: str) -> str:
    return f"PYTORCH_TEST_WITH_{platform.upper()}=1"


def _platforms(text: str) -> list[str]:
    words = (re.sub(r"^(rocm|xpu)\d+", r"\1", word) for word in re.findall("[a-z0-9]+", text.lower()))
    return [platform for word in words if (platform := _SPELLINGS.get(word, word)) in _PLATFORMS]
