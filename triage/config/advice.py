"""Says where a configuration file is wrong, and which spelling was probably meant."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from triage.support.errors import MOST_PROBLEMS_SHOWN, key_path
from triage.support.wording import named

_SLIP = 0.8  # difflib's likeness from which a name is taken for a slip of the fingers
_UNLIKE = 0.6  # below this likeness the nearest name is a poor guess, so all the names are listed too
_MOST_NAMES_LISTED = 20
_LONGEST_QUOTATION = 80  # characters


def slip_for(name: str, valid: Sequence[str], likeness: float = _SLIP) -> str | None:
    """The valid name that this one seems to be a misspelling of, or None if it is valid or like none of them."""
    return None if name in valid else _nearest(name, valid, likeness)


def suggestion(name: str, valid: Iterable[str]) -> str:
    """A sentence that names the nearest valid name, to end a message with. It is empty when there is none."""
    names = list(dict.fromkeys(valid))
    if not (found := _nearest(name, names)):
        return ""
    if 1 < len(names) <= _MOST_NAMES_LISTED and not _nearest(name, names, _UNLIKE):
        return f" The nearest is {found!r}, out of {', '.join(map(repr, names))}."
    return f" The nearest is {found!r}."


def describe_mistakes(error: ValidationError, shape: type[BaseModel]) -> str:
    """Pydantic's findings as `key: problem`, each misspelling with its nearest valid spelling."""
    return named((_describe(dict(problem), shape) for problem in error.errors()), MOST_PROBLEMS_SHOWN, " ")


def syntax_advice(error: Exception, text: str) -> str:
    """Quote the line that a parser refused, which also shows a no-break space or a curly quotation mark in it."""
    place = re.search(r"line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1].strip(" \t\r") if place else ""
    return f"Mend the syntax at {line[:_LONGEST_QUOTATION]!r}." if line else "Mend the syntax there."


def _nearest(name: str, valid: Iterable[str], likeness: float = 0.0) -> str | None:
    spellings = {each.casefold(): each for each in valid}
    found = get_close_matches(name.casefold(), spellings, n=1, cutoff=likeness)
    return spellings[found[0]] if found else None


def _describe(problem: dict[str, Any], shape: type[BaseModel]) -> str:
    place = [part for part in problem["loc"] if part != "[key]"]
    text = f"{problem['msg'].removeprefix('Value error, ')}."
    if problem["type"] == "extra_forbidden":
        text = f"unknown key.{_advice_on_key(place, shape)}"
    elif problem["type"] == "literal_error" and isinstance(problem["input"], str):
        valid = re.findall(r"'([\w ]+)'", problem["ctx"]["expected"])
        given = problem["input"][:_LONGEST_QUOTATION]
        text = f"{given!r} is unknown.{suggestion(given, valid)}" if valid else f"{text} Leave out the quotes."
    elif problem["type"] == "model_type" and problem["input"] is False:
        text = f'it must be a table. To switch a step off, write off = ["{place[-1]}"] at the top of the file.'
    elif problem["type"] == "string_type":
        text = "it must be text, in quotes."
    elif problem["type"] == "tuple_type":
        text = "write each rule under [[rules]], in double brackets." if place == ["rules"] else "it must be a list."
    return f"{key_path(place)}: {text}" if place else text


def _advice_on_key(place: list[str | int], shape: type[BaseModel]) -> str:
    key = str(place[-1])
    if len(place) > 1 and key in ("off", "extends"):
        return " Move it to the top of the file, above every table."
    if len(place) == 2 and key == "enabled":
        return f' To switch a step off, write off = ["{place[0]}"] at the top of the file.'
    for part in place[:-1]:
        if part in shape.model_fields:
            shape = _table_in(shape.model_fields[str(part)].annotation) or shape
    return suggestion(key, (field.alias or name for name, field in shape.model_fields.items()))


def _table_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_table_in, get_args(annotation))), None)
