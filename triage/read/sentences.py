"""Splits text into sentences."""

import re
from functools import lru_cache

# A mark inside a name, as in `torch.add` or `v2.1`, ends no sentence.
_SENTENCE = re.compile(r"(?:[^.?!\n]+|[.?!](?=[\w(]))++[.?!]*")
_ABBREVIATION = re.compile(r"\b(vs|e\.g|i\.e|etc|approx)\.", re.I)


@lru_cache(maxsize=8)  # the prose of one issue is asked for several times
def _split(text: str) -> tuple[str, ...]:
    whole = _ABBREVIATION.sub(lambda found: found[1].replace(".", ""), text)
    return tuple(sentence.strip() for sentence in _SENTENCE.findall(whole) if any(map(str.isalnum, sentence)))


def sentences(text: str) -> list[str]:
    """Return the sentences of a text. A line break ends one, and abbreviations such as "e.g." lose their dots."""
    return list(_split(text))
