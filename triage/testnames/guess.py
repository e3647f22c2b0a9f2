"""Reads a name with no source at hand, and says which parts are a guess."""

import re
from typing import Any

from triage.testnames.pasted import Reference
from triage.testnames.registry import Info, registry
from triage.testnames.suffixes import COPY_TESTS, DeviceSuffix, has_device, split_device, unwrap

# Classes that Inductor fills with `copy_tests`, such as CpuTests and AOTInductorTestABICompatibleGpu.
_COPIED_CLASS = re.compile(r"(?:Cpu|CPU|Cuda|Gpu|GPU|Xpu|Mps)Tests?$|^AOTInductorTest|^DynamicShapes|Wrapper")
# PyTorch's suites that run over the operator registry, and templates of theirs that are pasted without a class.
_OPERATOR_SUITE = re.compile(
    r"OpInfo|Ufuncs$|Gradients$|DTensorOps$|^Test(?:Common|Meta|Decomp|Operators|CompositeCompliance|MathBits"
    r"|FakeTensor|Foreach|Consistency|Jit|HOP|Tags|Reductions|NormalizeOperators|DeviceUtils|ForwardADWithScalars)$"
)
_OPERATOR_TEMPLATE = re.compile(
    r"test_(?:out(?:_warning)?|dtypes|errors|comprehensive|quick|compare_cpu|noncontiguous_samples|output(?:_grad)?_match"
    r"|variant_consistency_\w+|python_ref\w*|(?:fn|inplace)_(?:grad|gradgrad|fwgrad_bwgrad)|\w*meta_(?:in|out)place"
    r"|\w+_exhaustive\w*|reference_numerics_\w+|(?:conj|neg)_view|forward_mode_AD|\w*(?:opinfo|op_db))"
)
_FLAG = re.compile(r"_[a-z][a-z0-9]*_(?:True|False)(?![^_])")
_NUMBER = re.compile(r"(?:_(?:batch|block|seq|head|num))?_[a-z]+_-?\d+(?![^_])")
_NOT_IN_AN_IDENTIFIER = re.compile(r"_[^_\W]*[^\w[]|\[")


def guess(reference: Reference) -> dict[str, Any]:
    """Fields of a DecodedTest."""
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
        generated = True  # a bare method, or one after its template's class; `_device_cuda` is a parameter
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
        fields |= _split_parameters(stem, _FLAG, _NOT_IN_AN_IDENTIFIER)
    if fields["parameters"]:
        guessed |= {"template", "parameters"}
    return fields | {"template_class": test_class, "wrappers": wrappers, "guessed": guessed}


def _is_device_class(test_class: str | None, suffix: DeviceSuffix) -> bool:
    """Whether class and method name one device. A word that is no known device needs more: TestNN.test_to_nn."""
    if not test_class or suffix.template_class(test_class) in (None, "Test"):
        return False
    return suffix.is_known or bool(suffix.dtypes) or not test_class.endswith(suffix.device.upper())


def _split_generated(stem: str, template_class: str | None, has_dtypes: bool) -> dict[str, Any]:
    over_operators = bool(_OPERATOR_SUITE.search(template_class or ""))
    plain = _split_parameters(stem, _FLAG, _NUMBER, _NOT_IN_AN_IDENTIFIER)
    possible = None
    for start, end, info in _registry_names(stem):
        template, rest = stem[: start - 1], stem[end + 1 :]
        if info.kind == "operator":
            distinctive = "." in info.full_name or info.name.startswith("_")
            generic = "OpInfo" in (template_class or "") or _OPERATOR_TEMPLATE.fullmatch(template)
            likely = generic or (distinctive and over_operators) or (not rest and (distinctive or over_operators))
        else:
            likely = has_dtypes
        if likely:
            head = _split_parameters(template, _FLAG, _NUMBER)
            return head | info.as_fields() | {"parameters": head["parameters"] + ((rest,) if rest else ())}
        if info.kind == "operator" and not rest:
            possible = possible or info.name
    return plain | ({"possible_operator": possible} if possible else {})


def _registry_names(stem: str) -> list[tuple[int, int, Info]]:
    """Registered names after the template's first word: those that end the stem first, then the longest."""
    cuts = [index for index, character in enumerate(stem) if character == "_"]
    found = [
        (start + 1, end, info)
        for position, start in enumerate(cuts[1:], 2)
        for end in (*cuts[position : position + 12], len(stem))
        for infos in registry().infos.values()
        if (info := infos.get(stem[start + 1 : end]))
    ]
    return sorted(found, key=lambda name: (name[2].kind == "operator", name[1] != len(stem), name[0] - name[1]))


def _split_parameters(stem: str, *signs: re.Pattern[str]) -> dict[str, Any]:
    start = min((found.start() for sign in signs if (found := sign.search(stem, len("test_")))), default=len(stem))
    rest = stem[start:].removeprefix("_")
    return {"template": stem[:start], "parameters": (rest,) if rest else ()}
