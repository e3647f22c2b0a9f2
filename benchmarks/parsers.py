"""The Markdown, form, link and version readers on bodies built to be slow. Times are CPU time."""

import gc
import time
from collections.abc import Iterator

from benchmarks.figure import Figure
from triage.config import load_config
from triage.config.playbook import Playbook
from triage.read.form import read_form
from triage.read.links import redact
from triage.read.parts import read_parts
from triage.read.versions import Release, stated_failure_on

LONGEST_BODY = 65_536
SHORTEST_TIMED = 0.02  # seconds; the ratio of shorter times is noise
FILE = "https://a.example/a.zip"
REPEATED = (
    *("[", "]", "(", "<", "`", " ", "\n", "a", "a.", "@", "#", "*", "\\", "2.13", "2.13 ", "1.", "<!--", "<a ", "www."),
    *(
        "https://",
        "https://a(",
        "http://a@",
        "we.tl/",
        "we.tl/a ",
        f"{FILE} ",
        f"{FILE},",
        f"[a]({FILE}",
        f"[a]({FILE}) ",
    ),
    *(f"[a]: {FILE}\n", "[a] ", f'<a href="{FILE}">', "```\n", "```a\nb(\n", "### a\n", "a\n", "a = b\n", "KeyError: "),
    *("Aa", 'File "', "cc @a ", " @a", "works on torch 2.13.0, ", "torch==2.13.0\n", "PyTorch version: 2.13\n", "模"),
    # Markdown's blocks: nesting, lazy lines, definitions that never end, tables, and fences or comments left open.
    *(
        ">",
        "> ",
        "- ",
        "1. ",
        "> a\n",
        "> a\nb\n",
        "> a\n\nb\n\n",
        "- a\n",
        "- [ ] a\n",
        "- - - - - - a\n",
        "> > > > a\n",
    ),
    *("[a]: b\n", "[a\n", '[a]: b "\n', "[a]:\n", "[a][b] ", "[a](", "![", "a|b\n-|-\n", "|", "|a|\n|-|\n\n", "a\n=\n"),
    *(
        "```a\n\n### b\n\n",
        "~~~\n```\n",
        "<!--\n\n",
        "<pre>\n",
        "<blockquote>",
        "<img ",
        "~~a",
        "&a",
        "    a\n\n",
        "\t",
    ),
    *("> ```\n\n", "- ```\n", "> # a\nb\n", "**a**\n", "- ~~~\n", "> ```\nb\n", "# a|b\n-|-\n", "- a|b\n  -|-\n"),
    "|a" * 200 + "\n" + "|-" * 200 + "\n" + "|\n" * 300 + "\n",
    # Answers and quotations.
    *(
        "a: no. ",
        "a? ",
        "a?\nno\n",
        "none ",
        'he said "a b" ',
        " 'a",
        "we.tl/模",
        "模/",
        "Name: torch\nVersion: 2.13\n",
    ),
)


def measure() -> Iterator[Figure]:
    gc.freeze()  # or each collection would go through what the other benchmarks have left
    playbook = load_config().playbook
    times = {piece: _seconds(piece, LONGEST_BODY, playbook) for piece in REPEATED}
    slowest = max(times, key=times.__getitem__)
    measured = f"{times[slowest]:.3f} s, repeating {slowest[:20]!r}"
    yield Figure(f"Parsers, slowest {LONGEST_BODY:,}-character body", measured, "0.25 s", times[slowest] < 0.25)
    growth, piece = max(
        (_seconds(piece, 4 * LONGEST_BODY, playbook) / max(times[piece], SHORTEST_TIMED), piece) for piece in REPEATED
    )
    measured = f"{growth:.1f} times as long, repeating {piece[:20]!r}"
    yield Figure("Parsers, a body four times as long (16 if quadratic)", measured, "8 times", growth < 8)


def _seconds(piece: str, size: int, playbook: Playbook) -> float:
    # The ending gives each parser something to find, so that none can leave early.
    ending = f" @ 2.13 [a]: {FILE}" if "\n" not in piece and "[" not in piece else f" @ 2.13\n\n[a]: {FILE}"
    body = (piece * size)[: size - len(ending)] + ending
    start = time.process_time()
    redact(body, playbook.downloads)
    read_form(body, ["a"])
    parts = read_parts("A title", body, playbook.project.environment_markers)
    stated_failure_on(Release(2, 13), parts, playbook.project.packages)
    return time.process_time() - start
