"""What a classifier says about an issue. It describes; only `triage.decide` turns a description into actions."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

MORE_LIKELY_THAN_NOT = 0.5
Probability = Annotated[float, Field(ge=0, le=1)]
T = TypeVar("T")


class Kind(StrEnum):
    BUG = "bug"
    FEATURE = "feature"  # any request: a feature, an enhancement or a function
    DOCS = "docs"
    TASK = "task"  # a tracker, a refactoring or other planned work
    QUESTION = "question"
    UNCLEAR = "unclear"


class Severity(StrEnum):
    """What makes an issue grave (5a). The last two apply only to the distributed queue (3d)."""

    CRASH = "crash"
    SILENTLY_WRONG = "silently_wrong"
    REGRESSION = "regression"
    INTERNAL_ASSERT = "internal_assert"
    VULNERABILITY = "vulnerability"
    WIDESPREAD = "widespread"
    MULTI_NODE_HANG = "multi_node_hang"
    CORRUPT_CHECKPOINT = "corrupt_checkpoint"


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Finding(Frozen):
    """How sure the classifier is that something holds, and the words or signals that say so."""

    confidence: Probability = 0.0
    evidence: str = ""


class Choice(Finding, Generic[T]):
    """A finding about which of several values holds, such as the kind or the queue."""

    value: T
    because: str = ""  # the reason to give for a label in place of its score, as when the playbook demands it
    is_guess: bool = False  # a label that only its name, keywords or description speak for


# Worker processes pickle assessments, and pickle finds only the generic classes that are made at a module's top.
_PICKLED = Choice[Kind], Choice[str], Choice[str | None]


class Usage(Frozen):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in self})

    @staticmethod
    def total(assessments: Sequence["Assessment"]) -> "Usage":
        return sum((each.usage for each in assessments), Usage())

    def cost(self, input_price: float, output_price: float) -> float:
        """The cost in dollars, at these prices for a million tokens."""
        return (self.input_tokens * input_price + self.output_tokens * output_price) / 1e6


class Assessment(Frozen):
    """Everything that a classifier found. A rule id beside a field names the playbook step that reads it."""

    classifier: str
    kind: Choice[Kind]
    queue: Choice[str | None] = Choice[str | None](value=None, confidence=1.0)  # None is the general queue
    sub_queue: Choice[str] | None = None  # the team within the distributed queue (3d)
    labels: tuple[Choice[str], ...] = ()  # the areas, type and 4c labels that reach their cut-off, best first
    suggestions: tuple[Choice[str], ...] = ()  # the labels that are likely, but not enough to add, best first
    issue_type: Choice[str] | None = None  # GitHub's issue type, if one reaches its cut-off
    likely_type: Choice[str] | None = None  # the same, or else one that is more likely than not
    demanded: tuple[str, ...] = ()  # those of the labels that a cue demands, which a language model may not drop
    scores: dict[str, Probability] = {}
    named: dict[str, Probability] = {}  # a language model's own confidence in each label that it named
    severity: dict[Severity, Finding] = {}
    disputed: frozenset[Severity] = frozenset()  # those that a language model doubts: they get review, but no label
    gravity: Finding | None = None  # the chance that a maintainer will find it grave; None if history never said
    only_asks: Finding = Finding()  # it asks for advice, and tells of no outcome except that all works (1a)
    spam: Finding = Finding()  # (A8)
    foreign: Finding = Finding()  # prose that the classifier's rules cannot read (A8)
    is_own_language: bool = False  # but the repository's history is written in it
    transfer: Choice[str] | None = None  # OWNER/REPO, listed as a target or not
    lacks_reproduction: Finding = Finding()  # a bug that cannot be reproduced from the report (1.55)
    edge_case: Finding = Finding()  # it needs extreme values to go wrong (1.6a)
    from_fuzzer: Finding = Finding()
    expected_numerics: Finding = Finding()  # the difference is what floating point gives (1.6c)
    within_rounding: Finding = Finding()  # rounding explains every difference that it states (1.6c)
    compiled_collective: Finding = Finding()  # a collective operation under the compiler (3c)
    works_on_release: Finding = Finding()  # the reporter says that the latest release is not affected (5b)
    same_as: dict[int, Probability] = {}  # a language model's own confidence in each older issue that it was offered
    usage: Usage = Usage()
    warnings: tuple[str, ...] = ()
