"""Splits a body into prose, code, program output and the environment dump, in time linear in its length."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from triage.colours import without_colour

_LINE_HEAD = 400  # a line's nature shows in its beginning; looking no further keeps the time linear
_HEADING = re.compile(r" {0,3}(?:#{1,6} +(\S.*)|\*\*([^*]{2,80})\*\*:?\s*$)")
_FENCE = re.compile(r"[\s>]*(`{3,}|~{3,})\s*([\w+#-]*)")
_ENVIRONMENT_HEADING = re.compile(
    r"\W*(versions?|environment( info\w*| details)?|system (info\w*|details|environment))\W*$", re.I
)
_DUMP_LINE = re.compile(r"\s*$|\s*[\[/]|[\s*-]*[\w /()\[\].,`-]{1,60}[:=]|\s*\w+$")
_ERROR = re.compile(
    r"\b(?:[A-Z]\w{0,60}(?:Error|Exception|Failed|Failure)|Exception|Unsupported\w{0,30}|GuardOn\w{1,40}): "
    r"|\b(?:fatal error|error|ERROR|Error)(?: ?\[?[A-Z]{1,3}\d+\]?)?: "
)
_FATAL = ("Segmentation fault", "core dumped", "ASSERT FAILED", "panicked at", "terminate called", "Fatal Python error")
_MENTIONS_ERROR = re.compile(r"\s*(?:print\(|raise |except |assert |log\w*\.)")
_FRAME = re.compile(r'File "([^"]{1,300})", line \d+')
_OUTPUT_LINE = re.compile(r"\s*(?:Traceback \(|File \"|frame #\d|#\d+ +0x|at [\w$.<>]+ ?\(|\[rank\d+\]|[WEI]\d{4} )")
_CODE_LINE = re.compile(
    r"\s*(?:>>> |\$ |In \[\d|import \w|from [\w.]+ import |def \w+\(|class \w+[(:]|#include|@[\w.]+(?:\(|$)|return\b"
    r"|(?:for|with|if|while) .*:\s*$|[\w.\[\], ]{1,60} [-+*]?= \S|[\w.]+\(.*\)\s*$)"
)
_OUTPUT_LANGUAGES = frozenset({"log", "logs", "output", "pytb", "traceback"})
# PyTorch's label bot appends this line after labelling, so it gives the labels away.
_SUBSCRIBERS = re.compile(r"\s*cc:?(?: +@[\w/-]+,?)+\s*$", re.I)
_LOST_BREAK = re.compile(
    r" (?=#{2,4} |```|Traceback \(most|File \"|cc @|(?:[a-z_.]{1,60}\.)?[A-Z]\w{0,60}(?:Error|Exception): )"
)
_KNOWN_HEADING = re.compile(
    r"^(#{2,4} (?:\S{1,2} )?(?:Describe the bug|The feature, motivation and pitch|The doc issue|Versions|Alternatives"
    r"|Additional context|Error logs|Minified repro|[A-Z][\w-]{1,30}(?: [a-z][\w-]{0,30}){0,3}(?= [A-Z`]))) ",
    re.M,
)
_FENCE_WITH_TEXT = re.compile(r"^(```(?:python3?|py|bash|shell|sh|cpp|console|text)?) ", re.M)


@dataclass(frozen=True)
class Parts:
    title: str
    form: str = ""  # the headings, one a line
    prose: str = ""
    code: str = ""
    output: str = ""  # logs and tracebacks
    environment: str = ""
    errors: tuple[str, ...] = ()  # the lines that report an error, in order
    frames: tuple[str, ...] = ()  # the files in tracebacks, the innermost last


@dataclass
class _Lines:
    form: list[str] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    output: list[str] = field(default_factory=list)
    environment: list[str] = field(default_factory=list)


def read_parts(title: str, body: str, environment_markers: Sequence[str] = ()) -> Parts:
    lines = _Lines()
    under_environment_heading = False
    body = without_subscribers(_restore_line_breaks(_without_comments(_as_shown(body))))
    for language, block in _blocks(body.splitlines()):
        if language is None and (heading := _HEADING.match(block[0][:_LINE_HEAD])):
            name = heading[1] or heading[2]
            lines.form.append(name)
            under_environment_heading = _ENVIRONMENT_HEADING.match(name[:60]) is not None
            block = [block[0][heading.end() :], *block[1:]]
            if len(name) > 60:  # a sentence that happens to be set as a heading
                lines.prose.append(name)
        if under_environment_heading:
            lines.environment += block
            continue
        block = _take_dump(block, environment_markers, lines.environment)
        if language is None:
            _sort_unfenced(block, lines)
        else:
            _sort_fenced(language, block, lines)
    said = (*lines.prose, *lines.output)
    output = "\n".join(lines.output)
    return Parts(
        title=" ".join(_as_shown(title).split()),
        form="\n".join(lines.form),
        prose="\n".join(lines.prose),
        code="\n".join(lines.code),
        output=output,
        environment="\n".join(lines.environment).strip(),
        errors=tuple(line[:_LINE_HEAD].strip() for line in said if _is_error(line)),
        frames=tuple(path.replace("\\", "/") for path in _FRAME.findall(output)),
    )


def without_subscribers(body: str) -> str:
    """The body without its `cc @...` lines."""
    if "@" not in body:
        return body
    return "".join(line for line in body.splitlines(keepends=True) if not _SUBSCRIBERS.match(line))


def _is_error(line: str) -> bool:
    head = line[:_LINE_HEAD]
    is_named = (": " in head and _ERROR.search(head) is not None) or any(map(head.__contains__, _FATAL))
    return is_named and _MENTIONS_ERROR.match(head) is None


def _as_shown(text: str) -> str:
    """Without a pasted log's colour codes, and with accents composed."""
    return unicodedata.normalize("NFC", without_colour(text))


def _without_comments(body: str) -> str:
    """Issue templates keep their instructions in HTML comments."""
    first, *rest = body.split("<!--")
    return first + "".join(piece.partition("-->")[2] if "-->" in piece else piece for piece in rest)


def _restore_line_breaks(body: str) -> str:
    """Some exports and mail gateways join a body into one line."""
    if len(body) < 200 or "\n" in body.strip():
        return body
    body = _FENCE_WITH_TEXT.sub("\\1\n", _LOST_BREAK.sub("\n", body))
    return _KNOWN_HEADING.sub("\\1\n", body)


def _blocks(lines: list[str]) -> Iterator[tuple[str | None, list[str]]]:
    """Each fenced block with its language, and (with None) each stretch between fences and headings."""
    block: list[str] = []
    fence, language = "", None
    for line in lines:
        mark = _FENCE.match(line[:_LINE_HEAD]) if "```" in line or "~~~" in line else None
        if fence and ((mark and mark[1].startswith(fence)) or line.rstrip().endswith(fence)):
            yield language, block if mark else [*block, line.rstrip().rstrip(fence[0])]
            block, fence, language = [], "", None
        elif not fence and mark and mark[1] not in line[mark.end() :]:
            if block:
                yield None, block
            block, fence, language = [line[mark.end() :]], mark[1][:3], mark[2].lower()
        elif (
            line.startswith("### ")
            if fence
            else line.lstrip(" ")[:1] in ("#", "*") and _HEADING.match(line[:_LINE_HEAD])
        ):
            if block:  # a form's heading also ends a fence that the reporter left open
                yield language, block
            block, fence, language = [line], "", None
        else:
            block.append(line)
    if block:
        yield language, block


def _take_dump(block: list[str], markers: Sequence[str], environment: list[str]) -> list[str]:
    """Move a dump that stands under no heading of its own out of the block."""
    kept: list[str] = []
    in_dump = False
    starts = tuple(markers)
    for line in block:
        in_dump = line.lstrip(" >-*").startswith(starts) or (in_dump and _DUMP_LINE.match(line[:80]) is not None)
        (environment if in_dump else kept).append(line)
    return kept


def _sort_fenced(language: str, block: list[str], lines: _Lines) -> None:
    """A block is code up to its first traceback or error line, if any code comes before that."""
    block = [line for line in block if line.strip()]
    turn = next((i for i, line in enumerate(block) if _OUTPUT_LINE.match(line[:80]) or _is_error(line)), len(block))
    has_code = any(_CODE_LINE.match(line[:120]) for line in block[:turn])
    is_code = language not in _OUTPUT_LANGUAGES and (has_code or (bool(language) and turn == len(block)))
    if is_code and turn < len(block) and "#" in block[turn].partition(":")[0]:
        lines.code += block  # the error is quoted in a comment, and the script goes on
        lines.output += (line for line in block[turn:] if _is_error(line))
        return
    lines.code += block[:turn] if is_code else []
    lines.output += block[turn:] if is_code else block


def _sort_unfenced(block: list[str], lines: _Lines) -> None:
    previous = lines.prose
    for line in block:
        if not line.strip() or line.strip() == "_No response_":
            continue
        if _OUTPUT_LINE.match(line[:80]) or (previous is lines.output and _is_error(line)):
            previous = lines.output
        elif line[0] in " \t" and previous is not lines.prose:
            pass
        else:
            previous = lines.code if _CODE_LINE.match(line[:120]) else lines.prose
        previous.append(line)
