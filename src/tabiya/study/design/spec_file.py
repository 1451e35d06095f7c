"""Read a spec from TOML, and say in the user's own terms what is wrong with one."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from tabiya.play.settings import PlayerSpec, Rules, Settings
from tabiya.runtime.errors import InputError, suggestion
from tabiya.runtime.files import read_text
from tabiya.study.design.spec import SPEC_FORMAT, Condition, Spec, Start

MAX_SPEC_BYTES = 1_000_000
MAX_COMPLAINTS = 8

_TABLES: dict[str, tuple[type[Settings], str]] = {
    "": (Spec, "at the top, before any [table]"),
    "rules": (Rules, "under [rules]"),
    "players": (PlayerSpec, "under [players.NAME]"),
    "conditions": (Condition, "under [[conditions]]"),
    "starts": (Start, "under [[starts]]"),
}
# The keys that take several types, for which pydantic would complain once about each type.
_ALTERNATIVES = {
    "engine": 'give a name, a path, or a command as a list: ["node", "engine.js"]',
    "options": "give a table of numbers, texts and true or false: { Hash = 16 }",
}


def load_spec(path: Path) -> tuple[Spec, str]:
    """Give the spec in a file, and the file's text."""
    text = read_text(path, MAX_SPEC_BYTES)
    try:
        return parse_spec(text), text
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def parse_spec(text: str) -> Spec:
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
    if location[0] == "players" and len(location) > 3 and location[2] in _ALTERNATIVES:
        location, cause = location[:3], _ALTERNATIVES[str(location[2])]
    elif kind == "extra_forbidden":
        cause = _unknown_key(str(location[-1]), str(location[0]) if len(location) > 1 else "")
    elif kind == "missing":
        cause = "this is missing. `tabiya study new` writes an example"
    elif kind == "value_error":
        cause = str(details["ctx"]["error"])
    elif kind in {"model_type", "dict_type", "list_type"} and location[0] in _TABLES:
        cause = "write a list in brackets" if location[-1] == "match" else _misshapen(location)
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
    return f"write its keys {_TABLES[str(location[0])][1]}"


def _shown(value: Any) -> str:
    text = f'"{value}"' if isinstance(value, str) else str(value).lower()
    return text if len(text) <= 60 else f"{text[:57]}..."


def _place(location: Sequence[int | str], document: dict[str, Any]) -> str:
    match location:
        case ("starts" | "conditions" as table, int(index), *keys):
            entry = document[str(table)][index]
            name = entry.get("name") if isinstance(entry, dict) else None
            label = f"number {index + 1}" if name is None else _shown(str(name))
            return ", ".join([f"{str(table)[:-1]} {label}", *map(str, keys)])
    return ".".join(map(str, location))
