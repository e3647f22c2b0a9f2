"""Issue numbers as people type them."""

import re

from triage.errors import InputError

_REPOSITORY = r"[\w.-]+/[\w.-]+"
_ISSUE = re.compile(
    rf"(?:(?:https?://)?[\w.:-]+/(?:repos/)?(?P<in_address>{_REPOSITORY})/(?:issues|pull)/|(?P<named>{_REPOSITORY})#|#?)"
    r"(?P<number>[1-9][0-9]{0,8})(?(in_address)(?:[/?#].*)?)"
)


def repository_named_in(word: str) -> str | None:
    """Return OWNER/REPO if the word is an issue's address or has the form `owner/repo#12`."""
    issue = _ISSUE.fullmatch(word)
    return (issue["in_address"] or issue["named"]) if issue else None


def parse_issue_numbers(text: str, repository: str = "") -> list[int]:
    """Read issue numbers typed as `12`, as `#12, #15`, one on each line, or as a JSON array.

    An issue's address and `owner/repo#12` are accepted if they belong to the given repository.
    """
    numbers = []
    for word in re.findall(r"""[^\s,;\[\]<>"']+""", text):
        if not (issue := _ISSUE.fullmatch(word)):
            raise InputError(f"{word[:80]!r} is not an issue. Give numbers such as 12, 15, or an issue's address.")
        named = repository_named_in(word)
        if named and named.casefold() != repository.casefold():
            raise InputError(
                f"{named}#{issue['number']} is not an issue of {repository or 'this repository'}. "
                "A run works on one repository, so give only its issues."
            )
        numbers.append(int(issue["number"]))
    return list(dict.fromkeys(numbers))
