"""Cuts what a post asserts down to a budget of tokens, keeping its first and last errors."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, groupby

from triage.classify.llm.context import estimate_tokens
from triage.read.parts import Parts

_STRETCH = re.compile(r"[^\n]{0,240}\n|[^\n]{120,240} |[^\n]{240}")  # a line, or a stretch of a very long one
_SHARES = {"prose": 4, "code": 3, "output": 2, "environment": 1}  # how the parts divide a budget that is too small
_MOST_ENVIRONMENT_TOKENS = 200
_OPENING_LINES = 10  # of an environment dump, where the version and the platform stand
_LINES_BEFORE_LAST_ERROR = 3
_GAP = "[...]\n"
_GAP_TOKENS = 4


@dataclass(frozen=True)
class _Stretch:
    index: int
    text: str
    part: str
    tokens: int


def trim(parts: Parts, budget: int, packages: Sequence[str]) -> dict[str, str]:
    """The text of each part that has any. An environment dump is always cut short, the rest only when over budget."""
    texts = [(part, text) for part in _SHARES for text in _STRETCH.findall(f"{getattr(parts, part)}\n") if text.strip()]
    stretches = [_Stretch(index, text, part, estimate_tokens(text)) for index, (part, text) in enumerate(texts)]
    kept: set[int] = set()
    for stretch in chain(_around_errors(stretches, parts.errors), _in_turns(stretches, packages)):
        new_gaps = 1 - (stretch.index - 1 in kept) - (stretch.index + 1 in kept)
        cost = stretch.tokens + new_gaps * _GAP_TOKENS
        if stretch.index not in kept and cost <= budget:
            kept.add(stretch.index)
            budget -= cost
    trimmed: dict[str, str] = {}
    for (part, is_kept), run in groupby(stretches, lambda stretch: (stretch.part, stretch.index in kept)):
        trimmed[part] = trimmed.get(part, "") + ("".join(stretch.text for stretch in run) if is_kept else _GAP)
    return {part: text.strip("\n") for part, text in trimmed.items()}


def _around_errors(stretches: list[_Stretch], errors: Sequence[str]) -> Iterator[_Stretch]:
    """The last error, the first two, the last but one, and then the lines that lead up to the last."""
    if not errors:
        return
    distinct = list(dict.fromkeys(errors))
    last = [stretch for stretch in stretches if errors[-1][:60] in stretch.text][-1:]
    yield from last
    for error in distinct[:2] + distinct[-2:]:
        yield from [stretch for stretch in stretches if error[:60] in stretch.text][:1]
    for stretch in last:
        yield from reversed(stretches[max(0, stretch.index - _LINES_BEFORE_LAST_ERROR) : stretch.index])


def _in_turns(stretches: list[_Stretch], packages: Sequence[str]) -> list[_Stretch]:
    """The parts take turns by their shares, so that what one leaves unused goes to the others."""
    turns: list[tuple[float, int]] = []
    for part, share in _SHARES.items():
        own = [stretch for stretch in stretches if stretch.part == part]
        ordered = _useful_environment(own, packages) if part == "environment" else _from_both_ends(own)
        spent = accumulate(stretch.tokens for stretch in ordered)
        turns += ((tokens / share, stretch.index) for tokens, stretch in zip(spent, ordered, strict=True))
    return [stretches[index] for _, index in sorted(turns)]


def _from_both_ends(stretches: list[_Stretch]) -> list[_Stretch]:
    """Three lines from the beginning for every two from the end."""
    order = sorted(range(len(stretches)), key=lambda place: min(place, 1.5 * (len(stretches) - 1 - place)))
    return [stretches[place] for place in order]


def _useful_environment(dump: list[_Stretch], packages: Sequence[str]) -> list[_Stretch]:
    """A dump opens with the version and the platform; further down, only the project's own packages matter."""
    if sum(stretch.tokens for stretch in dump) <= _MOST_ENVIRONMENT_TOKENS:
        return dump
    own = (stretch for stretch in dump[_OPENING_LINES:] if any(name in stretch.text.lower() for name in packages))
    ordered = [*dump[:_OPENING_LINES], *own]
    spent = accumulate(stretch.tokens for stretch in ordered)
    return [stretch for stretch, tokens in zip(ordered, spent, strict=True) if tokens <= _MOST_ENVIRONMENT_TOKENS]
