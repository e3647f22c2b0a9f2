"""Prints the speed figures beside their targets: python -m benchmarks [FILE...]

FILE holds real issues, as `triage export` writes them. Without one, the short test cases stand in.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import event, parsers, prompt, rules, throughput
from benchmarks.figure import Figure

STAND_IN = Path(__file__).parents[1] / "tests/data/cases.jsonl"


def figures(files: list[Path], directory: Path) -> Iterator[Figure]:
    yield from throughput.measure(files, directory)  # first: a child's peak memory starts from this process's
    yield from event.measure(directory)
    yield from parsers.measure()
    yield from rules.measure(directory)
    sent = prompt.measure(files)
    requests, tokens, share = sent["requests_an_issue"], sent["p95_tokens"], sent["prefix_share_at_p95"]
    yield Figure("Language-model requests an issue", f"{requests:g}", "1", requests == 1)
    measured = f"{tokens:,.0f}, {share:.0%} in the fixed prefix"
    yield Figure("Input tokens, 95th percentile", measured, "8,000, over half", tokens <= 8_000 and share > 0.5)


def main(arguments: list[str]) -> int:
    if not arguments:
        print(__doc__)
    missed = 0
    with TemporaryDirectory() as directory:
        for figure in figures([Path(name) for name in arguments] or [STAND_IN], Path(directory)):
            print(figure, flush=True)
            missed += not figure.met
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
