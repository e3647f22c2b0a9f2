"""Estimates tokens, and finds out how many a server's context holds."""

import re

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
