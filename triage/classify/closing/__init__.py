"""The proofs that closing needs: that an issue only asks for advice (1a), or reports only rounding (1.6c)."""

import re

from triage.assessment import Finding
from triage.classify.closing import question, rounding
from triage.classify.closing.question import roles
from triage.classify.results.differences import Differences
from triage.read.facts import Facts
from triage.read.parts import Parts

# What is left out of an issue's prose may tell of a fault: a picture, an attachment, a quotation or "Works on GPU: no".
_LEFT_OUT = re.compile(r"!\[|<img|<video|/user-attachments/|/files/\d|^ {0,3}>|[:?][ *]{0,4}no\b\W{0,4}$", re.I)
_WORDS_OF_FORMS = re.compile(
    r"\b(?:describe|bug|issue|problem|fix|error|logs|feature|motivation|pitch|alternatives|additional|context|versions)\b",
    re.I,
)


def only_asks(facts: Facts) -> Finding:
    return _unless_unread(question.prove_only_asks(facts.parts), facts)


def within_rounding(facts: Facts, found: Differences, parts: Parts) -> Finding:
    return _unless_unread(rounding.prove_rounding(found, parts), facts)


def _unless_unread(proof: Finding, facts: Facts) -> Finding:
    """A proof rests on the title, prose, code and output, so it falls when the issue says something elsewhere."""
    if not proof.confidence:
        return proof
    texts = [facts.issue.body, *(comment.body for comment in facts.issue.comments if not comment.by_bot)]
    lines = (line for text in texts for line in text.splitlines())
    if any(_LEFT_OUT.search(line) and line.strip() not in facts.parts.environment for line in lines):
        return Finding(evidence="it holds a picture, a quotation or an answer that was not read")
    for heading in facts.parts.form.splitlines():
        if not all(roles(_WORDS_OF_FORMS.sub("", heading), is_title=True)):
            return Finding(evidence=f"it also says: {heading}")
    return proof
