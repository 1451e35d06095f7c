"""Write Arrow data as CSV that a spreadsheet shows, and never runs.

Arrow's own writer quotes all text and refuses lists, and Python's is ten times slower.
"""

import json
import re
from collections.abc import Iterable
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.compute as pc

from tabiya.runtime.errors import InputError
from tabiya.runtime.storage.formulas import FORMULA_STARTS

_FORMULA = f"^[{re.escape(''.join(FORMULA_STARTS))}]"
_NEEDS_QUOTES = '[,"\r\n]'


def write_csv(names: list[str], batches: Iterable[pa.RecordBatch], file: TextIO) -> None:
    """Write a header and the rows. Lists and maps become JSON, and null an empty cell."""
    file.write(_lines([pa.array([name]) for name in names]))
    file.writelines(_lines(batch.columns) for batch in batches if len(batch))


def plain_values(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    """Give Python values, in which a map is a dictionary with text for keys."""
    try:
        values: list[Any] = column.to_pylist(maps_as_pydicts="strict")
    except (OverflowError, TypeError, ValueError) as error:
        raise InputError(
            f"A value of type {column.type} cannot be shown. Add ::VARCHAR to it in the query."
        ) from error
    return [_with_text_keys(value) for value in values] if "map<" in str(column.type) else values


def _with_text_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _with_text_keys(item) for key, item in value.items()}
    return list(map(_with_text_keys, value)) if isinstance(value, list) else value


def is_number(kind: pa.DataType) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    return any(test(kind) for test in tests)


def _lines(columns: list[pa.Array]) -> str:
    empty = '""' if len(columns) == 1 else ""  # Readers pass over a blank line.
    rows = pc.binary_join_element_wise(*(_cells(c).fill_null(empty) for c in columns), ",")
    return "\n".join(rows.to_pylist()) + "\n"


def _cells(column: pa.Array) -> pa.Array:
    if is_number(column.type) or pa.types.is_boolean(column.type):
        return column.cast(pa.string())
    if not pa.types.is_string(column.type):
        column = pa.array(map(_as_string, plain_values(column)), pa.string())
    text = pc.replace_substring_regex(column, _FORMULA, r"'\0")
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, _NEEDS_QUOTES), quoted, text)


def _as_string(value: Any) -> str | None:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else str(value)
