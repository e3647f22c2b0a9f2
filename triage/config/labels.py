"""`labels.json`: the catalogue of labels that may be applied."""

from collections.abc import Iterable
from fnmatch import translate
from functools import cache
from re import Pattern, compile
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

LabelName = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1),
    AfterValidator(lambda name: name.replace("\N{NO-BREAK SPACE}", " ")),  # as pasted from a web page
]


class Label(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore")

    name: LabelName = Field(description="The label as GitHub spells it.")
    description: Annotated[str, BeforeValidator(lambda text: text or "")] = Field(
        "", description="What it is for. It guides both classifiers."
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
        None, description="The newest issue when the list was made. `learn` takes up the areas first used after it."
    )
    labels: list[Label]


def inherit_labels(own: Iterable[Label], bundled: Iterable[Label]) -> list[Label]:
    """Fill what a user's entries leave out from the bundled entries of the same names. No label is added."""
    known = {label.name.casefold(): label for label in bundled}

    def completed(label: Label) -> Label:
        base = known.get(label.name.casefold(), label)
        unset = {key: getattr(base, key) for key in ("keywords", "displaces") if key not in label.model_fields_set}
        return label.model_copy(update=unset | {"description": label.description or base.description})

    return list(map(completed, own))


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Whether a label fits one of the patterns, in any letter case. `*` is the only wildcard."""
    return _compiled(tuple(patterns)).match(name.strip().casefold()) is not None


@cache
def _compiled(patterns: tuple[str, ...]) -> Pattern[str]:
    literal = (pattern.casefold().replace("[", "[[]").replace("?", "[?]") for pattern in patterns)
    return compile("|".join(map(translate, literal)) or "(?!)")
