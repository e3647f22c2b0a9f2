"""Sorts what a reporter asserts (A9) into prose, code, program output and the environment dump."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from triage.read.markdown import LINK, without_addresses
from triage.read.passages import Passage, asks, asserted_in, read_passages
from triage.read.sentences import (
    LINE_HEAD,
    continues_dump,
    is_code,
    is_error,
    is_output,
    is_sentence,
    tells_of_the_problem,
    without_colour,
)
from triage.support.patterns import regex

_LONGEST_FIELD_NAME = 60  # a longer heading is a sentence that the reporter set in large type
_LONGEST_QUESTION = 150  # characters of a heading that a reader is shown
_LONGEST_REMARK = 800  # a longer line under an Environment heading is a whole dump that lost its line breaks
_ENVIRONMENT_HEADING = regex(
    r"\W*(versions?|environment( info\w*| details)?|system (info\w*|details|environment))\W*$", re.I
)
_FORM_INSTRUCTION = regex(r"\W*(?:Please|You can|\(or fill)\b")
_SCRIPT_LINE = regex(r"(?:from [\w.]+ )?import \w|\w+ = [\w.]+\(")
_FRAME = regex(r'File "([^"]{1,300})", line \d+')
# A commented-out statement, which was not run. It is kept if it has a remark of its own, such as "# fails".
_COMMENTED_OUT = regex(
    r"\s{0,40}(?:#|//) {0,20}"
    r"(?:[\w.]{1,60} = [\w.]{1,80}\(|(?:from [\w.]{1,80} )?import \w|@\w|(?:\w{1,40}\.){1,5}[a-z]\w{0,60}\()"
    r"(?!.*(?:#|//|->|=>))"
)
_NO_BREAK_SPACE = regex(r"\xa0(?<=\S\xa0)")  # after a word; as an indent, a space would turn prose into code
_OUTPUT_LANGUAGES = frozenset({"log", "logs", "output", "pytb", "traceback"})
# A bot appends this line after labelling, to tell each label's subscribers, so it gives the labels away.
_SUBSCRIBERS = regex(r"\s*cc:?(?: +@[\w/-]+,?)+\s*$", re.I)

# Some exports join a body into one line. These find where its breaks were: before a block, and after its opening.
_SHORTEST_JOINED_BODY = 200  # a shorter line may well have been typed as one line
_LOST_BREAK = regex(
    r" (?=#{2,4} |```|~~~ |Traceback \(most|File \"|cc @|[-*] \[[ xX]\] |_No response_"
    r"|(?:[a-z_.]{1,60}\.)?[A-Z]\w{0,60}(?:Error|Exception): )"
)
_JOINED_HEADING = regex(
    r"^(#{2,4} (?:\S{1,2} )?(?:Describe the bug|The feature, motivation and pitch|The doc issue|Versions|Alternatives"
    r"|Additional context|Error logs|Minified repro|[A-Z][\w ,'-]{1,80}\?"
    r"|[A-Z][\w-]{1,30}(?: [a-z][\w-]{0,30}){0,3}(?= [A-Z`]))) ",
    re.M,
)
_JOINED_FENCE = regex(r"^((?:`{3,}|~~~)(?:python3?|py|bash|shell|sh|cpp|console|text)?) ", re.M)
_JOINED_TASK = regex(r"^([-*] \[[ xX]\] .{1,120}?(?:[.?!](?= [A-Z])|(?<=.{120})(?= ))) ", re.M)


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


def read_parts(title: str, body: str, environment_markers: Sequence[str] = (), *, for_reader: bool = False) -> Parts:
    """Sort an issue's text into its parts. An environment dump begins with one of `environment_markers`.

    `for_reader` is for a language model's prompt. It keeps the headings, and placeholders for links and images, which
    help a reader but would mislead a cue.
    """
    body = without_subscribers(_with_line_breaks_restored(_as_shown(body)))
    sorter = _Sorter(tuple(environment_markers), for_reader)
    for passage in read_passages(body, placeholders=for_reader):
        sorter.add(passage)
    sorter.end_section()
    output = "\n".join(sorter.output)
    return Parts(
        title=" ".join(_as_shown(title).split()),
        form="\n".join(sorter.form),
        prose="\n".join(sorter.prose),
        code="\n".join(line for line in sorter.code if not _COMMENTED_OUT.match(line)),
        output=output,
        environment="\n".join(sorter.environment).strip(),
        errors=tuple(line[:LINE_HEAD].strip() for line in (*sorter.prose, *sorter.output) if is_error(line)),
        frames=tuple(path.replace("\\", "/") for path in _FRAME.findall(output)),
    )


def without_subscribers(body: str) -> str:
    """The body without its `cc @...` lines."""
    if "@" not in body:
        return body
    return "".join(line for line in body.splitlines(keepends=True) if not _SUBSCRIBERS.match(line))


def _as_shown(text: str) -> str:
    """Even out what looks alike on the page: colour codes, two spellings of an accent, and no-break spaces."""
    return unicodedata.normalize("NFC", _NO_BREAK_SPACE.sub(" ", without_colour(text)))


def _with_line_breaks_restored(body: str) -> str:
    """Break a long one-line body before its headings, fences, tracebacks and task boxes."""
    if len(body) < _SHORTEST_JOINED_BODY or "\n" in body.strip():
        return body
    body = _JOINED_FENCE.sub("\\1\n", _LOST_BREAK.sub("\n", body.strip()))
    return _JOINED_TASK.sub("\\1\n\n", _JOINED_HEADING.sub("\\1\n", body))


class _Sorter:
    """Collects the lines of each part, from passages given in the body's order."""

    def __init__(self, dump_markers: tuple[str, ...], for_reader: bool) -> None:
        self.form: list[str] = []
        self.prose: list[str] = []
        self.code: list[str] = []
        self.output: list[str] = []
        self.environment: list[str] = []
        self._dump_markers, self._for_reader = dump_markers, for_reader
        self._shown_heading: str | None = None  # the heading of the present section, if a reader is shown it
        self._previous = self.prose  # the part that took the last line
        self._in_dump = False
        self._under_environment_heading = False

    def add(self, passage: Passage) -> None:
        if passage.kind == "heading":
            self._add_heading(passage.text)
        elif passage.kind == "line":
            if not self._take_environment(passage.text):
                self._add_line(passage.text)
        else:
            self._add_block(passage)

    def end_section(self) -> None:
        """Take the section's heading out of each part that got no line from under it."""
        for part in (self.prose, self.code, self.output):
            if part and part[-1] == self._shown_heading:
                part.pop()

    def _add_heading(self, name: str) -> None:
        self.end_section()
        self._previous, self._in_dump = self.prose, False
        self._under_environment_heading = _ENVIRONMENT_HEADING.match(name[:_LONGEST_FIELD_NAME]) is not None
        if name:
            self.form.append(name[:LINE_HEAD])
        if is_error(name) or (len(name) > _LONGEST_FIELD_NAME and not asks(name)):  # a statement in large type
            self._add_prose(name)
        elif name and self._for_reader:  # each part repeats it, so that expected and actual output stay apart
            self._shown_heading = f"## {without_addresses(name, LINK)[:_LONGEST_QUESTION]}"
            for part in (self.prose, self.code, self.output):
                part.append(self._shown_heading)

    def _take_environment(self, line: str) -> bool:
        """Put the line into the environment if it belongs there, and return True unless another part needs it too."""
        if line.lstrip(" >-*").startswith(self._dump_markers):
            self._in_dump = True
        elif not (self._in_dump and continues_dump(line)):
            self._in_dump = False
            if not self._under_environment_heading:
                return False
            if is_error(line) or is_output(line) or (line[:1].isspace() and self._previous is self.output):
                return False
            if tells_of_the_problem(line) and len(line) < _LONGEST_REMARK and not _FORM_INSTRUCTION.match(line):
                self.environment.append(line)  # the report goes on, though it may still name a version
                return False
        self.environment.append(line)
        return True

    def _add_line(self, line: str) -> None:
        if is_output(line) or (self._previous is self.output and is_error(line)):
            self._previous = self.output
        elif not line[:1].isspace() or self._previous is self.prose:
            self._previous = self.code if is_code(line) else self.prose
        if self._previous is self.prose:
            self._add_prose(line)
        else:
            self._previous.append(line)

    def _add_prose(self, line: str) -> None:
        line = asserted_in(without_addresses(line, LINK if self._for_reader else ""))
        if line.strip():
            self.prose.append(line)

    def _add_block(self, block: Passage) -> None:
        lines = [line for line in block.text.split("\n") if line.strip()]
        if self._under_environment_heading and any(map(_SCRIPT_LINE.match, lines)):
            self._under_environment_heading = False  # the report goes on without a heading of its own
        lines = [line for line in lines if not self._take_environment(line)]
        if block.kind == "fenced":
            self._add_code_and_output(lines, block.language)
            self._previous, self._in_dump = self.prose, False
        elif self._previous is not self.prose and not any(map(is_error, lines)):
            self._previous += lines  # unfenced code or output goes on after a blank line
        elif all(is_sentence(line) and not is_code(line) and not is_output(line) for line in lines):
            for line in lines:
                self._add_prose(line.strip())
        else:
            self._add_code_and_output(lines, "")

    def _add_code_and_output(self, lines: list[str], language: str) -> None:
        """A block is code up to its first traceback or error line, if any code comes before that."""
        turn = next((i for i, line in enumerate(lines) if is_output(line) or is_error(line)), len(lines))
        looks_like_code = any(map(is_code, lines[:turn])) or (bool(language) and turn == len(lines))
        if language in _OUTPUT_LANGUAGES or not looks_like_code:
            self.output += lines
        elif turn < len(lines) and "#" in lines[turn].partition(":")[0]:
            self.code += lines  # the error is quoted in a comment, and the script goes on
            self.output += filter(is_error, lines[turn:])
        else:
            self.code += lines[:turn]
            self.output += lines[turn:]
