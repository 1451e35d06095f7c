"""Read a spec from TOML or from Python, and say in the user's own terms what is wrong with one."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from tabiya.play.settings import DrawAdjudication, PlayerSpec, RandomOpening, Rules, WinAdjudication
from tabiya.play.tablebases import tablebase_folder
from tabiya.play.validation import MAX_COMPLAINTS, Settings, cause_of, shown, toml_values
from tabiya.runtime.errors import InputError, errors_at, suggestion
from tabiya.runtime.storage import formats
from tabiya.runtime.storage.files import PathName, read_text
from tabiya.study.design.consistency import check_consistent
from tabiya.study.design.lines import with_lines
from tabiya.study.design.presets import spec_path
from tabiya.study.design.questions import Complexity, Hypothesis, Sprt, Stop
from tabiya.study.design.spec import Condition, Spec, Start, upgraded_spec

MAX_SPEC_BYTES = 1_000_000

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
    "check_power_at": "write a list in brackets",
    "random_moves": "give a share for each condition: { 1500 = 0.02 }",
}


class SpecFile(NamedTuple):
    """A checked spec with its TOML. Messages begin with `path`, and files are sought beside it."""

    spec: Spec
    text: str
    path: Path


def load_spec(given: PathName | Spec) -> SpecFile:
    """Read a spec's file or the preset of that name, or check a spec that was built in Python."""
    if isinstance(given, Spec):
        return _built_in_python(given)
    path = spec_path(Path(given))
    text = read_text(path, MAX_SPEC_BYTES)
    with errors_at(path):
        return SpecFile(parse_spec(text, path.parent), text, path)


def spec_from_document(document: formats.Document, name: str) -> SpecFile:
    """Write a spec's keys as TOML and read that, so that a run stores just what it plays."""
    text = tomli_w.dumps({"format": formats.SPEC.version} | document)
    with errors_at(name):
        return SpecFile(parse_spec(text), text, Path(name))


def _built_in_python(spec: Spec) -> SpecFile:
    document = spec.model_dump(exclude_unset=True, exclude_none=True, warnings=False)
    file = spec_from_document(toml_values(document), "the spec")
    # TOML holds only a function's name, by which a lambda or a closure could not be found.
    both = zip(file.spec.players.items(), spec.players.values(), strict=True)
    players = {name: given if read.function else read for (name, read), given in both}
    return file._replace(spec=file.spec.model_copy(update={"players": players}))


def parse_spec(text: str, folder: Path = Path()) -> Spec:
    """Read and check a spec, with the books that it names from `folder`."""
    spec = with_lines(read_keys(text), folder)
    check_consistent(spec)
    if spec.rules.syzygy:
        with errors_at("rules.syzygy"):
            found = {"syzygy": tablebase_folder(spec.rules.syzygy, folder)}
        spec = spec.model_copy(update={"rules": spec.rules.model_copy(update=found)})
    return spec


def read_keys(text: str) -> Spec:
    """Read a spec's own text. This opens none of the files that it names."""
    try:
        document = tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"this is not valid TOML: {error}.{_toml_hint(text)}") from None
    except RecursionError:
        raise InputError("its brackets are nested too deeply. A spec needs two levels.") from None
    document = upgraded_spec(document)
    try:
        return Spec.model_validate(document)
    except ValidationError as error:
        complaints = dict.fromkeys(_complaint(details, document) for details in error.errors())
        raise InputError("\n  ".join(list(complaints)[:MAX_COMPLAINTS])) from None


def _toml_hint(text: str) -> str:
    outside_text = re.sub(r"""#.*|"[^"\n]*"|'[^'\n]*'""", "", text)
    for number, line in enumerate(outside_text.split("\n"), 1):
        if unseen := [each for each in line if not each.isprintable() and each != "\t"]:
            name = unicodedata.name(unseen[0], "control character").lower()
            return f" Line {number} has a {name}, which cannot be seen. Type the line again."
    if "“" in text or "”" in text:
        return ' Use straight quotes ("), not curly ones.'
    if "\\" in text:
        return " Put a path with backslashes in single quotes."
    return " Text needs quotes, and a key may stand only once in its table."


def _complaint(details: ErrorDetails, document: dict[str, Any]) -> str:
    location, kind, cause = details["loc"], details["type"], cause_of(details)
    if kind == "extra_forbidden":
        cause = _unknown_key(str(location[-1]), _table_at(location[:-1]))
    elif location[-1] == "lines" and location[0] == "starts":
        cause = "unknown key. Several lines come from a book."
    elif kind == "missing":
        cause += " `tabiya study new` writes an example."
    elif kind in {"model_type", "dict_type", "list_type"} and location[0] in _TABLES:
        usual = f"write its keys {_TABLES[_table_at(location)][1]}"
        cause = f"{_SHAPES.get(str(location[-1]), usual)}."
    return f"{_place(location, document)}: {cause}"


def _unknown_key(key: str, table: str) -> str:
    homes = [where for model, where in _TABLES.values() if key in model.model_fields]
    if homes:
        return f"this key belongs {' or '.join(homes)}."
    return f"unknown key. {suggestion(key, _TABLES[table][0].model_fields)}"


def _table_at(location: Sequence[int | str]) -> str:
    """Name the innermost table that a location passes through."""
    match location:
        case ("rules", str(inner), *_) | ("players", _, str(inner), *_) if inner in _TABLES:
            return inner
    return str(location[0]) if location else ""


def _place(location: Sequence[int | str], document: dict[str, Any]) -> str:
    match location:
        case (str(table), int(index), *keys) if table in _ENTRY_NAMES:
            entry = document[table][index]
            name = entry.get("name") if isinstance(entry, dict) else None
            label = f"number {index + 1}" if name is None else shown(str(name))
            return ", ".join([f"{_ENTRY_NAMES[table]} {label}", *map(str, keys)])
    return ".".join(map(str, location))
