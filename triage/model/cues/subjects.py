"""Finds the full name of what a title is about, in the issue's code."""

import re
from collections.abc import Sequence

_CALL = re.compile(r"(?<![\w.])((?:\w{1,40}\.){1,4})(\w{3,60})\(")
_UNQUALIFIED_WORD = re.compile(r"(?<![\w.])\w+")
_CODE_LIMIT = 4000  # characters that are searched


def full_names(title: str, code: str, packages: Sequence[str]) -> list[str]:
    """`layers.Dense` for the title "Dense fails", when the code calls `package.layers.Dense(...)`."""
    subjects = set(_UNQUALIFIED_WORD.findall(title))
    found = []
    for path, name in _CALL.findall(code[:_CODE_LIMIT]):
        first, _, inner = path.partition(".")
        if name in subjects and first in packages and inner:
            found.append(inner + name)
        elif name in subjects and first not in packages and name[0].isupper():  # a class, not a variable's method
            found.append(path + name)
    return list(dict.fromkeys(found))
