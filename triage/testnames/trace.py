"""Traces a generated test name to its template, and finds the mistakes in that which look like hardware faults."""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from triage.testnames.checkout import Checkout
from triage.testnames.commands import TestToRun
from triage.testnames.derivations import Derivation, derivations_in_file, derivations_of_class
from triage.testnames.name_parts import Cost, Piece, read_parts, total_cost
from triage.testnames.pasted import TestReference
from triage.testnames.registry import registry
from triage.testnames.source import SourceFile, argument, last_name
from triage.testnames.suffixes import DEVICES
from triage.testnames.template import TemplateMethod

# Finds the two mistakes in a template that look like hardware faults (T3).
# One is `torch.randn(..., dtype=dtype)` in a test that also runs with integers. The other is "cuda" written where the
# test's `device` argument belongs.

_FLOAT_ONLY_FUNCTIONS = ("randn", "rand", "randn_like", "rand_like")
_CUDA = re.compile(r"cuda(?::\d+)?")
_ABOUT_DTYPE = re.compile("dtype|floating|complex")
_ABOUT_DEVICE = re.compile("device|cuda", re.IGNORECASE)
# Functions in which a positional "cuda" chooses the device, as in `x.to("cuda")`.
_TAKE_A_DEVICE = ("to", "device", "make_tensor", "set_default_device", "Generator", "autocast")


def find_mistakes(template: TemplateMethod) -> tuple[str, ...]:
    """Return one sentence for each kind of mistake that the template makes, with the line that it is on."""
    body, mistakes = template.node.body, []
    if template.takes_dtypes and template.may_be_integral:
        dtype_variables = _dtype_variables(template)
        nodes = _unguarded(body, _ABOUT_DTYPE, stop_at_early_exit=True)
        calls = (node for node in nodes if isinstance(node, ast.Call))
        if call := next((call for call in calls if _draws_floats(call, dtype_variables)), None):
            mistakes.append(
                f"Line {call.lineno} calls torch.{last_name(_function_called(call))} with the test's dtype, "
                "which fails for integers and booleans; make_tensor works for every dtype."
            )
    if template.arguments & {"device", "devices"}:
        nodes = _unguarded(body, _ABOUT_DEVICE, stop_at_early_exit=False)
        lines = (node.lineno for node in nodes if isinstance(node, ast.Call | ast.Assign) and _picks_cuda(node))
        if line := min(lines, default=None):
            mistakes.append(f'Line {line} hard-codes "cuda" in place of the device argument.')
    return tuple(mistakes)


def _unguarded(body: list[ast.stmt], subject: re.Pattern[str], *, stop_at_early_exit: bool) -> Iterator[ast.AST]:
    """Yield the nodes of a body, except where its author has already allowed for the subject (dtype or device).

    That leaves out an `if` whose condition mentions the subject, and `with self.assertRaises(...)`. With
    `stop_at_early_exit`, it also leaves out all that follows such an `if` when it returns, raises or skips the test.
    """
    for statement in body:
        pending: list[ast.AST] = [statement]
        while pending:
            node = pending.pop()
            if isinstance(node, ast.If | ast.IfExp) and subject.search(ast.unparse(node.test)):
                if stop_at_early_exit and isinstance(node, ast.If) and _ends_the_test(node.body[-1]):
                    return
            elif not (isinstance(node, ast.With) and last_name(node.items[0].context_expr).startswith("assertRaises")):
                yield node
                pending += ast.iter_child_nodes(node)


def _ends_the_test(statement: ast.stmt) -> bool:
    skips = isinstance(statement, ast.Expr) and "skip" in last_name(statement.value)
    return skips or isinstance(statement, ast.Return | ast.Raise)


def _dtype_variables(template: TemplateMethod) -> set[str]:
    """Name the variables that hold the test's dtype: `dtype`, `dtypes`, and `a` and `b` after `a, b = dtypes`."""
    names = {"dtype", "dtypes"}
    for node in ast.walk(template.node):
        if isinstance(node, ast.Assign) and _variable_name(node.value) in names:
            names |= {name.id for name in ast.walk(node.targets[0]) if isinstance(name, ast.Name)}
    return names


def _variable_name(node: ast.expr) -> str | None:
    """Return "x" for `x` or `x[0]`, and None for any other expression."""
    node = node.value if isinstance(node, ast.Subscript) else node
    return node.id if isinstance(node, ast.Name) else None


def _draws_floats(call: ast.Call, dtype_variables: set[str]) -> bool:
    """Say whether this is a call such as `torch.randn(..., dtype=dtype)`."""
    function = _function_called(call)
    of_torch = isinstance(function, ast.Attribute) and last_name(function.value) == "torch"
    passes_dtype = any(
        keyword.arg == "dtype" and _variable_name(keyword.value) in dtype_variables for keyword in call.keywords
    )
    return of_torch and last_name(function) in _FLOAT_ONLY_FUNCTIONS and passes_dtype


def _picks_cuda(node: ast.Call | ast.Assign) -> bool:
    """Say whether this is code such as `device = "cuda"`, `x.cuda()`, `x.to("cuda")` or `f(device="cuda")`."""
    if isinstance(node, ast.Assign):
        return _is_cuda(node.value)
    if isinstance(node.func, ast.Attribute) and node.func.attr == "cuda":
        return True
    by_keyword = [keyword.value for keyword in node.keywords if keyword.arg in ("device", "device_type")]
    return any(map(_is_cuda, by_keyword + (node.args if last_name(node) in _TAKE_A_DEVICE else [])))


def _is_cuda(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str) and bool(_CUDA.fullmatch(node.value))


def _function_called(call: ast.Call) -> ast.expr:
    """Return `f` for both `f(...)` and `partial(f, ...)`."""
    return call.args[0] if last_name(call) == "partial" and call.args else call.func


# Finds the template in a checkout that generates a test's name.
# Several templates may fit: `test_sparse_add_cpu` could be `test_sparse_add`, or `test_sparse` over the operator `add`.
# Each candidate gets a Cost from how well its class and decorators explain the name, and the cheapest wins.

_MOST_FILES_FOR_A_BARE_NAME = 24  # files that are parsed for a method that is given without its class


@dataclass(frozen=True)
class _TemplateMatch:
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

        def rank(candidate: _TemplateMatch) -> tuple[bool, int, int]:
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


def _all_candidates(reference: TestReference, method: str, checkout: Checkout) -> list[_TemplateMatch]:
    """Collect the candidates for a name. Without a class, search the files that define a test with which it begins."""
    if reference.test_class:
        return list(_candidates(derivations_of_class(checkout, reference.test_class, method), checkout))
    candidates: list[_TemplateMatch] = []
    seen: list[str] = []
    for prefix in _prefixes(method):
        files = [file for file in checkout.files_with(prefix) if file not in seen]
        files.sort(key=lambda file: not file.endswith((reference.file or "").removeprefix("test/")))
        for file in files[: _MOST_FILES_FOR_A_BARE_NAME - len(seen)]:
            seen.append(file)
            if source := checkout.source(file):
                candidates += _candidates(derivations_in_file(checkout, source, method), checkout)
        if not reference.file and any(candidate.cost == Cost.EXACT for candidate in candidates):
            break
    return candidates


def _candidates(derivations: Iterable[Derivation], checkout: Checkout) -> Iterator[_TemplateMatch]:
    """Yield each template, in each derivation's class, whose name and decorators can account for the whole stem."""
    for derivation in derivations:
        tests = checkout.tests(derivation.origin)
        for name in filter(tests.__contains__, _prefixes(derivation.stem)):
            template = checkout.template(*tests[name])
            rest = derivation.stem.removeprefix(name)
            pieces = read_parts(template.parts, rest)
            is_generic = template.needs_device or derivation.origin.name in derivation.origin.source.instantiations
            awaits_device = is_generic and not derivation.device
            dtypes_fit = not derivation.dtypes or template.takes_dtypes or template.needs_device
            if not rest and not derivation.device and (awaits_device or pieces is None):
                yield _TemplateMatch(derivation, template, (), derivation.cost + Cost.LIKELY, is_template=True)
            elif pieces is not None and not awaits_device and dtypes_fit:
                cost = derivation.cost + total_cost(pieces) + _device_and_dtype_cost(derivation, template)
                yield _TemplateMatch(derivation, template, pieces, cost)


def _device_and_dtype_cost(derivation: Derivation, template: TemplateMethod) -> int:
    """Return the cost of a device or dtypes that the template does not list, or of dtypes that the name lacks."""
    if not derivation.by_device_type:
        return 0
    only_for = _only_for(derivation, template)
    cost = Cost.UNEXPECTED if only_for and derivation.device not in only_for else 0
    if not derivation.dtypes:
        return cost + template.needs_dtypes * Cost.UNEXPLAINED + template.takes_dtypes * Cost.LIKELY
    choices = [tuple(dtype.name for dtype in choice) for choice in template.dtypes or ()]
    return cost + (Cost.UNEXPECTED if choices and derivation.dtypes not in choices else 0)


def _only_for(derivation: Derivation, template: TemplateMethod) -> list[str]:
    """List the devices in `instantiate_device_type_tests(..., only_for=...)`."""
    return template.devices(argument(derivation.instantiation, 3, "only_for")) if derivation.instantiation else []


def _fields(best: _TemplateMatch, tied: list[_TemplateMatch]) -> dict[str, Any]:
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
        "confined_to": template.confined_to or tuple(_only_for(derivation, template)),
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


def _test_to_run(candidate: _TemplateMatch, reference: TestReference, checkout: Checkout) -> TestToRun:
    derivation = candidate.derivation
    return TestToRun(
        reference.method,
        derivation.test_class if derivation.test_class or derivation.runner else None,
        derivation.runner.file if derivation.runner else reference.file,
        derivation.device if derivation.by_device_type else None,
        _neighbours(candidate, reference.method, checkout),
        candidate.is_template,
    )


def _neighbours(candidate: _TemplateMatch, method: str, checkout: Checkout) -> tuple[str, ...] | None:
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
        others = (
            part.listed if piece.cost == Cost.EXACT or not piece.entry else registry().by_spelling[piece.entry.kind]
        )
        names += ["_".join(filter(None, [name, *texts[:index], text, *texts[index + 1 :]])) + ending for text in others]
    return tuple(names)
