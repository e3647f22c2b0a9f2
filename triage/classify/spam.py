"""Advertisements, which are doubt (A8)."""

import re

from triage.assessment import Finding
from triage.read.parts import Parts

_CONFIDENCE = 0.8
_MOST_READ = 2000  # characters of prose
_LEAST_SIGNS_OF_SPAM = 2
# Spam sends the reader somewhere else, and shows at least two of the signs below.
_WAY_OUT = re.compile(r"https?://(?![\w.]*github)|www\.|@(?<=\w@)\w+\.\w|\+\d[\d -]{8}|whatsapp|telegram")
_SIGNS_OF_SPAM = (
    # It flatters, or speaks to the owner of the project.
    re.compile(
        r"\byour (?:\S+ )?(?:project|repo|readme|doc|(?:web)?site|business|brand|wallet|listing)|congratulations"
    ),
    # It speaks for a seller.
    re.compile(r"\bwe (?:offer|provide|help|noticed|are an?)\b|\bour (?:\S+ ){0,2}(?:service|platform|site|agency)"),
    re.compile(r"\b(?:(?:listed|featured|selected|ranked) (?:in|on|for)|our (?:\S+ )?(?:director|newsletter|list))"),
    re.compile(r"\bour (?:\S+ )?(?:sales|experts|specialists|consultants)\b"),
    # It calls for action.
    re.compile(
        r"\b(?:claim|buy|sign up|subscribe|visit|contact us|(?:order|call|join|apply|register) (?:now|today))\b"
    ),
    re.compile(r"\b(?:hire|free (?:quote|estimate|consultation)|(?:affordable|unbeatable|competitive) (?:rate|price))"),
    # It names a reward or a ware.
    re.compile(r"\b(?:discount|cheap|for free|free trial|bonus|exclusive|earn|prize|pay\b)|[$€]\d|\d% off"),
    re.compile(r"\b(?:casino|seo|airdrop|followers|backlinks?|badge|sponsor\w*|promot\w+|traffic)\b"),
)


def judge_spam(parts: Parts, body: str) -> Finding:
    """`body` is the text as written, since the parts hold no addresses."""
    if parts.code or parts.output or not _WAY_OUT.search(body.lower()):
        return Finding()
    text = f"{parts.title}\n{parts.prose[:_MOST_READ]}".lower()
    signs = [found[0] for sign in _SIGNS_OF_SPAM if (found := sign.search(text))]
    if len(signs) >= _LEAST_SIGNS_OF_SPAM:
        return Finding(confidence=_CONFIDENCE, evidence="; ".join(signs))
    return Finding()
