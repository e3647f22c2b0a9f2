"""The issues of its own repository that a text points to."""

import re

_CODE = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|`[^`\n]{1,200}`", re.M | re.S)
# A number in front of an address, as in "#3 0x7f12", is a frame of a stack trace.
_REFERENCE = re.compile(
    r"(?:https?://[^/\s]{1,100}/(?P<in_address>[\w.-]{1,100}/[\w.-]{1,100})/issues/"
    r"|(?<![\w/&#.-])(?P<named>[\w.-]{1,100}/[\w.-]{1,100})?#)(?P<number>[1-9]\d{0,8})\b(?! +0x)"
)


def cited_issues(text: str, repository: str = "") -> list[int]:
    """The numbers, each once and in order. With no `repository`, an issue's address counts whichever it names."""
    numbers = (
        int(found["number"])
        for found in _REFERENCE.finditer(_CODE.sub(" ", text) if "#" in text or "/issues/" in text else "")
        if (found["named"] or "").casefold() in ("", repository.casefold())
        if not repository or (found["in_address"] or repository).casefold() == repository.casefold()
    )
    return list(dict.fromkeys(numbers))
