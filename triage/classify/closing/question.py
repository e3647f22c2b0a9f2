"""The proof that 1a needs: the issue asks for advice, and tells of no outcome except that all works.

Every clause must be understood as a question for advice, a goal, background, a courtesy or "all works". One clause
that is not understood keeps the issue open, so a fault need not be told in words that we know.
"""

import re
from collections.abc import Iterator

from triage.assessment import Finding
from triage.classify.closing.roles import Role, asks_for_advice, roles
from triage.classify.english import sentences
from triage.read.parts import Parts

PROVEN = 0.95  # the confidence of a proof
_LONGEST_PROSE = 1200  # characters; a longer text is worth a person's look, and is not read
# Without one of these, "Add docs and examples" would pass for a request for an example.
_SIGN_OF_ASKING = re.compile(r"\?|\b(?:how|what'?s?|which|whether|way|advice|tips|vs)\b", re.I)
_CODE_COMMENT = re.compile(r"(?:^|\s)(?:#|//)")


def prove_only_asks(parts: Parts) -> Finding:
    """The proof, or no confidence and the first thing that stands in its way."""
    if parts.output or parts.errors:
        return Finding(evidence="it shows a program's output")
    if not 0 < len(parts.prose) <= _LONGEST_PROSE:
        return Finding(evidence="it is long" if parts.prose else "it says nothing below its title")
    first: dict[Role, str] = {}
    for sentence, is_title in _sentences(parts) if _SIGN_OF_ASKING.search(f"{parts.title} {parts.prose}") else ():
        for role in roles(sentence, is_title=is_title):
            if role is None:
                return Finding(evidence=f"it also says: {sentence[:100]}")
            first.setdefault(role, sentence)
    if Role.ADVICE not in first:
        return Finding(evidence="it does not ask for advice")
    if parts.code and (Role.WORKS not in first or _CODE_COMMENT.search(parts.code)):
        return Finding(evidence="it shows code that may not work")
    return Finding(confidence=PROVEN, evidence=first[Role.ADVICE][:100])


def request_for_advice(parts: Parts) -> str | None:
    """The first sentence of a short issue that asks for advice, whatever else the issue says."""
    read = _sentences(parts) if len(parts.prose) <= _LONGEST_PROSE else ()
    asking = ((sentence, is_title) for sentence, is_title in read if is_title or _SIGN_OF_ASKING.search(sentence))
    return next((sentence for sentence, is_title in asking if asks_for_advice(sentence, is_title=is_title)), None)


def _sentences(parts: Parts) -> Iterator[tuple[str, bool]]:
    """Each sentence, and whether it is of the title."""
    yield from ((sentence, True) for sentence in sentences(parts.title[:_LONGEST_PROSE]))
    yield from ((sentence, False) for sentence in sentences(parts.prose))
