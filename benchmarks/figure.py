"""One measured figure beside its target."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory


@dataclass(frozen=True)
class Figure:
    name: str
    measured: str
    target: str
    met: bool

    def __str__(self) -> str:
        return f"{'ok  ' if self.met else 'MISS'}  {self.name}: {self.measured} (target: {self.target})"


def report_on_file(measure: Callable[[Path, Path], Iterable[Figure]], usage: str) -> int:
    """Print what `measure` finds, given the command's one file and a scratch folder. The exit code is 1 for a miss."""
    if len(sys.argv) != 2:
        sys.exit(usage)
    missed = False
    with TemporaryDirectory() as directory:
        for figure in measure(Path(sys.argv[1]), Path(directory)):
            print(figure, flush=True)
            missed |= not figure.met
    return int(missed)
