"""The issues that a text points to: in prose, in a maintainer's command, or as numbers that people type."""

import re

from triage.config.rules import COMMAND_WORD
from triage.issue import UNCLEAR_ORIGINAL
from triage.read.markdown import read_blocks, split_lines
from triage.support.errors import InputError
from triage.support.names import same_name
from triage.support.patterns import regex

_CODE = regex(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|`[^`\n]{1,200}`", re.M | re.S)
# A number in front of an address, as in "#3 0x7f12", is a frame of a stack trace.
_REFERENCE = regex(
    r"(?:https?://[^/\s]{1,100}/(?P<in_address>[\w.-]{1,100}/[\w.-]{1,100})/issues/"
    r"|(?<![\w/&#.-])(?P<named>[\w.-]{1,100}/[\w.-]{1,100})?#)(?P<number>[1-9]\d{0,8})\b(?! +0x)"
)

_COMMAND = regex(rf" {{0,3}}/({COMMAND_WORD})(?:[\s:,](.*))?")
# Code, a comment or a quotation that begins inside a paragraph, and may run over several of its lines.
_NOT_PROSE = regex(r"(`+)(?!`).*?(?<!`)\1(?!`)|<!--.*?-->|<(code|pre|blockquote)\b.*?(?:</\2>|\Z)", re.S | re.I)
_BEFORE_ORIGINAL = regex(r"[\s:]*(?:of[\s:]+)?[(\[<*]*", re.I)  # brackets and emphasis are not words
_QUESTION_MARK = regex(r"[?\uff1f\u061f](?!\w+=)")  # but not the one that begins an address's query

# An issue as people type it in an input or an argument.
_REPOSITORY = r"[\w.-]+/[\w.-]+"
_ISSUE = regex(
    rf"(?:(?:https?://)?[\w.:-]+/(?:repos/)?(?P<in_address>{_REPOSITORY})/(?:issues|pull)/|(?P<named>{_REPOSITORY})#|#?)"
    r"(?P<number>[1-9][0-9]{0,8})(?(in_address)(?:[/?#].*)?)"
)


def cited_issues(text: str, repository: str = "") -> list[int]:
    """List the issues that a text cites, each once. Without `repository`, an address in any repository counts."""
    references = _REFERENCE.finditer(_CODE.sub(" ", text) if "#" in text or "/issues/" in text else "")
    return list(dict.fromkeys(int(found["number"]) for found in references if _is_here(found, repository)))


def _is_here(found: re.Match[str], repository: str) -> bool:
    in_address = found["in_address"] if repository else None
    return (named := found["named"] or in_address) is None or same_name(named, repository)


def read_commands(comment: str, repository: str) -> dict[str, int | None]:
    """Map each command in a comment, such as "dup", to the issue that it names, to UNCLEAR_ORIGINAL or to None."""
    commands: dict[str, int | None] = {}
    lines = split_lines(comment)
    for block in read_blocks(comment) if "/" in comment else ():
        if block.kind == "paragraph" and not block.quoted:
            prose = _NOT_PROSE.sub("…", "\n".join(lines[block.start : block.end]))
            for found in filter(None, map(_COMMAND.fullmatch, prose.split("\n"))):
                word, original = found[1].casefold(), _original(found[2] or "", repository)
                if original is not None and not commands.get(word):
                    commands[word] = original
                commands.setdefault(word, None)
    return commands


def _original(words: str, repository: str) -> int | None:
    """An issue counts only if it follows the command at once or after "of", and no question mark follows it."""
    if not (found := _REFERENCE.search(words)):
        return None
    is_stated = _BEFORE_ORIGINAL.fullmatch(words[: found.start()]) and not _QUESTION_MARK.search(words, found.end())
    return int(found["number"]) if is_stated and _is_here(found, repository) else UNCLEAR_ORIGINAL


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
        if named and not same_name(named, repository):
            raise InputError(
                f"{named}#{issue['number']} is not an issue of {repository or 'this repository'}. "
                "A run works on one repository, so give only its issues."
            )
        numbers.append(int(issue["number"]))
    return list(dict.fromkeys(numbers))
