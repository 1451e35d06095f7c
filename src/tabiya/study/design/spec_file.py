"""Read a spec from TOML, and say in the user's own terms what is wrong with one."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from tabiya.play.settings import (
    DrawAdjudication,
    PlayerSpec,
    RandomOpening,
    Rules,
    Settings,
    WinAdjudication,
)
from tabiya.runtime.errors import InputError, errors_at, suggestion
from tabiya.runtime.files import PathName, read_text
from tabiya.study.design.consistency import check_consistent
from tabiya.study.design.lines import with_lines
from tabiya.study.design.presets import spec_path
from tabiya.study.design.questions import Complexity, Hypothesis, Sprt, Stop
from tabiya.study.design.spec import SPEC_FORMAT, Condition, Spec, Start

Table = TypeVar("Table", bound=Settings)

MAX_SPEC_BYTES = 1_000_000
MAX_COMPLAINTS = 8

_TABLES: dict[str, tuple[type[Settings], str]] = {
    "": (Spec, "at the top, before any [table]"),
    "rules": (Rules, "under [rules]"),
    "adjudicate_win": (WinAdjudication, "in adjudicate_win = { }"),
    "adjudicate_draw": (DrawAdjudication, "in adjudicate_draw = { }"),
    "players": (PlayerSpec, "under [players.NAME]"),
    "random_opening": (RandomOpening, "in random_opening = { }"),
    "conditions": (Condition, "under [[conditions]]"),
    "starts": (Start, "under [[starts]]"),
    "hypotheses": (Hypothesis, "under [[hypotheses]]"),
    "sprt": (Sprt, "under [sprt]"),
    "stop": (Stop, "under [stop]"),
    "complexity": (Complexity, "under [complexity]"),
}
_ENTRY_NAMES = {"starts": "start", "conditions": "condition", "hypotheses": "hypothesis"}
_SHAPES = {
    "match": "write a list in brackets",
    "odds": "write a list in brackets",
    "attributes": 'give a table: { style = "open" }',
    "check_power_at": "write a list in brackets",
    "random_moves": "give a share for each condition: { 1500 = 0.02 }",
}
# The keys that take several types, for which pydantic would complain once about each type.
_ALTERNATIVES = {
    "engine": 'give a name, a path, or a command as a list: ["node", "engine.js"]',
    "options": "give a table of numbers, texts and true or false: { Hash = 16 }",
    "remove": 'give squares or pieces, as "a1 d8" or { white = "B+N+3P", black = "Q" }',
    "attributes": 'give a table of texts, numbers and true or false: { style = "open" }',
}


class SpecFile(NamedTuple):
    spec: Spec
    text: str
    path: Path


def load_spec(name: PathName) -> SpecFile:
    """Read a spec's file, or the preset of that name."""
    path = spec_path(Path(name))
    text = read_text(path, MAX_SPEC_BYTES)
    with errors_at(path):
        return SpecFile(parse_spec(text, path.parent), text, path)


def parse_spec(text: str, folder: Path = Path()) -> Spec:
    """Read and check a spec, with the books that it names from `folder`."""
    spec = with_lines(_validated(text), folder)
    check_consistent(spec)
    return spec


def _validated(text: str) -> Spec:
    try:
        document = tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"this is not valid TOML: {error}.{_toml_hint(text)}") from None
    except RecursionError:
        raise InputError("its brackets are nested too deeply. A spec needs two levels.") from None
    if document.get("format", SPEC_FORMAT) != SPEC_FORMAT:
        raise InputError(
            f"this is spec format {document['format']}, and this Tabiya reads {SPEC_FORMAT}. "
            "Upgrade Tabiya."
        )
    try:
        return Spec.model_validate(document)
    except ValidationError as error:
        complaints = dict.fromkeys(_complaint(details, document) for details in error.errors())
        raise InputError("\n  ".join(list(complaints)[:MAX_COMPLAINTS])) from None


def _toml_hint(text: str) -> str:
    if "“" in text or "”" in text:
        return ' Use straight quotes ("), not curly ones.'
    if "\\" in text:
        return " Put a path with backslashes in single quotes."
    return " Text needs quotes, and a key may stand only once in its table."


def _complaint(details: ErrorDetails, document: dict[str, Any]) -> str:
    location, kind = details["loc"], details["type"]
    key_at = 2 if location[0] in ("players", "starts") else 1
    if len(location) > key_at + 1 and location[key_at] in _ALTERNATIVES:
        location, cause = location[: key_at + 1], _ALTERNATIVES[str(location[key_at])]
    elif kind == "extra_forbidden":
        cause = _unknown_key(str(location[-1]), _table_at(location[:-1]))
    elif location[-1] == "lines" and location[0] == "starts":
        cause = "unknown key. Several lines come from a book"
    elif kind == "missing":
        cause = "this is missing. `tabiya study new` writes an example"
    elif kind == "value_error":
        cause = str(details["ctx"]["error"])
    elif kind in {"model_type", "dict_type", "list_type"} and location[0] in _TABLES:
        cause = _misshapen(location)
    else:
        wanted = details["msg"].replace("Input should", "it should").replace("'", '"')
        cause = f"{wanted}, not {_shown(details['input'])}"
    return f"{_place(location, document)}: {cause.rstrip('.')}" + ("" if cause[-1] == "?" else ".")


def _unknown_key(key: str, table: str) -> str:
    homes = [where for model, where in _TABLES.values() if key in model.model_fields]
    if homes:
        return f"this key belongs {' or '.join(homes)}"
    return f"unknown key. {suggestion(key, _TABLES[table][0].model_fields)}"


def _misshapen(location: Sequence[int | str]) -> str:
    return _SHAPES.get(str(location[-1])) or f"write its keys {_TABLES[_table_at(location)][1]}"


def _table_at(location: Sequence[int | str]) -> str:
    """Name the innermost table that a location passes through."""
    match location:
        case ("rules", str(inner), *_) | ("players", _, str(inner), *_) if inner in _TABLES:
            return inner
    return str(location[0]) if location else ""


def _shown(value: Any) -> str:
    text = f'"{value}"' if isinstance(value, str) else str(value).lower()
    return text if len(text) <= 60 else f"{text[:57]}..."


def _place(location: Sequence[int | str], document: dict[str, Any]) -> str:
    match location:
        case (str(table), int(index), *keys) if table in _ENTRY_NAMES:
            entry = document[table][index]
            name = entry.get("name") if isinstance(entry, dict) else None
            label = f"number {index + 1}" if name is None else _shown(str(name))
            return ", ".join([f"{_ENTRY_NAMES[table]} {label}", *map(str, keys)])
    return ".".join(map(str, location))


def revised(table: Table, **keys: object) -> Table:
    """Replace a table's keys by those of these that are not None, and check it again."""
    given = {key: value for key, value in keys.items() if value is not None}
    try:
        return type(table).model_validate(table.model_dump() | given)
    except ValidationError as error:
        raise InputError(_complaint(error.errors()[0], {})) from None
