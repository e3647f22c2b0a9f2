"""The link, version and section parsers on bodies built to be slow."""

import time
from collections.abc import Iterator

from benchmarks.figure import Figure
from triage.config import load_config
from triage.config.playbook import Playbook
from triage.read.links import redact
from triage.read.parts import read_parts
from triage.read.versions import Release, stated_failure_on

LONGEST_BODY = 65_536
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
)


def measure() -> Iterator[Figure]:
    playbook = load_config().playbook
    for size, most in ((LONGEST_BODY, 0.25), (10 * LONGEST_BODY, 2.5)):
        seconds, piece = max((_seconds(piece, size, playbook), piece) for piece in REPEATED)
        measured = f"{seconds:.3f} s, repeating {piece!r}"
        yield Figure(f"Parsers, slowest {size:,}-character body", measured, f"{most} s", seconds < most)


def _seconds(piece: str, size: int, playbook: Playbook) -> float:
    # The ending gives each parser something to find, so that none can leave early.
    ending = f" @ 2.13 [a]: {FILE}" if "\n" not in piece and "[" not in piece else f" @ 2.13\n[a]: {FILE}"
    body = (piece * size)[: size - len(ending)] + ending
    start = time.perf_counter()
    redact(body, playbook.downloads)
    parts = read_parts("A title", body, playbook.project.environment_markers)
    stated_failure_on(Release(2, 13), parts, playbook.project.packages)
    return time.perf_counter() - start
