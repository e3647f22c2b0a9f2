"""Tells a comment that only cheers or nudges, such as "+1" or "Any news?", from one that may report something."""

import re

_FEW = 7  # words
_NOT_ITS_WORDS = re.compile(r"^ {0,3}>.*|(?<!\w)@[\w/-]+|(?<!\w):[\w+-]+:", re.M)  # quotations, mentions and emoji
_EVIDENCE = re.compile(r"`|~~~|^(?: {4}|\t)\S|https?://|\d\.\d", re.M)  # code, a link or attachment, or a version
# Chinese and Japanese have no spaces, and about two characters to a word.
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|(?:[^\W\u3040-\u9fff]|['\u2019])+")


def is_a_few_words(comment: str) -> bool:
    own = _NOT_ITS_WORDS.sub("", comment)
    return not _EVIDENCE.search(own) and len(_WORD.findall(own)) <= _FEW
