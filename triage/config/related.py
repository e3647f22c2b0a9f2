"""The settings for related issues and likely duplicates."""

from pydantic import Field

from triage.assessment import Frozen, Probability

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"


class RelatedIssues(Frozen):
    encoder: str = Field(
        "",
        description="A sentence encoder, which finds the same report in other words: a Hugging Face model as "
        "OWNER/NAME@COMMIT, or a folder, relative to this file.",
    )
    search: bool = Field(True, description="With no index, ask GitHub for the newest issues and search for older ones.")
    comment: bool = Field(False, description="Name up to three likely duplicates with the possible_duplicate template.")
    label: str | None = Field(
        None,
        min_length=1,
        description="A label for a likely duplicate, added only with the comment that names its original.",
    )
    duplicate_chance: Probability | None = Field(
        None,
        description="The chance from which an issue is a likely duplicate. If unset, it is 0.45, or 0.25 for an issue "
        "that a language model chose.",
    )
    duplicate_similarity: Probability | None = Field(
        None, description="If set, this word similarity makes a likely duplicate, and duplicate_chance is not used."
    )
