"""What two titles share, and what tells them apart."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import zip_longest

from triage.model.words import EVERYDAY_WORDS, forms

_TOKEN = re.compile(r"`?\w{1,200}(?:(?:\.|::|/)\w{1,200}){0,8}")
# Code in backticks, a path, a symbol such as `a.b`, `a_b` or `aB`, or a type such as `float16`.
_NAME = re.compile(r"^`|[_./:]|[a-z][A-Z]|[A-Za-z]\d")
_CALLED = re.compile(r"\b(\w+)\(")
_TEST = re.compile(r"test_?\w{4}")
_FILE_ENDING = re.compile(r"\.(?:c|cc|cpp|go|h|java|js|md|py|rs|ts)$")
_VERSION = re.compile(r"`?v?[\d.]+")
_PLATFORMS = frozenset("android arm cpu cuda freebsd gpu ios linux macos mps rocm tpu wasm windows xpu".split())  # noqa: SIM905
_SAME_PATTERN = 0.5  # the share of the longer title's words that two titles of one pattern have in common


@dataclass(frozen=True)
class Title:
    in_order: tuple[str, ...]  # its tokens, without everyday words
    names: frozenset[str]  # the tokens that name a function, a test, a type or a platform
    stems: frozenset[int]  # of the words, and of the pieces of identifiers

    @cached_property
    def tokens(self) -> frozenset[str]:
        return frozenset(self.in_order)

    def overlap(self, other: "Title") -> float:
        """Measure the stems that two titles share, from 0 for none to 1 for all."""
        return 2 * len(self.stems & other.stems) / (len(self.stems) + len(other.stems) or 1)

    def names_something_else(self, other: "Title") -> bool:
        """Whether each names a thing that the other does not. `linalg.svd` and `svd` are one thing."""
        return bool(self.names - other.tokens) and bool(other.names - self.tokens)

    def is_variant_of(self, other: "Title") -> bool:
        """Whether both follow one pattern and fill it in differently, as the issues of a series do."""
        shared = len(self.stems & other.stems) / (max(len(self.stems), len(other.stems)) or 1)
        return shared >= _SAME_PATTERN and bool(self.tokens - other.tokens) and bool(other.tokens - self.tokens)

    def is_sibling_of(self, other: "Title") -> bool:
        """Whether it says the same of another function, test, type or platform."""
        tests, their_tests = (set(filter(_TEST.match, title.names)) for title in (self, other))
        if tests - their_tests and their_tests - tests:
            return True
        swaps = [pair for pair in zip_longest(self.in_order, other.in_order) if pair[0] != pair[1]]
        one_name_swapped = len(swaps) == 1 and not (self.names | other.names).isdisjoint(swaps[0])
        return self.is_variant_of(other) and (one_name_swapped or self.names_something_else(other))


@lru_cache(maxsize=4096)
def read_title(title: str, code: str = "") -> Title:
    """Split a title into tokens, names and stems. A plain word is a name too if the issue's code calls it."""
    written = [token for token in _TOKEN.findall(title) if token.lower() not in EVERYDAY_WORDS]
    plain_names = _PLATFORMS.union(_CALLED.findall(code.lower()))
    names = (token for token in written if _NAME.search(token) or token.lower() in plain_names)
    return Title(
        in_order=tuple(map(_last_part, written)),
        names=frozenset(_last_part(name) for name in names if not _VERSION.fullmatch(name)),
        stems=frozenset(stem for token in written for word in re.findall(r"\w+", token) for stem in forms(word)),
    )


def _last_part(token: str) -> str:
    return re.split(r"[.:/`]", _FILE_ENDING.sub("", token))[-1].lower()
