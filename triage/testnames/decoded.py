"""The result of decoding a test's name."""

from pydantic import BaseModel, ConfigDict


class DecodedTest(BaseModel):
    """What a test's name says, and what its source adds when there is a checkout.

    The examples below are for `TestCommonCPU.test_out_div_floor_rounding_cpu_float32`.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str  # the text as it was given
    test_class: str | None = None  # the class as CI runs it: TestCommonCPU
    method: str | None = None  # the method as CI runs it: test_out_div_floor_rounding_cpu_float32
    template_class: str | None = None  # the class as it is written in the source: TestCommon
    template: str | None = None  # the method as it is written: test_out; None only when the text names no test
    device: str | None = None
    dtypes: tuple[str, ...] = ()
    operator: str | None = None  # from `@ops`: div
    variant: str | None = None  # the operator's variant: floor_rounding
    # an operator that ends the name, but is more likely part of the template's name
    possible_operator: str | None = None
    module: str | None = None  # from `@modules`
    optimizer: str | None = None  # from `@optims`
    parameters: tuple[str, ...] = ()  # from `@parametrize`
    wrappers: tuple[str, ...] = ()  # what copied the test, outermost first, such as dynamic_shapes
    guessed: tuple[str, ...] = ()  # the names of the fields whose values are a guess
    file: str | None = None
    line: int | None = None  # set only when the template was found in a checkout
    defined_in: str | None = None  # the base class or mixin, for an inherited template
    owners: tuple[str, ...] = ()  # the labels in the file's `# Owner(s):` line
    confined_to: tuple[str, ...] = ()  # the devices that `@onlyCUDA`, `only_for=` and the like limit it to
    mistakes: tuple[str, ...] = ()  # one sentence for each mistake found in the template
    job: str | None = None  # the CI job that it failed in
    shard: str | None = None  # such as "2 of 6"
    platforms: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()  # shell commands that rerun it, best first
