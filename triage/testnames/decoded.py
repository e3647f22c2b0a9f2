"""What a test's name says, and what its source adds."""

from pydantic import BaseModel, ConfigDict


class DecodedTest(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str  # as given
    test_class: str | None = None  # the class and method as CI reports them
    method: str | None = None
    template_class: str | None = None
    template: str | None = None  # None only when the text holds no test name
    device: str | None = None
    dtypes: tuple[str, ...] = ()
    operator: str | None = None
    variant: str | None = None
    possible_operator: str | None = None  # ends the name, yet is more likely part of the template's own
    module: str | None = None
    optimizer: str | None = None
    parameters: tuple[str, ...] = ()
    wrappers: tuple[str, ...] = ()
    guessed: tuple[str, ...] = ()  # names of fields
    file: str | None = None
    line: int | None = None  # set only when the template was found in a checkout
    defined_in: str | None = None  # the base class or mixin, for an inherited template
    owners: tuple[str, ...] = ()
    confined_to: tuple[str, ...] = ()
    mistakes: tuple[str, ...] = ()
    job: str | None = None
    shard: str | None = None
    platforms: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
