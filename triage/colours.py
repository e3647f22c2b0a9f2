"""Removes the terminal's colour codes from a pasted log."""

import re

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,20}m")


def without_colour(text: str) -> str:
    return _COLOUR_CODE.sub("", text) if "\x1b" in text else text
