"""Spam, and prose in a language that the classifier cannot read. Both are doubt (A8)."""

import re

from triage.assessment import Finding
from triage.classify.lexicon import is_english
from triage.read.parts import Parts

_CONFIDENCE = 0.8
_MOST_READ = 2000  # characters of prose
_MOST_SPELT_OUT = 300  # characters of the text, and of each line, whose words are looked up
_OPENING_LINES = 8  # these are also judged one by one
_LEAST_FOREIGN_WORDS = 4
_SHARED_LENGTH = 3  # letters; words this short are shared by many languages and abbreviations
_OTHER_LETTERS = 2  # how many words one with accents or in another script counts for
_FOREIGN_SHARE = 0.65  # of the words, from which a text is not English
_LEAST_SIGNS_OF_SPAM = 2

_NOT_PROSE = re.compile(r"`[^`\n]*`|(?<!\S)[!-~]*[_/\\=(\d][!-~]*|(?<!\S)[!-~]+\.[a-z][!-~]*")
_ONLY_IN_ENGLISH = re.compile(r"\b(?:the|and|with|should|this|that|not|from)\b")
# Scripts that put no space between words count two characters as one word.
_WORD = re.compile(
    r"[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]{1,2}|[^\W\d_\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]{2,}"
)
# Spam sends the reader somewhere else, and shows at least two of the signs below.
_WAY_OUT = re.compile(r"https?://(?![\w.]*github)|www\.|\w@\w+\.\w|\+\d[\d -]{8}|whatsapp|telegram", re.I)
_SIGNS_OF_SPAM = (
    # It flatters, or speaks to the owner of the project.
    re.compile(
        r"\byour (?:\S+ )?(?:project|repo|readme|doc|(?:web)?site|business|brand|wallet|listing)|congratulations"
    ),
    # It speaks for a seller.
    re.compile(r"\bwe (?:offer|provide|help|noticed|are an?)\b|\bour (?:\S+ ){0,2}(?:service|platform|site|agency)"),
    re.compile(r"\b(?:(?:listed|featured|selected|ranked) (?:in|on|for)|our (?:\S+ )?(?:director|newsletter|list))"),
    # It calls for action.
    re.compile(
        r"\b(?:claim|buy|sign up|subscribe|visit|contact us|(?:order|call|join|apply|register) (?:now|today))\b"
    ),
    # It names a reward or a ware.
    re.compile(r"\b(?:discount|cheap|for free|free trial|bonus|exclusive|earn|prize|pay\b)|[$€]\d|\d% off"),
    re.compile(r"\b(?:casino|seo|airdrop|followers|backlinks?|badge|sponsor\w*|promot\w+|traffic)\b"),
)


def judge_foreign(parts: Parts, body: str) -> Finding:
    """`body` is the text as written, since the parts hold no addresses."""
    text = f"{parts.title}\n{parts.prose[:_MOST_READ]}"
    # The reporter's own words often stand between lines of an English form.
    for piece in (text, *text.splitlines()[:_OPENING_LINES]):
        if unknown := _foreign_words(piece[:_MOST_SPELT_OUT]):
            return Finding(confidence=_CONFIDENCE, evidence=f"it is not in English: {' '.join(unknown[:6])}")
    if parts.code or parts.output:
        return Finding()
    signs = [found[0] for sign in _SIGNS_OF_SPAM if (found := sign.search(text.lower()))]
    if len(signs) >= _LEAST_SIGNS_OF_SPAM and _WAY_OUT.search(body):
        return Finding(confidence=_CONFIDENCE, evidence=f"it reads as an advertisement: {'; '.join(signs)}")
    return Finding()


def _foreign_words(text: str) -> list[str]:
    """The words that English issues do not use, if they are too many. Names in mixed case say nothing."""
    words = [word.lower() for word in _WORD.findall(_NOT_PROSE.sub(" ", text)) if word[1:] == word[1:].lower()]
    words = [word for word in words if len(word) > _SHARED_LENGTH or not word.isascii()]
    unknown = [word for word in words if not is_english(word)]
    # Jargon and typing slips are unknown too, so a word in plain Latin letters counts for less.
    count = sum(1 if word.isascii() else _OTHER_LETTERS for word in set(unknown))
    is_jargon = text.isascii() and _ONLY_IN_ENGLISH.search(text) is not None
    is_foreign = count >= _LEAST_FOREIGN_WORDS and len(unknown) >= _FOREIGN_SHARE * len(words)
    return unknown if is_foreign and not is_jargon else []
