"""`labels.json`: the catalogue of labels that may be applied."""

import re
from collections.abc import Iterable
from fnmatch import translate
from functools import cache
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from triage.support.names import ByName
from triage.support.patterns import regex

LabelName = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1),
    AfterValidator(lambda name: name.replace("\N{NO-BREAK SPACE}", " ")),  # as pasted from a web page
]

_LONGEST_LABEL = 50  # characters that GitHub allows in a name

KIND_NAMES = {  # the most specific first, as `labels.types` wants
    "question": regex(r"question|support|usage(?: question)?|how to"),
    "docs": regex(r"(?:\w+ )?(?:docs?|documentation)"),
    "feature": regex(r"(?:new )?feature(?: request)?|feat|enhancement|improvement|proposal|suggestion|idea"),
    "bug": regex(r"bug(?: report)?|defect"),
}
EMOJI_CODE = regex(r"(?<![\w:]):[\w+-]+: ?")  # such as `:bulb:`, which GitHub shows as a picture


class Label(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore")

    name: LabelName = Field(description="The label as GitHub spells it.")
    description: Annotated[str, BeforeValidator(lambda text: text or "")] = Field(
        "", description="What it is for. The bot reads this to choose labels."
    )
    displaces: LabelName | None = Field(None, description="The more general label that this one replaces.")
    keywords: tuple[str, ...] = Field(
        (), description="Words that point to it. With little history, one in the title is enough."
    )


class LabelsFile(BaseModel):
    """The labels that may be applied. Other keys are ignored."""

    format_version: Literal[1] = 1
    extends: Literal["pytorch"] | None = Field(None, description="Add these to PyTorch's labels, not replace them.")
    newest_issue: int | None = Field(
        None, description="The newest issue's number when the list was made. `learn` adds the areas used since."
    )
    labels: list[Label]


def inherit_labels(own: Iterable[Label], bundled: Iterable[Label]) -> list[Label]:
    """Fill what a user's entries leave out from the bundled entries of the same names. No label is added."""
    known = ByName({label.name: label for label in bundled})

    def completed(label: Label) -> Label:
        base = known.get(label.name, label)
        unset = {key: getattr(base, key) for key in ("keywords", "displaces") if key not in label.model_fields_set}
        return label.model_copy(update=unset | {"description": label.description or base.description})

    return list(map(completed, own))


def name_in_words(name: str) -> str:
    """A name in lower case, without emoji or punctuation, and with each word once."""
    return " ".join(dict.fromkeys(re.findall(r"[^\W_]+", split_humps(EMOJI_CODE.sub("", name)).casefold())))


def split_humps(text: str) -> str:
    """`NeedsFix` gives `Needs Fix`, and `macOS` stays whole."""
    return re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text)


def kind_named(name: str) -> str | None:
    """The kind of issue that the name of a label or an issue type plainly stands for."""
    words = re.sub(r"^\d+ ", "", name_in_words(name))
    return next((kind for kind, pattern in KIND_NAMES.items() if pattern.fullmatch(words)), None)


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Whether a label fits one of the patterns, in any letter case. `*` is the only wildcard."""
    return _compiled(tuple(patterns)).match(name.strip().casefold()) is not None


@cache
def _compiled(patterns: tuple[str, ...]) -> re.Pattern[str]:
    literal = (pattern.casefold().replace("[", "[[]").replace("?", "[?]") for pattern in patterns)
    return re.compile("|".join(map(translate, literal)) or "(?!)")


def undo_label(signature: str) -> str:
    """The label that is on an issue while an undo works on it, so that its changes are not taken for a person's."""
    return f"{signature[: _LONGEST_LABEL - len('-undo')]}-undo"


def tick_label(signature: str) -> str:
    """The label that is on an issue while a tick is carried out, so that the changes count as a person's."""
    return f"{signature[: _LONGEST_LABEL - len('-tick')]}-tick"
