"""The job that the action runs in: its inputs and event, and the log, outputs and summary that it writes."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from actions_toolkit import core
from pydantic import BeforeValidator, ConfigDict, Field, ValidationError

from triage.assemble import ClassifierSettings
from triage.assessment import Frozen
from triage.config import Config
from triage.live import Event, Numbers, Sweep
from triage.live.selection import Selection
from triage.read.references import parse_issue_numbers
from triage.report.escape import plain
from triage.support.errors import ConfigError, InputError, WarnOnce, describe_invalid
from triage.support.files import MEGABYTE, parse, read_text

_SHORTEST_SECRET = 8  # a stand-in key such as "none" would blank out ordinary words
ISSUE_EVENTS = ("issues", "issue_comment")
_LARGEST_EVENT = 25 * MEGABYTE  # GitHub's own limit

AnyCase = BeforeValidator(str.lower)
Secret = Annotated[str, Field(repr=False)]


@dataclass
class Job:
    """Secrets are masked in everything that it writes."""

    environ: Mapping[str, str]
    secrets: list[str] = field(default_factory=list, repr=False)
    warn: WarnOnce = field(init=False)

    def __post_init__(self) -> None:
        self.warn = WarnOnce(lambda message: core.warning(plain(self._masked(message))))

    @property
    def warnings(self) -> list[str]:
        return self.warn.messages

    @property
    def event(self) -> str | None:
        """The name of the event that started the workflow."""
        return self.environ.get("GITHUB_EVENT_NAME")

    @property
    def workspace(self) -> Path:
        return Path(self.environ.get("GITHUB_WORKSPACE") or ".")

    def scratch_file(self, name: str) -> Path:
        """A path outside the workspace that no other step uses."""
        return Path(tempfile.mkdtemp(prefix="triage-", dir=self.environ.get("RUNNER_TEMP") or None)) / name

    def log(self, *lines: str) -> None:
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


class Inputs(Frozen):
    """An input that is empty or unset has its default, also when `entrypoint.py` runs without `action.yml`."""

    model_config = ConfigDict(alias_generator=lambda name: name.replace("_", "-"), protected_namespaces=())

    github_token: Secret = ""
    release_context: str = "unknown"
    openai_api_key: Secret = ""
    openai_base_url: str = ""
    model: str = ""
    classifier: Annotated[Literal["auto", "local", "llm"], AnyCase] = "auto"
    issue_number: str = ""
    dry_run: bool = False
    config_dir: str = ""
    transfer_token: Secret = ""
    max_issues: Annotated[int, Field(ge=0)] = 100
    max_age_days: Annotated[int, Field(ge=0, le=100_000)] = 30
    command: Annotated[Literal["triage", "learn", "evaluate", "doctor", "digest"], AnyCase] = "triage"
    model_path: Path | None = None
    history_path: Path | None = None
    create_labels: bool = False
    name_duplicates: bool = False
    queue: bool = False
    days: Annotated[int, Field(ge=0, le=3660)] | None = None

    @property
    def is_auto(self) -> bool:
        return self.config_dir.lower() == "auto"

    @property
    def folder(self) -> Path | None:
        """The configuration folder in the checkout, if `config-dir` names one."""
        return Path(self.config_dir) if self.config_dir and not self.is_auto else None

    @property
    def secrets(self) -> list[str]:
        return [secret for secret in (self.github_token, self.transfer_token, self.openai_api_key) if secret]

    def applied_to(self, config: Config) -> Config:
        """The configuration with the one setting that an input can switch on."""
        if not self.name_duplicates:
            return config
        related = config.playbook.related.model_copy(update={"comment": True})
        return replace(config, playbook=config.playbook.model_copy(update={"related": related}))

    def classifier_settings(self, workspace: Path) -> ClassifierSettings:
        source_dir = workspace if (workspace / "test").is_dir() else None  # to trace generated test names
        return ClassifierSettings(
            self.classifier, self.openai_api_key, self.openai_base_url, self.model, self.model_path, source_dir
        )


def read_inputs(environ: Mapping[str, str]) -> Inputs:
    """Read each input as INPUT_DRY_RUN, which `action.yml` sets, or as INPUT_DRY-RUN, which the runner would."""
    given = {"github-token": environ.get("GITHUB_TOKEN", "")}
    for key in Inputs.model_fields:
        name = key.replace("_", "-")
        values = (environ.get(f"INPUT_{spelling.upper()}", "").strip() for spelling in (key, name))
        if value := next(filter(None, values), None):
            given[name] = value
    try:
        inputs = Inputs.model_validate(given)
    except ValidationError as error:
        raise InputError(f"Bad input {describe_invalid(error)}. Mend it under `with:` in the workflow.") from None
    if not inputs.github_token:
        raise InputError("There is no token. Set the github-token input.")
    if inputs.folder and not inputs.folder.is_dir():
        raise ConfigError(
            f"config-dir {inputs.config_dir} is not in the workspace. "
            "It needs a checkout: add actions/checkout before this step, and check the path. Or set it to auto."
        )
    return inputs


def select_issues(inputs: Inputs, environ: Mapping[str, str]) -> Selection:
    """Choose the issues that the inputs name. Without any, choose the event's issue, or else a sweep."""
    numbers = parse_issue_numbers(inputs.issue_number, environ.get("GITHUB_REPOSITORY", ""))
    name = environ.get("GITHUB_EVENT_NAME", "issues")
    payload = event_payload(environ) if name in ISSUE_EVENTS else {}
    issue = payload.get("issue")
    if isinstance(issue, dict) and numbers in ([], [issue.get("number")]):
        return Event(name, payload, inputs.max_age_days)
    if numbers:
        return Numbers(numbers)
    if "GITHUB_EVENT_NAME" in environ and name in ISSUE_EVENTS:  # a broken event must not turn into a sweep
        raise InputError(f"The {name} event names no issue. Check the file at GITHUB_EVENT_PATH.")
    return Sweep(inputs.max_issues, inputs.max_age_days)


def event_payload(environ: Mapping[str, str]) -> dict[str, Any]:
    if not (path := environ.get("GITHUB_EVENT_PATH")):
        return {}
    try:
        payload = parse(read_text(Path(path), _LARGEST_EVENT), f"The event file {path}")
    except ValueError as error:
        raise InputError(f"The event file {path} is not valid JSON ({error}).") from None
    return payload if isinstance(payload, dict) else {}
