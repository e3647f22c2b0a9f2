"""Reads the fields of an issue form, which GitHub writes into the body as `### Name`, a blank line and the answer."""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from triage.config.forms import FieldDefinition
from triage.config.rules import fold
from triage.read.markdown import Block, read_blocks, split_lines, without_comments
from triage.support.patterns import regex

NO_RESPONSE = "_No response_"
_NOTHING_PICKED = "None"  # what GitHub writes for a dropdown
_BOLD_LINE = regex(r"\*\*([^*\n]{2,80})\*\*:?[ \t]*(?:\n|$)")
_FORM_LEVEL = 3  # GitHub writes a form's field names as headings of this level
_BOLD_LEVEL = 7  # a bold line ranks below every real heading


class FormField(NamedTuple):
    text: str  # without HTML comments and the fence that `render:` adds
    ticked: tuple[str, ...] = ()
    unticked: tuple[str, ...] = ()
    has_only_boxes: bool = False

    def is_unanswered(self, definitions: Sequence[FieldDefinition] = ()) -> bool:
        """Whether the reporter gave nothing, judged by how the forms declare a field of this name.

        In a text field, the word "None" and a list of unticked boxes are answers. In a field that no form declares
        they are too, except for a single unticked box.
        """
        if not self.text or _key(self.text) in (_key(without_comments(each.prefilled)) for each in definitions):
            return True
        compulsory = {_key(box) for each in definitions for box in each.compulsory}
        if not compulsory.isdisjoint(map(_key, self.unticked)):
            return True
        nothing_is_ticked = self.has_only_boxes and not self.ticked
        if not definitions:
            return nothing_is_ticked and len(self.unticked) == 1
        if not all(each.choices for each in definitions):
            return False
        is_a_choice = any(_key(choice) == _key(self.text) for each in definitions for choice in each.choices)
        return nothing_is_ticked or (self.text == _NOTHING_PICKED and not is_a_choice)

    @property
    def choices(self) -> tuple[str, ...]:
        """The ticked boxes, or a one-line answer split at its commas. Use `has` for a choice that holds a comma."""
        if self.ticked or self.unticked:
            return self.ticked
        return () if "\n" in self.text else tuple(filter(None, map(str.strip, self.text.split(", "))))

    def has(self, choice: str, options: Iterable[str] = ()) -> bool:
        """Whether the answer, one of its choices or a ticked box equals the text, ignoring case.

        `options` are the field's other known choices. They keep "Linux" from being found in "Linux, ARM".
        """
        wanted = _key(choice)
        if wanted == _key(self.text) or wanted in map(_key, self.ticked):
            return True
        if self.ticked or self.unticked or "\n" in self.text:
            return False
        listed = f", {_key(self.text)}, "
        for option in map(_key, options):
            if option != wanted and f", {wanted}, " in f", {option}, ":
                listed = listed.replace(f", {option}, ", ", \n, ")
        return f", {wanted}, " in listed


class _Heading(NamedTuple):
    name: str  # folded
    level: int
    block: int  # its place among the body's blocks
    start: int  # its first line
    end: int  # the line after it
    as_github_writes: bool  # at the form's level, between blank lines


def read_form(body: str, names: Container[str] = ()) -> dict[str, FormField]:
    """The body's fields, by folded name. The folded `names` tell a field from a heading typed inside an answer."""
    blocks, lines = read_blocks(body), split_lines(body)
    starts: list[_Heading] = []
    for heading in _without_repeats(_headings(blocks, lines)):
        if heading.name in names or not starts or _ends_the_answer(heading, starts[-1], names):
            starts.append(heading)
    ends = [*((heading.block, heading.start) for heading in starts[1:]), (len(blocks), len(lines))]
    return {
        heading.name: _field(blocks[heading.block + 1 : end_block], lines[heading.end : end_line])
        for heading, (end_block, end_line) in zip(starts, ends, strict=False)
    }


def _headings(blocks: Sequence[Block], lines: list[str]) -> Iterator[_Heading]:
    for index, block in enumerate(blocks):
        if block.quoted or block.listed:
            continue
        if block.kind == "heading":
            level = {"=": 1, "-": 2}.get(block.info, len(block.info))
            around = lines[max(block.start - 1, 0) : block.start] + lines[block.end : block.end + 1]
            is_form_like = level == _FORM_LEVEL and not "".join(around).strip()
            yield _Heading(fold(block.text), level, index, block.start, block.end, is_form_like)
        elif block.kind == "paragraph" and (bold := _BOLD_LINE.match(block.text)):
            yield _Heading(fold(bold[1]), _BOLD_LEVEL, index, block.start, block.start + 1, False)


def _without_repeats(headings: Iterable[_Heading]) -> list[_Heading]:
    """Of several headings with one name, keep the first that looks as GitHub writes them, or else the very first."""
    kept: dict[str, _Heading] = {}
    for heading in sorted(headings, key=lambda heading: not heading.as_github_writes):
        kept.setdefault(heading.name, heading)
    return sorted(kept.values(), key=lambda heading: heading.block)


def _ends_the_answer(heading: _Heading, current: _Heading, names: Container[str]) -> bool:
    """Whether a heading that is not among the known names starts a field, or is part of the current one's answer."""
    if not current.as_github_writes:  # a Markdown template, whose sections end at a heading of their own rank
        return heading.as_github_writes or heading.level <= current.level
    # GitHub never leaves an answer blank, so a heading straight after a field's name is the start of its answer.
    opens_the_answer = heading.block == current.block + 1 and current.name in names
    return heading.as_github_writes and not opens_the_answer


def _field(blocks: Sequence[Block], lines: list[str]) -> FormField:
    text = without_comments("\n".join(lines)).strip()
    if len(blocks) == 1 and blocks[0].kind == "fence" and text.startswith(("```", "~~~")):
        text = blocks[0].text.strip()
    boxes = [block for block in blocks if block.ticked is not None and not block.quoted]
    return FormField(
        text="" if text == NO_RESPONSE else text,
        ticked=tuple(box.text for box in boxes if box.ticked),
        unticked=tuple(box.text for box in boxes if not box.ticked),
        has_only_boxes=bool(boxes) and len(boxes) == len(blocks) and text.startswith(("-", "*")),
    )


def _key(text: str) -> str:
    return " ".join(text.casefold().split())
