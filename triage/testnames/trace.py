"""Finds the template in a checkout that generates a name."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from triage.testnames.checkout import Checkout
from triage.testnames.commands import TestToRun
from triage.testnames.mistakes import find_mistakes
from triage.testnames.parts import ANYTHING, LIKELY, LISTED, SHAPED, UNEXPECTED, Piece, read_parts, total_cost
from triage.testnames.pasted import Reference
from triage.testnames.registry import registry
from triage.testnames.source import SourceFile, argument
from triage.testnames.suffixes import DEVICES
from triage.testnames.suites import Suite, suites_in_file, suites_of_class
from triage.testnames.template import TemplateMethod

_MOST_FILES_FOR_A_BARE_NAME = 24


@dataclass(frozen=True)
class _Reading:
    suite: Suite
    template: TemplateMethod
    pieces: tuple[Piece, ...]
    cost: int
    is_template: bool = False  # the name is the template's own, which stands for all its cases


def trace(reference: Reference, checkout: Checkout) -> tuple[dict[str, Any], TestToRun] | None:
    """Fields of a DecodedTest and the case to rerun, or None when no template makes this name."""
    method, _, pytest_id = reference.method.partition("[")
    with checkout.lock, suppress(RecursionError):  # source nested too deep to walk counts as unparsable
        readings = _all_readings(reference, reference.method, checkout)
        if pytest_id and not readings:
            readings = _all_readings(reference, method, checkout)
        else:
            pytest_id = ""
        if not readings:
            return None

        def rank(reading: _Reading) -> tuple[bool, int, int]:
            runner = reading.suite.runner
            return not (runner and _is_file(runner, reference.file)), reading.cost, -len(reading.template.node.name)

        best = min(readings, key=rank)
        fields = _fields(best, [other for other in readings if rank(other)[:2] == rank(best)[:2]])
        fields["parameters"] += (f"[{pytest_id}",) if pytest_id else ()
        return fields, _case(best, reference, checkout)
    return None


def home_of_class(name: str | None, file: str | None, checkout: Checkout) -> SourceFile | None:
    """The file of a class, when there is no doubt which."""
    with checkout.lock:
        sources = [found.source for found in checkout.classes(name)] if name else []
    sources = [source for source in sources if _is_file(source, file)] or sources
    return sources[0] if len(sources) == 1 else None


def _is_file(source: SourceFile, mentioned: str | None) -> bool:
    return mentioned is not None and source.file.removeprefix("test/") == mentioned.removeprefix("test/")


def _prefixes(name: str) -> Iterator[str]:
    """Longest first."""
    while name:
        yield name
        name = name.rpartition("_")[0]


def _all_readings(reference: Reference, method: str, checkout: Checkout) -> list[_Reading]:
    if reference.test_class:
        return list(_readings(suites_of_class(checkout, reference.test_class, method), checkout))
    readings: list[_Reading] = []
    seen: list[str] = []
    for prefix in _prefixes(method):
        files = [file for file in checkout.files_with(prefix) if file not in seen]
        files.sort(key=lambda file: not file.endswith((reference.file or "").removeprefix("test/")))
        for file in files[: _MOST_FILES_FOR_A_BARE_NAME - len(seen)]:
            seen.append(file)
            if source := checkout.source(file):
                readings += _readings(suites_in_file(checkout, source, method), checkout)
        if not reference.file and any(reading.cost == LISTED for reading in readings):
            break
    return readings


def _readings(suites: Iterable[Suite], checkout: Checkout) -> Iterator[_Reading]:
    for suite in suites:
        tests = checkout.tests(suite.origin)
        for name in filter(tests.__contains__, _prefixes(suite.stem)):
            template = checkout.template(*tests[name])
            rest = suite.stem.removeprefix(name)
            pieces = read_parts(template.parts, rest)
            is_generic = template.needs_device or suite.origin.name in suite.origin.source.instantiations
            awaits_device = is_generic and not suite.device
            dtypes_fit = not suite.dtypes or template.takes_dtypes or template.needs_device
            if not rest and not suite.device and (awaits_device or pieces is None):
                yield _Reading(suite, template, (), suite.cost + LIKELY, is_template=True)
            elif pieces is not None and not awaits_device and dtypes_fit:
                yield _Reading(suite, template, pieces, suite.cost + total_cost(pieces) + _misfit(suite, template))


def _misfit(suite: Suite, template: TemplateMethod) -> int:
    """How badly the name's device and dtypes suit the template."""
    if not suite.by_device_type:
        return 0
    only_for = _only_for(suite, template)
    cost = UNEXPECTED if only_for and suite.device not in only_for else 0
    if not suite.dtypes:
        return cost + template.needs_dtypes * ANYTHING + template.takes_dtypes * LIKELY
    choices = [tuple(dtype.name for dtype in choice) for choice in template.dtypes or ()]
    return cost + (UNEXPECTED if choices and suite.dtypes not in choices else 0)


def _only_for(suite: Suite, template: TemplateMethod) -> list[str]:
    return template.devices(argument(suite.instantiation, 3, "only_for")) if suite.instantiation else []


def _fields(best: _Reading, equals: list[_Reading]) -> dict[str, Any]:
    suite, template = best.suite, best.template
    fields: dict[str, Any] = {
        "template_class": suite.origin.name or None,
        "template": template.node.name,
        "device": suite.device,
        "dtypes": suite.dtypes,
        "parameters": tuple(parameter for piece in best.pieces for parameter in piece.parameters),
        "wrappers": suite.wrappers,
        "file": template.owner.source.file,
        "line": template.node.lineno,
        "defined_in": template.owner.name if template.owner.name != suite.origin.name else None,
        "owners": (suite.runner.owners if suite.runner else ()) or template.owner.source.owners,
        "confined_to": template.confined_to or tuple(_only_for(suite, template)),
        "mistakes": find_mistakes(template),
    }
    guessed = set()
    for piece in best.pieces:
        named = piece.info.as_fields() if piece.info else {}
        fields |= named
        guessed |= {"template", *(named or ["parameters"])} if piece.cost >= ANYTHING else set()
    for other in equals:
        if other.suite.origin.name != suite.origin.name:
            guessed.add("template_class")
        if other.template.node.name != template.node.name:
            guessed |= {"template", *fields.keys() & {"operator"}}
        if other.template.owner.source.file != fields["file"]:
            guessed.add("file")
    return fields | {"guessed": guessed}


def _case(reading: _Reading, reference: Reference, checkout: Checkout) -> TestToRun:
    suite = reading.suite
    return TestToRun(
        reference.method,
        suite.test_class if suite.test_class or suite.runner else None,
        suite.runner.file if suite.runner else reference.file,
        suite.device if suite.by_device_type else None,
        _neighbours(reading, reference.method, checkout),
        reading.is_template,
    )


def _neighbours(reading: _Reading, method: str, checkout: Checkout) -> tuple[str, ...] | None:
    """The names that `-k` could confuse with this case: other classes, other templates and this template's cases."""
    suite, name = reading.suite, reading.template.node.name
    ends_in_a_parameter = bool(reading.pieces) and method == suite.stem
    if not suite.runner or (ends_in_a_parameter and reading.pieces[-1].cost >= SHAPED):
        return None
    ending = method.removeprefix(suite.stem)
    names = [test + ending for test in checkout.tests(suite.origin)] + ([f"{method}_"] if reading.pieces else [])
    for other in suite.runner.classes:
        made = other in suite.runner.instantiations
        names += [other + device.upper() for device in DEVICES if device == suite.device or not suite.device if made]
        names += [] if made else [other]
    texts = [piece.text for piece in reading.pieces]
    for index, (piece, part) in enumerate(zip(reading.pieces, reading.template.parts, strict=False)):
        others = part.listed if piece.cost == LISTED or not piece.info else registry().infos[piece.info.kind]
        names += ["_".join(filter(None, [name, *texts[:index], text, *texts[index + 1 :]])) + ending for text in others]
    return tuple(names)
