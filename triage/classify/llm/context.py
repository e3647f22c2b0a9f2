"""Estimates tokens, finds out how many a server's context holds, and cuts a post down to fit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, groupby

from triage.read.parts import Parts

# Close to what byte-pair tokenizers make of prose, code and logs, without shipping one.
_TOKEN = re.compile(r"[A-Za-z]{1,8}|[-=_*#.~^]{2,8}|\n {0,16}| {2,16}|[\x00-\x1f!-\x7f]|[^\x00-\x7f]")
# Tokenizers split a text into such words before they encode it, so even the thriftiest needs about a token for each.
_WORD = re.compile(r"(?:[^\w\n]|_)?[^\W\d_]+|\d{1,3}|(?:[^\w\s]|_)+\n*|\n+")
_NAMED_SIZE = re.compile(r"context.(?:length|size|window)(?: is| of)?[ (:]+([0-9]{3,7})\b", re.I)
_LEAST_SHARE_READ = 0.9  # a server that counts fewer tokens than this share of the words has cut the prompt
_LEAST_MEANINGFUL_COUNT = 1024  # no context is smaller, so a lower count is a placeholder or leaves out cached tokens
_USUAL_SIZES = tuple(2**power for power in range(11, 18))
_TOKENS_OFF_A_SIZE = (-1, 0, 2)  # how far from a context's size, or from half of it, the count of a cut prompt lies


def estimate_tokens(text: str) -> int:
    """About how many tokens the text takes. Scripts other than Latin cost up to a token a byte."""
    return len(_TOKEN.findall(text)) + (len(text.encode(errors="replace")) - len(text)) // 2


def context_shown_by_cut(sent: str, tokens_read: int, assumed: int | None) -> int | None:
    """The size of the context if the server read only a part of the prompt, else None.

    Ollama cuts a prompt without an error, and only its count of tokens shows it: the count is far too low, or it is
    the size of a context. Some versions keep a whole context of tokens and others half of one. The larger reading is
    tried first, and a second cut corrects it.
    """
    sizes = (*_USUAL_SIZES, assumed, assumed // 2) if assumed else _USUAL_SIZES
    size = next((size for size in sizes if tokens_read - size in _TOKENS_OFF_A_SIZE), None)
    is_far_too_low = _LEAST_MEANINGFUL_COUNT <= tokens_read < _LEAST_SHARE_READ * len(_WORD.findall(sent))
    if size is None and not is_far_too_low:
        return None
    kept = size or tokens_read
    may_be_half = 2 * kept < min(estimate_tokens(sent), assumed or _USUAL_SIZES[-1])
    return 2 * kept if may_be_half else kept


def context_named_in(complaint: str) -> int | None:
    """The size of the context, if a server's error message states it."""
    named = _NAMED_SIZE.search(complaint)
    return int(named[1]) if named else None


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
