"""`templates.json`: the only words that a reporter ever reads from the bot."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

FORUM = "redirect_to_forum"
MORE_INFO = "request_more_info"
REPRODUCTION = "request_self_contained_reproduction"
NUMERICS = "numerical_accuracy"
DUPLICATE = "possible_duplicate"
ORIGINAL_OPEN = "original_open"  # follows the list of likely duplicates if one of them is open
ORIGINAL_COMPLETED = "original_completed"  # follows it if one was closed as completed
WARNING = "closing_warning"
UNANSWERED = "close_unanswered"
CLOSING_NOTICE = "closing_notice"  # says that the issue is closed, and that a reply reopens it
REQUESTS = frozenset({MORE_INFO, REPRODUCTION})
_FOLLOWING = (CLOSING_NOTICE, ORIGINAL_OPEN, ORIGINAL_COMPLETED)
STEP_KEYS = (FORUM, MORE_INFO, REPRODUCTION, NUMERICS, DUPLICATE, WARNING, UNANSWERED, *_FOLLOWING)
REPORTER, DEADLINE, ORIGINAL = "{reporter}", "{deadline}", "{original}"
OPENING = "<!-- issue-triage-action "  # how the hidden marker at the top of each of the bot's comments begins


class Template(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore")

    comment: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)] = Field(
        description="The text to post."
    )
    use_when: str = Field("", description="A note for whoever reads the file.")


class TemplatesFile(BaseModel):
    """The bot's replies. Other keys are ignored."""

    format_version: Literal[1] = 1
    templates: dict[str, Template]
