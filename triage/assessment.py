"""What a classifier says about an issue. It describes; only `triage.decide` turns a description into actions."""

from enum import StrEnum
from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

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
    """The criteria of 5a, and the two that 3d adds."""

    CRASH = "crash"
    SILENTLY_WRONG = "silently_wrong"
    REGRESSION = "regression"
    INTERNAL_ASSERT = "internal_assert"
    VULNERABILITY = "vulnerability"
    WIDESPREAD = "widespread"
    MULTI_NODE_HANG = "multi_node_hang"
    CORRUPT_CHECKPOINT = "corrupt_checkpoint"


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Finding(Frozen):
    """How sure the classifier is that something holds, and the words or signals that say so."""

    confidence: Probability = 0.0
    evidence: str = ""


class Choice(Finding, Generic[T]):
    value: T


class Usage(Frozen):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Assessment(Frozen):
    classifier: str
    kind: Choice[Kind]
    queue: Choice[str | None] = Choice[str | None](value=None, confidence=1.0)  # None is the general queue
    sub_queue: Choice[str] | None = None  # 3d
    labels: tuple[Choice[str], ...] = ()  # the areas, type and 4c labels that reach their cut-off, best first
    demanded: tuple[str, ...] = ()  # those of the labels that a cue demands, which a language model may not drop
    scores: dict[str, Probability] = {}
    severity: dict[Severity, Finding] = {}
    gravity: Finding | None = None  # the chance that a maintainer will find it grave; None if history never said
    only_asks: Finding = Finding()  # 1a: it asks for advice, and tells of no outcome except that all works
    foreign: Finding = Finding()  # A8: spam, or prose that the classifier cannot read
    transfer: Choice[str] | None = None  # OWNER/REPO, listed as a target or not
    lacks_reproduction: Finding = Finding()  # 1.55
    edge_case: Finding = Finding()  # 1.6a
    from_fuzzer: Finding = Finding()
    expected_numerics: Finding = Finding()  # 1.6c
    within_rounding: Finding = Finding()  # 1.6c: code has read every stated difference, and rounding explains each
    compiled_collective: Finding = Finding()  # 3c
    works_on_release: Finding = Finding()  # the veto of gate 1
    usage: Usage = Usage()
    warnings: tuple[str, ...] = ()
