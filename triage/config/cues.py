"""Keyword evidence: patterns that speak for or against a label, a repository or a signal."""

from typing import Annotated, Literal

from pydantic import Field

from triage.assessment import Frozen, Probability

Place = Literal["title", "form", "prose", "code", "output", "errors", "frame", "environment"]
Signal = Literal[
    "bug",
    "feature",
    "docs",
    "task",
    "question",
    "just_asking",
    "unclear",
    "crash",
    "silently_wrong",
    "regression",
    "internal_assert",
    "vulnerability",
    "widespread",
    "multi_node_hang",
    "corrupt_checkpoint",
    "script",
    "lacks_reproduction",
    "edge_case",
    "from_fuzzer",
    "expected_numerics",
    "general_queue",
    "compiled_collective",
    "works_on_release",
]
Pattern = str | tuple[str, ...]  # several are alternatives


class Cue(Frozen):
    """An RE2 pattern. It is matched from the start of a word, in lower-cased text without quotes or backticks."""

    match: Pattern
    weight: Annotated[float, Field(ge=-1, le=1, description="How sure a match makes us; negative speaks against.")]
    where: tuple[Place, ...] = Field(("title", "prose"), description="The parts of the issue to search.")
    body: Probability = Field(0, description="The weight of a match in the rest of the body; a long body dilutes it.")
    note: str | None = Field(None, description="What a report shows in place of the matched words.")
    needs: Pattern | None = Field(
        None, description="A pattern that must also be in the issue, headings and dump aside."
    )
    unless: Pattern | None = Field(None, description="A pattern that silences the cue, likewise.")


class Evidence(Frozen):
    terms: dict[str, Pattern] = Field({}, description="Named pieces of patterns, used as <name>.")
    signals: dict[Signal, tuple[Cue, ...]] = {}
    labels: dict[str, tuple[Cue, ...]] = {}
    repositories: dict[str, tuple[Cue, ...]] = {}
