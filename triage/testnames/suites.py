"""The ways in which a class and a method that CI reports could have come from a class in the checkout."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace

from triage.testnames.checkout import Checkout
from triage.testnames.parts import LIKELY, SHAPED
from triage.testnames.source import SourceClass, SourceFile, argument, last_name
from triage.testnames.suffixes import COPY_TESTS, DEVICES, DeviceSuffix, has_device, split_device, unwrap
from triage.testnames.values import evaluate


@dataclass(frozen=True)
class Suite:
    origin: SourceClass  # has or inherits the template
    test_class: str  # as it is called when run
    stem: str  # the method without device, dtypes and wrappers
    runner: SourceFile | None  # the file that makes `test_class`
    device: str | None = None
    dtypes: tuple[str, ...] = ()
    instantiation: ast.Call | None = None
    by_device_type: bool = False
    wrappers: tuple[str, ...] = ()
    cost: int = 0


def suites_of_class(checkout: Checkout, test_class: str, method: str) -> Iterator[Suite]:
    yield from _unwrapped_suites(checkout, test_class, method)
    inner_class, inner_method, wrappers = unwrap(test_class, method)
    if inner_class and wrappers:
        for suite in _unwrapped_suites(checkout, inner_class, inner_method):
            runner, _ = checkout.wrapping(test_class.replace(inner_class, "", 1), suite.origin.name)
            yield replace(suite, test_class=test_class, runner=runner, wrappers=(*wrappers, *suite.wrappers))
    else:
        yield from _patched(checkout, test_class, method)


def _patched(checkout: Checkout, test_class: str, method: str) -> Iterator[Suite]:
    """A wrapper that is not well known: `make_test_cls_with_patches(Class, "Prefix", "_ending")`."""
    for cut in range(1, len(test_class)):
        if checkout.files_with(inner_class := test_class[cut:]):
            runner, endings = checkout.wrapping(test_class[:cut], inner_class)
            for ending in filter(method.endswith, endings):
                for suite in _unwrapped_suites(checkout, inner_class, method.removesuffix(ending)):
                    yield replace(suite, test_class=test_class, runner=runner, wrappers=(ending[1:], *suite.wrappers))


def suites_in_file(checkout: Checkout, source: SourceFile, method: str) -> Iterator[Suite]:
    """For a method given without its class."""
    suffix = split_device(method) if has_device(method) else None
    bases = {last_name(base) for other in source.classes.values() for base in other.bases}
    _, inner_method, wrappers = unwrap(None, suffix.stem if suffix else method)
    for origin in source.classes.values():
        is_mixin = origin.name in bases and origin.name not in source.instantiations
        if origin.bases or not origin.name or origin.name.startswith("Test"):
            yield Suite(origin, origin.name, method, source, cost=is_mixin * LIKELY)
        else:  # no runner collects this class, and the one that inherits from it may be anywhere
            yield Suite(origin, "", method, None, cost=LIKELY)
        yield from _copied(checkout, origin, method)
        if suffix and origin.name:
            suite = _by_device_type(checkout, origin, suffix.test_class(origin.name), suffix)
            yield replace(suite, cost=suite.cost + (0 if suite.instantiation else SHAPED))
        if wrappers:  # the wrapped class is made in a file that the bare name does not lead to
            plain = Suite(origin, "", inner_method, None)
            for suite in _copied(checkout, origin, f"{inner_method}_{suffix.device}") if suffix else [plain]:
                yield replace(suite, test_class="", runner=None, wrappers=(*suite.wrappers, *wrappers), cost=LIKELY)


def _unwrapped_suites(checkout: Checkout, test_class: str, method: str) -> Iterator[Suite]:
    suffix = split_device(method)
    if suffix and (template_class := suffix.template_class(test_class)):
        for origin in checkout.classes(template_class):
            yield _by_device_type(checkout, origin, test_class, suffix)
    for origin in checkout.classes(test_class):
        yield Suite(origin, test_class, method, origin.source)
        yield from _copied(checkout, origin, method)
        if suffix and has_device(method):  # the template's class, written before a generated method
            suite = _by_device_type(checkout, origin, suffix.test_class(test_class), suffix)
            yield from [replace(suite, cost=suite.cost + LIKELY)] if suite.instantiation else []
    for device in DEVICES:  # the generator leaves an inherited test's name as it is
        for origin in checkout.classes(test_class[: -len(device)]) if test_class.endswith(device.upper()) else ():
            suite = _by_device_type(checkout, origin, test_class, DeviceSuffix(method, device, ()))
            if suite.instantiation and method not in origin.tests and method in checkout.tests(origin):
                yield replace(suite, cost=suite.cost + SHAPED)


def _by_device_type(checkout: Checkout, origin: SourceClass, test_class: str, suffix: DeviceSuffix) -> Suite:
    suite = Suite(origin, test_class, suffix.stem, origin.source, suffix.device, suffix.dtypes, by_device_type=True)
    if call := origin.source.instantiations.get(origin.name):
        return replace(suite, instantiation=call)
    for source in filter(None, map(checkout.source, checkout.files_with(origin.name))):
        call = source.instantiations.get(origin.name)
        if call and origin.name not in source.classes:
            return replace(suite, runner=source, instantiation=call)
    return replace(suite, cost=LIKELY)


def _copied(checkout: Checkout, receiver: SourceClass, method: str) -> Iterator[Suite]:
    """Inductor's `copy_tests(Template, Receiver, "cuda")`. Its last argument is often a variable for the GPU's type."""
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
            suite = Suite(origin, receiver.name, stem, source, device, wrappers=(COPY_TESTS,))
            _, inner_stem, wrappers = unwrap(receiver.name, stem)
            yield replace(suite, stem=inner_stem, wrappers=(COPY_TESTS, *wrappers))
            yield from [replace(suite, cost=LIKELY)] if wrappers else []
