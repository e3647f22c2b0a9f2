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
    references = _REFERENCE.finditer(_CODE.sub(" ", text) if "#" in text or "/issues/" in text else "")
    return list(dict.fromkeys(int(found["number"]) for found in references if _is_here(found, repository)))


def first_reference(text: str, repository: str) -> tuple[str, int | None, str] | None:
    """The text before the first reference, its number unless it is another repository's, and the text after it."""
    if not (found := _REFERENCE.search(text)):
        return None
    return text[: found.start()], int(found["number"]) if _is_here(found, repository) else None, text[found.end() :]


def _is_here(found: re.Match[str], repository: str) -> bool:
    in_address = found["in_address"] if repository else None
    return (found["named"] or in_address or repository).casefold() == repository.casefold()
