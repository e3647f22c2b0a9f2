"""Finds the template in a checkout that generates a test's name.

`GPUTests.test_add_cuda` might be written just so, be generated for a device, or be copied from another class. Each
such possibility is a Derivation. Several templates may fit one of them: `test_sparse_add_cpu` could be
`test_sparse_add`, or `test_sparse` over the operator `add`. Each candidate gets a Cost from how well its class and
decorators explain the name, and the cheapest wins.
"""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from triage.testnames.checkout import Checkout, SourceClass, SourceFile, argument, last_name
from triage.testnames.commands import TestToRun
from triage.testnames.mistakes import find_mistakes
from triage.testnames.pasted import TestReference
from triage.testnames.registry import COPY_TESTS, DEVICES, DeviceSuffix, has_device, registry, split_device, unwrap
from triage.testnames.template import Cost, Piece, TemplateMethod, strings

_MOST_FILES_FOR_A_BARE_NAME = 24  # files that are parsed for a method that is given without its class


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

    @property
    def only_for(self) -> list[str]:
        """The devices in `instantiate_device_type_tests(..., only_for=...)`."""
        return strings(argument(self.instantiation, 3, "only_for")) if self.instantiation else []


class _Candidate(NamedTuple):
    """A template that could have made the name, with the pieces that its decorators would have added."""

    derivation: Derivation
    template: TemplateMethod
    pieces: tuple[Piece, ...]
    cost: int
    is_template: bool = False  # whether the name is the template's own, which stands for all its cases


def trace(reference: TestReference, checkout: Checkout) -> tuple[dict[str, Any], TestToRun] | None:
    """Return the fields of a DecodedTest and the test to rerun, or None when no template makes this name."""
    method, _, pytest_id = reference.method.partition("[")
    with checkout.lock, suppress(RecursionError):  # source nested too deep to walk counts as unparsable
        candidates = _all_candidates(reference, reference.method, checkout)
        if pytest_id and not candidates:
            candidates = _all_candidates(reference, method, checkout)
        else:
            pytest_id = ""
        if not candidates:
            return None

        def rank(candidate: _Candidate) -> tuple[bool, int, int]:
            """Prefer the file that the text named, then the lowest cost, then the longest template name."""
            runner = candidate.derivation.runner
            return not (runner and _is_file(runner, reference.file)), candidate.cost, -len(candidate.template.node.name)

        best = min(candidates, key=rank)
        fields = _fields(best, [other for other in candidates if rank(other)[:2] == rank(best)[:2]])
        fields["parameters"] += (f"[{pytest_id}",) if pytest_id else ()
        return fields, _test_to_run(best, reference, checkout)
    return None


def home_of_class(name: str | None, file: str | None, checkout: Checkout) -> SourceFile | None:
    """Find the file that defines a class. If several do and `file` does not choose among them, return None."""
    with checkout.lock:
        sources = [found.source for found in checkout.classes(name)] if name else []
    sources = [source for source in sources if _is_file(source, file)] or sources
    return sources[0] if len(sources) == 1 else None


def _is_file(source: SourceFile, mentioned: str | None) -> bool:
    return mentioned is not None and source.file.removeprefix("test/") == mentioned.removeprefix("test/")


def _prefixes(name: str) -> Iterator[str]:
    """Yield a name and each shorter beginning of it: `test_a_b`, `test_a`, `test`."""
    while name:
        yield name
        name = name.rpartition("_")[0]


def _all_candidates(reference: TestReference, method: str, checkout: Checkout) -> list[_Candidate]:
    """Collect the candidates for a name. Without a class, search the files that define a test with which it begins."""
    if reference.test_class:
        return list(_candidates(_derivations_of_class(checkout, reference.test_class, method), checkout))
    candidates: list[_Candidate] = []
    seen: list[str] = []
    for prefix in _prefixes(method):
        files = [file for file in checkout.files_with(prefix) if file not in seen]
        files.sort(key=lambda file: not file.endswith((reference.file or "").removeprefix("test/")))
        for file in files[: _MOST_FILES_FOR_A_BARE_NAME - len(seen)]:
            seen.append(file)
            if source := checkout.source(file):
                candidates += _candidates(_derivations_in_file(checkout, source, method), checkout)
        if not reference.file and any(candidate.cost == Cost.EXACT for candidate in candidates):
            break
    return candidates


def _derivations_of_class(checkout: Checkout, test_class: str, method: str) -> Iterator[Derivation]:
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
    """Yield derivations through a wrapper that `registry` does not list.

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


def _derivations_in_file(checkout: Checkout, source: SourceFile, method: str) -> Iterator[Derivation]:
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
        ending = "".join(strings(argument(call, 2, "suffix")))
        if not ending:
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


def _candidates(derivations: Iterable[Derivation], checkout: Checkout) -> Iterator[_Candidate]:
    """Yield each template, in each derivation's class, whose name and decorators can account for the whole stem."""
    for derivation in derivations:
        tests = checkout.tests(derivation.origin)
        for name in filter(tests.__contains__, _prefixes(derivation.stem)):
            template = TemplateMethod(*tests[name])
            rest = derivation.stem.removeprefix(name)
            pieces = template.read(rest)
            is_generic = template.needs_device or derivation.origin.name in derivation.origin.source.instantiations
            awaits_device = is_generic and not derivation.device
            dtypes_fit = not derivation.dtypes or template.takes_dtypes or template.needs_device
            if not rest and not derivation.device and (awaits_device or pieces is None):
                yield _Candidate(derivation, template, (), derivation.cost + Cost.LIKELY, is_template=True)
            elif pieces is not None and not awaits_device and dtypes_fit:
                cost = derivation.cost + sum(map(_piece_cost, pieces)) + _device_and_dtype_cost(derivation, template)
                yield _Candidate(derivation, template, pieces, cost)


def _piece_cost(piece: Piece) -> int:
    """Charge for each further word of unexplained text, so that a template which explains some of them wins."""
    return piece.cost + (piece.text.count("_") if piece.cost == Cost.UNEXPLAINED else 0)


def _device_and_dtype_cost(derivation: Derivation, template: TemplateMethod) -> int:
    """Return the cost of a device or dtypes that the template does not list, or of dtypes that the name lacks."""
    if not derivation.by_device_type:
        return 0
    cost = Cost.UNEXPECTED if derivation.only_for and derivation.device not in derivation.only_for else 0
    if not derivation.dtypes:
        return cost + template.needs_dtypes * Cost.UNEXPLAINED + template.takes_dtypes * Cost.LIKELY
    return cost + (Cost.UNEXPECTED if template.rules_out(derivation.dtypes) else 0)


def _fields(best: _Candidate, tied: list[_Candidate]) -> dict[str, Any]:
    """Fill the fields of a DecodedTest from the best candidate. A field on which a tied one differs is a guess."""
    derivation, template = best.derivation, best.template
    fields: dict[str, Any] = {
        "template_class": derivation.origin.name or None,
        "template": template.node.name,
        "device": derivation.device,
        "dtypes": derivation.dtypes,
        "parameters": tuple(parameter for piece in best.pieces for parameter in piece.parameters),
        "wrappers": derivation.wrappers,
        "file": template.owner.source.file,
        "line": template.node.lineno,
        "defined_in": template.owner.name if template.owner.name != derivation.origin.name else None,
        "owners": (derivation.runner.owners if derivation.runner else ()) or template.owner.source.owners,
        "confined_to": template.confined_to or tuple(derivation.only_for),
        "mistakes": find_mistakes(template),
    }
    guessed = set()
    for piece in best.pieces:
        named = piece.entry.as_fields() if piece.entry else {}
        fields |= named
        guessed |= {"template", *(named or ["parameters"])} if piece.cost >= Cost.UNEXPLAINED else set()
    for other in tied:
        if other.derivation.origin.name != derivation.origin.name:
            guessed.add("template_class")
        if other.template.node.name != template.node.name:
            guessed |= {"template", *fields.keys() & {"operator"}}
        if other.template.owner.source.file != fields["file"]:
            guessed.add("file")
    return fields | {"guessed": guessed}


def _test_to_run(candidate: _Candidate, reference: TestReference, checkout: Checkout) -> TestToRun:
    derivation = candidate.derivation
    return TestToRun(
        reference.method,
        derivation.test_class if derivation.test_class or derivation.runner else None,
        derivation.runner.file if derivation.runner else reference.file,
        derivation.device if derivation.by_device_type else None,
        _neighbours(candidate, reference.method, checkout),
        candidate.is_template,
    )


def _neighbours(candidate: _Candidate, method: str, checkout: Checkout) -> tuple[str, ...] | None:
    """List the names that `-k` could confuse with this test: other classes, other templates and this template's cases.

    Return None when they cannot all be known.
    """
    derivation, name = candidate.derivation, candidate.template.node.name
    ends_in_a_parameter = bool(candidate.pieces) and method == derivation.stem
    if not derivation.runner or (ends_in_a_parameter and candidate.pieces[-1].cost >= Cost.PLAUSIBLE):
        return None
    ending = method.removeprefix(derivation.stem)
    names = [test + ending for test in checkout.tests(derivation.origin)] + ([f"{method}_"] if candidate.pieces else [])
    devices = [device.upper() for device in DEVICES if device == derivation.device or not derivation.device]
    for other in derivation.runner.classes:
        names += [other + device for device in devices] if other in derivation.runner.instantiations else [other]
    # Spell this template's other cases by changing one piece at a time.
    texts = [piece.text for piece in candidate.pieces]
    for index, (piece, part) in enumerate(zip(candidate.pieces, candidate.template.parts, strict=False)):
        others = registry().by_spelling[piece.entry.kind] if piece.entry else part.listed
        names += ["_".join(filter(None, [name, *texts[:index], text, *texts[index + 1 :]])) + ending for text in others]
    return tuple(names)
