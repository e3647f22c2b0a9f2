"""The runner's log, outputs and job summary. Secrets are masked in all three."""

import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from actions_toolkit import core

from triage.report.escape import plain
from triage.support.errors import WarnOnce

_SHORTEST_SECRET = 8  # a stand-in key such as "none" would blank out ordinary words


@dataclass
class Job:
    environ: Mapping[str, str]
    secrets: list[str] = field(default_factory=list, repr=False)
    warn: WarnOnce = field(init=False)

    def __post_init__(self) -> None:
        self.warn = WarnOnce(lambda message: core.warning(plain(self._masked(message))))

    @property
    def warnings(self) -> list[str]:
        return self.warn.messages

    @property
    def workspace(self) -> Path:
        return Path(self.environ.get("GITHUB_WORKSPACE") or ".")

    def scratch_file(self, name: str) -> Path:
        """A path outside the workspace that no other step uses."""
        return Path(tempfile.mkdtemp(prefix="triage-", dir=self.environ.get("RUNNER_TEMP") or None)) / name

    def log(self, lines: Iterable[str]) -> None:
        for line in lines:
            core.info(plain(self._masked(line)))

    def error(self, message: str) -> None:
        core.error(plain(self._masked(message)))

    def output(self, name: str, value: str) -> None:
        if path := self.environ.get("GITHUB_OUTPUT"):  # without the file, the toolkit would print a retired command
            Path(path).touch()
            core.set_output(name, self._masked(value))

    def summarise(self, markdown: str) -> None:
        if path := self.environ.get("GITHUB_STEP_SUMMARY"):
            with Path(path).open("a", encoding="utf-8") as summary:
                summary.write(self._masked(markdown))

    def _masked(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, "***") if len(secret) >= _SHORTEST_SECRET else text
        return text
