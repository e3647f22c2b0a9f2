"""A program written against release 1.0.0 keeps working: its names, parameters and attributes are all still there."""

import dataclasses
import inspect
import json
from importlib import import_module
from pathlib import Path

import pytest

RELEASED = Path(__file__).parent / "data/interface-1.0.0.json"


def parameters(function):
    """In order. One that may be left out ends in `=`."""
    found = inspect.signature(function).parameters.values()
    return [each.name + "=" * (each.default is not each.empty or each.kind >= each.VAR_KEYWORD) for each in found]


def describe(thing):
    """The parameters of a function, or of a class and each of its public members."""
    if not inspect.isclass(thing):
        return {"()": parameters(thing)} if inspect.isfunction(thing) else {}
    members = {name: [] for name in (*getattr(thing, "model_fields", ()), *getattr(thing, "__members__", ()))}
    if dataclasses.is_dataclass(thing):
        members |= {"()": parameters(thing)} | {field.name: [] for field in dataclasses.fields(thing)}
    elif inspect.isfunction(vars(thing).get("__init__")):
        members["()"] = parameters(thing)
    for name, member in vars(thing).items():
        if not name.startswith(("_", "model_config")):
            members.setdefault(name, parameters(member) if inspect.isfunction(member) else [])
    return members


@pytest.mark.parametrize(
    ("path", "released"), json.loads(RELEASED.read_text()).items(), ids=lambda value: str(value)[:40]
)
def test_a_released_name_takes_what_it_took(path, released):
    module, _, name = path.rpartition(".")
    thing = getattr(import_module(module), name)
    present = describe(thing)
    for member, old in released.items():
        assert member in present or hasattr(thing, member), member
        new = present.get(member, [])
        assert [each.rstrip("=") for each in new[: len(old)]] == [each.rstrip("=") for each in old], member
        assert {each for each in new if not each.endswith("=")} <= set(old), f"{member} needs more than it did"
