"""Cuts a long post down to a budget of tokens, in its own order, keeping its first and last errors."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, groupby

from triage.config.playbook import Project
from triage.read.parts import Parts, read_parts, without_subscribers

# Close to what byte-pair tokenizers make of prose, code and logs, without shipping one.
_TOKEN = re.compile(r"[A-Za-z]{1,8}|[-=_*#.~^]{2,8}|\n {0,16}| {2,16}|[\x00-\x1f!-\x7f]|[^\x00-\x7f]")
_PIECE = re.compile(r"[^\n]{0,240}(?:\n|\Z)|[^\n]{120,240} |[^\n]{240}")
_SHARES = {"prose": 4, "code": 3, "output": 2, "environment": 1}
_MOST_FOR_ENVIRONMENT = 200
_GAP = "[...]\n"
_GAP_TOKENS = 4


@dataclass(frozen=True)
class _Piece:
    """A line, or a stretch of a very long one."""

    index: int
    text: str
    part: str
    tokens: int


def estimate_tokens(text: str) -> int:
    # Other scripts cost up to a token a byte.
    return len(_TOKEN.findall(text)) + (len(text.encode(errors="replace")) - len(text)) // 2


def trim(text: str, budget: int, project: Project) -> str:
    """An environment dump is always cut short; the rest only when it is over budget."""
    text = without_subscribers(text.replace("\r\n", "\n")).strip()
    parts = read_parts("", text, project.environment_markers)
    pieces = _pieces(text, parts)
    kept: set[int] = set()
    for piece in chain(_errors(text, pieces, parts.errors), _by_worth(pieces, project.packages)):
        gaps = 1 - (piece.index - 1 in kept) - (piece.index + 1 in kept)
        cost = piece.tokens + gaps * _GAP_TOKENS
        if piece.index not in kept and cost <= budget:
            kept.add(piece.index)
            budget -= cost
    runs = groupby(pieces, lambda piece: piece.index in kept)
    return "".join("".join(piece.text for piece in run) if keep else _GAP for keep, run in runs).strip()


def _pieces(text: str, parts: Parts) -> list[_Piece]:
    texts = {"environment": parts.environment, "output": parts.output, "code": parts.code, "prose": parts.prose}
    part_of = {line.strip(): part for part, lines in texts.items() for line in lines.splitlines() if line.strip()}
    pieces: list[_Piece] = []
    part = "prose"
    for line in text.splitlines(keepends=True):
        stretches = [stretch for stretch in _PIECE.findall(line) if stretch]
        known = part_of.get(line.strip())
        for stretch in stretches:
            if known is None and len(stretches) > 1:  # a body that has lost its line breaks mixes parts in a line
                middle = stretch[len(stretch) // 2 :][:30]
                part = next((name for name, lines in texts.items() if middle in lines), part)
            part = known or part  # a fence or a blank line goes with what it follows
            pieces.append(_Piece(len(pieces), stretch, part, estimate_tokens(stretch)))
    return pieces


def _errors(text: str, pieces: list[_Piece], errors: Sequence[str]) -> Iterator[_Piece]:
    """The first and last errors, then their neighbours in a chain, and the lines that lead up to the last."""
    if not errors:
        return
    ends = list(accumulate(len(piece.text) for piece in pieces))
    distinct = list(dict.fromkeys(errors))
    last = text.rfind(errors[-1][:60])
    places = [(last, errors[-1]), *((text.find(error[:60]), error) for error in distinct[:2] + distinct[-2:])]
    for start, error in places:
        if start >= 0:
            yield from pieces[bisect_right(ends, start) : bisect_right(ends, start + len(error) - 1) + 1]
    innermost = bisect_right(ends, last)
    yield from reversed(pieces[max(0, innermost - 3) : innermost])


def _by_worth(pieces: list[_Piece], packages: Sequence[str]) -> list[_Piece]:
    """The parts take turns by their shares, so that what one leaves unused goes to the others."""
    turns: list[tuple[float, int]] = []
    for part, share in _SHARES.items():
        own = [piece for piece in pieces if piece.part == part]
        ordered = _telling_lines(own, packages) if part == "environment" else _from_both_ends(own)
        spent = accumulate(piece.tokens for piece in ordered)
        turns += ((tokens / share, piece.index) for tokens, piece in zip(spent, ordered, strict=True))
    return [pieces[index] for _, index in sorted(turns)]


def _from_both_ends(pieces: list[_Piece]) -> list[_Piece]:
    order = sorted(range(len(pieces)), key=lambda place: min(place, 1.5 * (len(pieces) - 1 - place)))
    return [pieces[place] for place in order]


def _telling_lines(dump: list[_Piece], packages: Sequence[str]) -> list[_Piece]:
    """A dump opens with the version and the platform; further down, only the project's own packages matter."""
    ordered = dump[:10] + [piece for piece in dump[10:] if any(name in piece.text.lower() for name in packages)]
    spent = accumulate(piece.tokens for piece in ordered)
    if sum(piece.tokens for piece in dump) <= _MOST_FOR_ENVIRONMENT:
        return dump
    return [piece for piece, tokens in zip(ordered, spent, strict=True) if tokens <= _MOST_FOR_ENVIRONMENT]
