"""A folder of test files."""

from pathlib import Path


class Checkout:
    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
