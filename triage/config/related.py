"""The settings for related issues and likely duplicates."""

from pydantic import Field

from triage.assessment import Frozen, Probability


class RelatedIssues(Frozen):
    search: bool = Field(True, description="With no index, use GitHub's search for a single issue.")
    duplicate_similarity: Probability = 0.6
    comment: bool = Field(False, description="Name likely duplicates with the possible_duplicate template.")
