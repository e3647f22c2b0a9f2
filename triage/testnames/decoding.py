"""Decodes a test's name: from its template when the checkout has it, and otherwise by a guess."""

import re
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ConfigDict

from triage.read.sentences import without_colour
from triage.support.patterns import regex
from triage.testnames.checkout import Checkout
from triage.testnames.commands import CiJob, TestToRun, read_job, rerun_commands
from triage.testnames.pasted import TestReference, failing_tests, parse
from triage.testnames.registry import (
    COPY_TESTS,
    DeviceSuffix,
    RegistryEntry,
    has_device,
    registry,
    split_device,
    unwrap,
)
from triage.testnames.trace import home_of_class, trace

# Classes that Inductor fills with `copy_tests`, such as CpuTests and AOTInductorTestABICompatibleGpu.
_COPIED_CLASS = regex(r"(?:Cpu|CPU|Cuda|Gpu|GPU|Xpu|Mps)Tests?$|^AOTInductorTest|^DynamicShapes|Wrapper")
# PyTorch's test classes whose templates run once for each operator.
_OPERATOR_SUITE = regex(
    r"OpInfo|Ufuncs$|Gradients$|DTensorOps$|^Test(?:Common|Meta|Decomp|Operators|CompositeCompliance|MathBits"
    r"|FakeTensor|Foreach|Consistency|Jit|HOP|Tags|Reductions|NormalizeOperators|DeviceUtils|ForwardADWithScalars)$"
)
# Templates that are known to run once for each operator. They are often pasted without their class.
_OPERATOR_TEMPLATE = regex(
    r"test_(?:out(?:_warning)?|dtypes|errors|comprehensive|quick|compare_cpu|noncontiguous_samples|output(?:_grad)?_match"
    r"|variant_consistency_\w+|python_ref\w*|(?:fn|inplace)_(?:grad|gradgrad|fwgrad_bwgrad)|\w*meta_(?:in|out)place"
    r"|\w+_exhaustive\w*|reference_numerics_\w+|(?:conj|neg)_view|forward_mode_AD|\w*(?:opinfo|op_db))"
)
_BOOLEAN_PARAMETER = regex(r"_[a-z][a-z0-9]*_(?:True|False)(?![^_])")  # as in _bias_True
# A parameter with a number, as in _dim_-1 or _batch_size_8.
_NUMERIC_PARAMETER = regex(r"(?:_(?:batch|block|seq|head|num))?_[a-z]+_-?\d+(?![^_])")
# A word that `def` could not have written, such as `_2d/3d` or `[0]`, so it must come from a parameter.
_NOT_IN_AN_IDENTIFIER = regex(r"_[^_\W]*[^\w[]|\[")
_MOST_WORDS = 12  # words in a registered name that is looked for in the middle of a test's name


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


def decode(name: str, checkout: Checkout | None = None) -> DecodedTest:
    """Decode the test that a name, title, log line or command refers to.

    Text that names no test is not an error: the result's `template` is then None.
    """
    reference, job = parse(name), read_job(name)
    if reference is None:
        return DecodedTest(name=name, job=job.name, shard=job.shard, platforms=job.platforms)
    return _decode_reference(name, reference, job, checkout)


def find_tests(title: str, body: str, checkout: Checkout | None = None) -> tuple[DecodedTest, ...]:
    """Decode the failing tests that an issue names."""
    if "test" not in title and "test" not in body:
        return ()
    body = without_colour(body)
    if not (found := failing_tests(title, body)):
        return ()
    job = read_job(f"{title}\n{body}")
    found[0] = replace(found[0], file=job.file or found[0].file)
    return tuple(_decode_reference(str(reference), reference, job, checkout) for reference in found)


def _decode_reference(name: str, reference: TestReference, job: CiJob, checkout: Checkout | None) -> DecodedTest:
    """Decode a name that has already been picked out of its text."""
    fields, case = (checkout and trace(reference, checkout)) or _from_name_alone(reference, checkout)
    fields["guessed"] = tuple(field for field in DecodedTest.model_fields if field in fields["guessed"])
    return DecodedTest(
        name=name,
        test_class=case.test_class or None,
        method=reference.method,
        job=job.name,
        shard=job.shard,
        platforms=job.platforms,
        commands=rerun_commands(case, job.switches),
        **fields,
    )


def _from_name_alone(reference: TestReference, checkout: Checkout | None) -> tuple[dict[str, Any], TestToRun]:
    """Guess the fields of a DecodedTest, and the test to rerun, when no template was found."""
    fields = _guess(reference)
    generated = COPY_TESTS not in fields["wrappers"] and "device" not in fields["guessed"]
    device = fields.get("device") if generated else None
    # People write `TestNN.test_add_cpu` for `TestNNCPU.test_add_cpu`. The generator removes TestNN, so a command must
    # not ask for that class.
    test_class = None if device and reference.test_class == fields["template_class"] else reference.test_class
    fields["file"] = reference.file
    # A method that is made by `setattr` has no template, but its class still has a file and owners.
    if checkout and (home := home_of_class(fields["template_class"] or test_class, reference.file, checkout)):
        fields |= {"file": home.file, "owners": home.owners}
    wrapped = set(fields["wrappers"]) - {COPY_TESTS} and fields["template_class"]
    return fields, TestToRun(reference.method, test_class, reference.file if wrapped else fields["file"], device)


def _guess(reference: TestReference) -> dict[str, Any]:
    """Return the fields of a DecodedTest that the name suggests. `guessed` holds those that are uncertain.

    The name is taken apart from its end: wrappers, then dtypes and device, then an operator and parameters. What
    remains is the template.
    """
    test_class, stem, wrappers = unwrap(reference.test_class, reference.method)
    guessed = {"wrappers"} if wrappers and not test_class else set()
    fields: dict[str, Any] = {}
    suffix = split_device(stem)
    generated = bool(suffix and _is_device_class(test_class, suffix))
    if suffix and test_class and generated:
        test_class = suffix.template_class(test_class)
    elif suffix and has_device(stem) and _COPIED_CLASS.search(reference.test_class or ""):
        _, inner_stem, inner = unwrap(reference.test_class, suffix.stem)
        suffix = DeviceSuffix(inner_stem, suffix.device, suffix.dtypes)
        test_class, wrappers = None, (*wrappers, COPY_TESTS, *inner)  # the template's class is not in the name
        guessed.add("wrappers")
    elif suffix and has_device(stem) and (not test_class or (suffix.dtypes and not suffix.stem.endswith("_device"))):
        generated = True  # the method has no class, or its template's class; `_device_cuda` is a parameter
        guessed |= set() if suffix.dtypes else {"device"}
    else:
        suffix = None
    if suffix:
        stem = suffix.stem
        fields |= {"device": suffix.device, "dtypes": suffix.dtypes}
    if suffix and generated:
        fields |= _split_generated(stem, test_class, bool(suffix.dtypes))
        guessed |= {"template"} | fields.keys() & {"operator", "variant", "module", "optimizer"}
        guessed |= {"operator"} if "possible_operator" in fields else set()
    else:
        fields |= _split_parameters(stem, _BOOLEAN_PARAMETER, _NOT_IN_AN_IDENTIFIER)
    if fields["parameters"]:
        guessed |= {"template", "parameters"}
    return fields | {"template_class": test_class, "wrappers": wrappers, "guessed": guessed}


def _is_device_class(test_class: str | None, suffix: DeviceSuffix) -> bool:
    """Say whether the class and the method end in the same device, as `TestNNCUDA.test_add_cuda` does.

    An unknown device counts only with dtypes after it or with a PRIVATEUSE1 class. Otherwise `TestNN.test_to_nn` would
    seem to run on a device called "nn".
    """
    if not test_class or suffix.template_class(test_class) in (None, "Test"):
        return False
    return suffix.is_known or bool(suffix.dtypes) or not test_class.endswith(suffix.device.upper())


def _split_generated(stem: str, template_class: str | None, has_dtypes: bool) -> dict[str, Any]:
    """Split a name without its device into a template, parameters, and an operator, module or optimizer.

    Many operators are ordinary words: `test_sparse_matmul` may be a template's whole name. So an operator is believed
    only if the class or template is known to run over operators, or its name is distinctive (`linalg.cross`). Any other
    operator that ends the name is returned as `possible_operator`.
    """
    over_operators = bool(_OPERATOR_SUITE.search(template_class or ""))
    plain = _split_parameters(stem, _BOOLEAN_PARAMETER, _NUMERIC_PARAMETER, _NOT_IN_AN_IDENTIFIER)
    possible = None
    for start, end, entry in _registry_names(stem):
        template, rest = stem[: start - 1], stem[end + 1 :]
        if entry.kind == "operator":
            distinctive = "." in entry.name or bool(entry.variant) or entry.name.startswith("_")
            generic = "OpInfo" in (template_class or "") or _OPERATOR_TEMPLATE.fullmatch(template)
            likely = generic or (distinctive and over_operators) or (not rest and (distinctive or over_operators))
        else:
            likely = has_dtypes
        if likely:
            head = _split_parameters(template, _BOOLEAN_PARAMETER, _NUMERIC_PARAMETER)
            return head | entry.as_fields() | {"parameters": head["parameters"] + ((rest,) if rest else ())}
        if entry.kind == "operator" and not rest:
            possible = possible or entry.name
    return plain | ({"possible_operator": possible} if possible else {})


def _registry_names(stem: str) -> list[tuple[int, int, RegistryEntry]]:
    """Find the registered names after the template's first word, as (start, end, entry), the likeliest first.

    Modules and optimizers come before operators, then names that end the stem, then longer names.
    """
    cuts = [index for index, character in enumerate(stem) if character == "_"]
    found = [
        (start + 1, end, entry)
        for position, start in enumerate(cuts[1:], 2)
        for end in (*cuts[position : position + _MOST_WORDS], len(stem))
        for by_spelling in registry().by_spelling.values()
        if (entry := by_spelling.get(stem[start + 1 : end]))
    ]
    return sorted(found, key=lambda name: (name[2].kind == "operator", name[1] != len(stem), name[0] - name[1]))


def _split_parameters(stem: str, *signs: re.Pattern[str]) -> dict[str, Any]:
    """Split a stem into template and parameters at the first place where one of the patterns matches."""
    start = min((found.start() for sign in signs if (found := sign.search(stem, len("test_")))), default=len(stem))
    rest = stem[start:].removeprefix("_")
    return {"template": stem[:start], "parameters": (rest,) if rest else ()}
