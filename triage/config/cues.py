"""`[evidence]` in `playbook.toml`: cues, the text patterns that speak for or against a label, transfer or signal."""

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
    """A pattern in an issue's text, and how much it says."""

    name: str | None = Field(None, description="What `triage evaluate --cues` calls it.")
    match: Pattern = Field(description="An RE2 pattern, or a list of alternatives.")
    weight: Annotated[
        float, Field(ge=-1, le=1, description="How sure a match makes the bot. Below 0 it speaks against.")
    ]
    where: tuple[Place, ...] = Field(("title", "prose"), description="The parts of the issue to search.")
    body: Probability = Field(0, description="The weight of a match elsewhere in the body.")
    note: str | None = Field(None, description="What a report shows in place of the matched words.")
    needs: Pattern | None = Field(None, description="A pattern that must also be in the issue.")
    unless: Pattern | None = Field(None, description="A pattern that silences the cue when it is in the issue.")


class Evidence(Frozen):
    terms: dict[str, Pattern] = Field({}, description="Named pieces of patterns, used as `<name>`.")
    signals: dict[Signal, tuple[Cue, ...]] = Field({}, description="The cues for each signal, such as a crash.")
    labels: dict[str, tuple[Cue, ...]] = Field({}, description="The cues for each label.")
    repositories: dict[str, tuple[Cue, ...]] = Field({}, description="The cues for a transfer to each repository.")
