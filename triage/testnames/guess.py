"""Splits a test's name into its parts without the source, and says which parts are a guess."""

import re
from typing import Any

from triage.testnames.pasted import TestReference
from triage.testnames.registry import RegistryEntry, registry
from triage.testnames.suffixes import COPY_TESTS, DeviceSuffix, has_device, split_device, unwrap

# Classes that Inductor fills with `copy_tests`, such as CpuTests and AOTInductorTestABICompatibleGpu.
_COPIED_CLASS = re.compile(r"(?:Cpu|CPU|Cuda|Gpu|GPU|Xpu|Mps)Tests?$|^AOTInductorTest|^DynamicShapes|Wrapper")
# PyTorch's test classes whose templates run once for each operator.
_OPERATOR_SUITE = re.compile(
    r"OpInfo|Ufuncs$|Gradients$|DTensorOps$|^Test(?:Common|Meta|Decomp|Operators|CompositeCompliance|MathBits"
    r"|FakeTensor|Foreach|Consistency|Jit|HOP|Tags|Reductions|NormalizeOperators|DeviceUtils|ForwardADWithScalars)$"
)
# Templates that are known to run once for each operator. They are often pasted without their class.
_OPERATOR_TEMPLATE = re.compile(
    r"test_(?:out(?:_warning)?|dtypes|errors|comprehensive|quick|compare_cpu|noncontiguous_samples|output(?:_grad)?_match"
    r"|variant_consistency_\w+|python_ref\w*|(?:fn|inplace)_(?:grad|gradgrad|fwgrad_bwgrad)|\w*meta_(?:in|out)place"
    r"|\w+_exhaustive\w*|reference_numerics_\w+|(?:conj|neg)_view|forward_mode_AD|\w*(?:opinfo|op_db))"
)
_BOOLEAN_PARAMETER = re.compile(r"_[a-z][a-z0-9]*_(?:True|False)(?![^_])")  # as in _bias_True
# A parameter with a number, as in _dim_-1 or _batch_size_8.
_NUMERIC_PARAMETER = re.compile(r"(?:_(?:batch|block|seq|head|num))?_[a-z]+_-?\d+(?![^_])")
# A word that `def` could not have written, such as `_2d/3d` or `[0]`, so it must come from a parameter.
_NOT_IN_AN_IDENTIFIER = re.compile(r"_[^_\W]*[^\w[]|\[")
_MOST_WORDS = 12  # words in a registered name that is looked for in the middle of a test's name


def guess(reference: TestReference) -> dict[str, Any]:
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
            distinctive = "." in entry.full_name or entry.name.startswith("_")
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
