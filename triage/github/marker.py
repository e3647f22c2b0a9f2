"""The hidden first line of our comments. It carries the plan, so that any run can finish what another began."""

import json
import re
from typing import Literal

from pydantic import BaseModel, ConfigDict

from triage.config.templates import REQUESTS
from triage.errors import refuse_newer_format
from triage.plan import Outcome

OPENING = "<!-- issue-triage-action "
_MARKER = re.compile(re.escape(OPENING) + r"(\{[^\n>]*\}) -->")


class Marker(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore")

    format_version: Literal[1, 2] = 2
    repository: str
    issue: int
    node_id: str = ""  # still the same after the repository is renamed
    run: str = ""
    outcome: Outcome
    templates: tuple[str, ...]
    labels: tuple[str, ...] = ()
    redact: bool = False
    close: bool = False
    transfer_to: str | None = None
    # Since version 2:
    seen: int | None = None  # how many entries the timeline had when the plan was made
    asks: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()
    remove_labels: tuple[str, ...] = ()
    assignees: tuple[str, ...] = ()
    issue_type: str | None = None
    other_writes: dict[str, str] = {}

    @property
    def requests(self) -> tuple[str, ...]:
        """The templates after which the issue waits for its reporter. Version 1 did not list them."""
        return self.asks or tuple(template for template in self.templates if template in REQUESTS)

    def render(self) -> str:
        text = self.model_dump_json().replace(">", r"\u003e").replace("--", r"-\u002d")  # neither may end the comment
        return f"{OPENING}{text} -->"

    def belongs_to(self, repository: str, number: int, node_id: str) -> bool:
        """Whether it was written for this issue. A comment travels with a transferred issue, but its plan must not."""
        return self.issue == number and (self.repository.casefold() == repository.casefold() or self.node_id == node_id)


def read_marker(comment: str) -> Marker | None:
    """Read the marker at the very start of a comment. A comment that only quotes a marker has none."""
    found = _MARKER.match(comment)
    try:
        fields = json.loads(found[1]) if found else {}
        refuse_newer_format(fields, "Our comment there", readable=2)
        return Marker.model_validate(fields)
    except (ValueError, RecursionError):
        return None
