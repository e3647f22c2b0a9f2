"""The action's inputs. Empty or unset means the default, also when `entrypoint.py` runs alone."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError

from triage.assemble import ClassifierSettings
from triage.assessment import Frozen
from triage.live import Event, Numbers, Sweep
from triage.live.selection import Selection
from triage.read.references import parse_issue_numbers
from triage.support.errors import ConfigError, InputError, describe_invalid
from triage.support.files import MEGABYTE, parse, read_text

AnyCase = BeforeValidator(str.lower)
Secret = Annotated[str, Field(repr=False)]
ISSUE_EVENTS = ("issues", "issue_comment")
_LARGEST_EVENT = 25 * MEGABYTE  # GitHub's own limit


class Inputs(Frozen):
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

    def classifier_settings(self, workspace: Path) -> ClassifierSettings:
        source_dir = workspace if (workspace / "test").is_dir() else None  # a checkout settles generated test names
        return ClassifierSettings(
            self.classifier, self.openai_api_key, self.openai_base_url, self.model, self.model_path, source_dir
        )


def read_inputs(environ: Mapping[str, str]) -> Inputs:
    """`action.yml` spells an input INPUT_DRY_RUN; the runner, for other kinds of action, INPUT_DRY-RUN."""
    given = {"github-token": environ.get("GITHUB_TOKEN", "")}
    for field in Inputs.model_fields:
        name = field.replace("_", "-")
        values = (environ.get(f"INPUT_{spelling.upper()}", "").strip() for spelling in (field, name))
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
