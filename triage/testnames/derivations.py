"""Lists the ways in which a class and method that CI reports could have come from a class in the checkout.

`GPUTests.test_add_cuda` might be written just so, be generated for a device, or be copied from another class. This
module proposes each possibility, and `trace` looks for a template that bears it out.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace

from triage.testnames.checkout import Checkout
from triage.testnames.expressions import evaluate
from triage.testnames.name_parts import Cost
from triage.testnames.source import SourceClass, SourceFile, argument, last_name
from triage.testnames.suffixes import COPY_TESTS, DEVICES, DeviceSuffix, has_device, split_device, unwrap


@dataclass(frozen=True)
class Derivation:
    """One way in which a reported test could have been made from a class in the source."""

    origin: SourceClass  # the class that has or inherits the template
    test_class: str  # the class's name when it runs; empty when unknown, or for a plain function
    stem: str  # the method without device, dtypes and wrappers
    runner: SourceFile | None  # the file that makes `test_class`, and so the one to run
    device: str | None = None
    dtypes: tuple[str, ...] = ()
    instantiation: ast.Call | None = None  # the call of `instantiate_device_type_tests`, if it was found
    by_device_type: bool = False  # whether that generator is taken to have made the class, found or not
    wrappers: tuple[str, ...] = ()
    cost: int = Cost.EXACT


def derivations_of_class(checkout: Checkout, test_class: str, method: str) -> Iterator[Derivation]:
    """Yield the derivations of a method whose class is given."""
    yield from _unwrapped_derivations(checkout, test_class, method)
    inner_class, inner_method, wrappers = unwrap(test_class, method)
    if inner_class and wrappers:
        for derivation in _unwrapped_derivations(checkout, inner_class, inner_method):
            runner, _ = checkout.wrapping(test_class.replace(inner_class, "", 1), derivation.origin.name)
            yield replace(derivation, test_class=test_class, runner=runner, wrappers=(*wrappers, *derivation.wrappers))
    else:
        yield from _through_unknown_wrapper(checkout, test_class, method)


def _through_unknown_wrapper(checkout: Checkout, test_class: str, method: str) -> Iterator[Derivation]:
    """Yield derivations through a wrapper that `suffixes` does not list.

    Such a wrapper is made by `make_test_cls_with_patches(Class, "Prefix", "_ending")`, so each way to cut the class's
    name into a prefix and a class of the checkout is tried.
    """
    for cut in range(1, len(test_class)):
        if checkout.files_with(inner_class := test_class[cut:]):
            runner, endings = checkout.wrapping(test_class[:cut], inner_class)
            for ending in filter(method.endswith, endings):
                for derivation in _unwrapped_derivations(checkout, inner_class, method.removesuffix(ending)):
                    yield replace(
                        derivation, test_class=test_class, runner=runner, wrappers=(ending[1:], *derivation.wrappers)
                    )


def derivations_in_file(checkout: Checkout, source: SourceFile, method: str) -> Iterator[Derivation]:
    """Yield the derivations of a method whose class is not given, from every class in one file."""
    suffix = split_device(method) if has_device(method) else None
    bases = {last_name(base) for other in source.classes.values() for base in other.bases}
    _, inner_method, wrappers = unwrap(None, suffix.stem if suffix else method)
    for origin in source.classes.values():
        is_mixin = origin.name in bases and origin.name not in source.instantiations
        if origin.bases or not origin.name or origin.name.startswith("Test"):
            yield Derivation(origin, origin.name, method, source, cost=is_mixin * Cost.LIKELY)
        else:  # pytest does not collect this mixin, and the class that inherits from it may be in any file
            yield Derivation(origin, "", method, None, cost=Cost.LIKELY)
        yield from _copied(checkout, origin, method)
        if suffix and origin.name:
            derivation = _by_device_type(checkout, origin, suffix.test_class(origin.name), suffix)
            yield replace(
                derivation, cost=derivation.cost + (Cost.EXACT if derivation.instantiation else Cost.PLAUSIBLE)
            )
        if wrappers:  # the wrapped class is made in a file that the bare name does not lead to
            plain = Derivation(origin, "", inner_method, None)
            for derivation in _copied(checkout, origin, f"{inner_method}_{suffix.device}") if suffix else [plain]:
                yield replace(
                    derivation, test_class="", runner=None, wrappers=(*derivation.wrappers, *wrappers), cost=Cost.LIKELY
                )


def _unwrapped_derivations(checkout: Checkout, test_class: str, method: str) -> Iterator[Derivation]:
    """Yield the derivations that need no wrapped class: generated for a device, written as it is, or copied."""
    suffix = split_device(method)
    if suffix and (template_class := suffix.template_class(test_class)):
        for origin in checkout.classes(template_class):
            yield _by_device_type(checkout, origin, test_class, suffix)
    for origin in checkout.classes(test_class):
        yield Derivation(origin, test_class, method, origin.source)
        yield from _copied(checkout, origin, method)
        if suffix and has_device(method):  # someone wrote `TestNN.test_a_cpu` for `TestNNCPU.test_a_cpu`
            derivation = _by_device_type(checkout, origin, suffix.test_class(test_class), suffix)
            yield from [replace(derivation, cost=derivation.cost + Cost.LIKELY)] if derivation.instantiation else []
    for device in DEVICES:  # an inherited test gets no device in its name, although its class does
        for origin in checkout.classes(test_class[: -len(device)]) if test_class.endswith(device.upper()) else ():
            derivation = _by_device_type(checkout, origin, test_class, DeviceSuffix(method, device, ()))
            if derivation.instantiation and method not in origin.tests and method in checkout.tests(origin):
                yield replace(derivation, cost=derivation.cost + Cost.PLAUSIBLE)


def _by_device_type(checkout: Checkout, origin: SourceClass, test_class: str, suffix: DeviceSuffix) -> Derivation:
    """Derive a test through `instantiate_device_type_tests`, whose call may be in a file that imports the class."""
    derivation = Derivation(
        origin, test_class, suffix.stem, origin.source, suffix.device, suffix.dtypes, by_device_type=True
    )
    if call := origin.source.instantiations.get(origin.name):
        return replace(derivation, instantiation=call)
    for source in filter(None, map(checkout.source, checkout.files_with(origin.name))):
        call = source.instantiations.get(origin.name)
        if call and origin.name not in source.classes:
            return replace(derivation, runner=source, instantiation=call)
    return replace(derivation, cost=Cost.LIKELY)


def _copied(checkout: Checkout, receiver: SourceClass, method: str) -> Iterator[Derivation]:
    """Yield the derivations through Inductor's `copy_tests(Template, Receiver, "cuda")`.

    The last argument is often a variable for the GPU's type. Any device but the CPU is then accepted.
    """
    source = receiver.source
    for call in source.copies.get(receiver.name, ()):
        ending = evaluate(argument(call, 2, "suffix"), source.namespace)
        if not isinstance(ending, str):
            ending = method.rpartition("_")[2]
            if ending not in DEVICES or ending == "cpu":
                continue
        origin = checkout.resolve(argument(call, 0, "my_cls"), source)
        if origin and method.endswith(f"_{ending}"):
            stem = method.removesuffix(f"_{ending}")
            device = next((word for word in ending.split("_") if word in DEVICES), None)
            derivation = Derivation(origin, receiver.name, stem, source, device, wrappers=(COPY_TESTS,))
            _, inner_stem, wrappers = unwrap(receiver.name, stem)
            yield replace(derivation, stem=inner_stem, wrappers=(COPY_TESTS, *wrappers))
            yield from [replace(derivation, cost=Cost.LIKELY)] if wrappers else []
