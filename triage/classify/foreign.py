"""Spam, and prose in a language that the classifier cannot read. Both are doubt (A8)."""

import re

from triage.assessment import Finding
from triage.classify.general_model import general_model
from triage.read.parts import Parts

_CONFIDENCE = 0.8
_MOST_READ = 2000  # characters of prose
_OPENING_LINES = 8  # these are also judged one by one
_LEAST_FOREIGN_WORDS = 4
_OTHER_LETTERS = 2  # how many words one with accents or in another script counts for
_FOREIGN_SHARE = 0.55  # of the words, from which a text is not English
_LEAST_SIGNS_OF_SPAM = 3

_NOT_PROSE = re.compile(r"https?://\S+|`[^`\n]*`|(?<!\S)[!-~]*[_/\\=(\d][!-~]*|(?<!\S)[!-~]+\.[a-z][!-~]*")
# Scripts that put no space between words count two characters as one word.
_WORD = re.compile(
    r"[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]{1,2}|[^\W\d_\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]{2,}"
)
_SIGNS_OF_SPAM = (
    re.compile(
        r"https?://(?![\w.]*(?:github|arxiv|wikipedia|stackoverflow))|www\.|\w@\w+\.\w|\+\d[\d -]{8}|whatsapp|telegram"
    ),
    re.compile(r"\byour (?:\S+ )?(?:project|repo|readme|site|website|business|brand|account|money|listing)"),
    re.compile(
        r"\bwe (?:offer|provide|help|noticed|featured|are a)|\bour (?:\S+ ){0,2}(?:service|platform|director|list|site|agency|newsletter)"
    ),
    re.compile(
        r"\b(?:claim|buy|order|sign up|subscribe|visit|click|contact us|call now|join|earn|sponsor|promot|backlink|badge)"
    ),
    re.compile(
        r"\b(?:congratulations|discount|cheap|offer\b|for free|free trial|bonus|guarantee|exclusive|casino|seo\b|airdrop|followers)|[$€]\d"
    ),
)


def judge_foreign(parts: Parts) -> Finding:
    text = f"{parts.title}\n{parts.prose[:_MOST_READ]}"
    # The reporter's own words often stand between lines of an English form.
    for piece in (text, *text.splitlines()[:_OPENING_LINES]):
        if unknown := _foreign_words(piece):
            return Finding(confidence=_CONFIDENCE, evidence=f"it is not in English: {' '.join(unknown[:6])}")
    signs = [found[0] for sign in _SIGNS_OF_SPAM if (found := sign.search(text.lower()))]
    if len(signs) >= _LEAST_SIGNS_OF_SPAM and not (parts.code or parts.errors):
        return Finding(confidence=_CONFIDENCE, evidence=f"it reads as an advertisement: {'; '.join(signs)}")
    return Finding()


def _foreign_words(text: str) -> list[str]:
    """The words that English issues do not use, if they are too many. Names in mixed case say nothing."""
    words = [word.lower() for word in _WORD.findall(_NOT_PROSE.sub(" ", text)) if word[1:] == word[1:].lower()]
    unknown = [word for word in words if not general_model().is_english(word)]
    # Jargon and typing slips are unknown too, so a word in plain Latin letters counts for less.
    count = sum(1 if word.isascii() else _OTHER_LETTERS for word in set(unknown))
    return unknown if count >= _LEAST_FOREIGN_WORDS and len(unknown) >= _FOREIGN_SHARE * len(words) else []
