"""Where no rule is bent, our shortcuts find the same blocks as the Markdown library does by itself."""

import random
from itertools import pairwise

from markdown_it import MarkdownIt

from triage.read.markdown import read_blocks

LINES = (
    "Some words",
    "more words  ",
    "Überall\t",
    "",
    "",
    " ",
    "===",
    "---",
    "# Title",
    "- item",
    "1. first",
    "  inside",
)


def test_paragraphs_and_headings_are_those_of_the_library():
    chance, library = random.Random(1), MarkdownIt("commonmark")
    for _ in range(2000):
        body = chance.choice(["\n", "\r\n", "\r"]).join(chance.choices(LINES, k=chance.randint(1, 8)))
        theirs = [
            (opening.type.removesuffix("_open"), inline.content, *opening.map)
            for opening, inline in pairwise(library.parse(body))
            if inline.type == "inline"
        ]
        assert [block[:4] for block in read_blocks(body) if block.kind in ("paragraph", "heading")] == theirs, body


def test_a_table_may_begin_with_a_letter():
    assert [block.kind for block in read_blocks("Words\nname | size\n--- | ---\nfirst | 1\n")] == ["paragraph", "table"]
