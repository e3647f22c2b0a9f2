"""Issue numbers as people type them."""

import re

from triage.errors import InputError

_NUMBER = re.compile(r"#?([1-9][0-9]{0,8})")


def parse_issue_numbers(text: str) -> list[int]:
    """`12`, `#12, #15`, one a line, or a JSON array."""
    numbers = []
    for word in re.findall(r"""[^\s,;\[\]"']+""", text):
        if not (number := _NUMBER.fullmatch(word)):
            raise InputError(f"{word[:40]!r} is not an issue number. Give numbers such as 12, 15.")
        numbers.append(int(number[1]))
    return list(dict.fromkeys(numbers))
