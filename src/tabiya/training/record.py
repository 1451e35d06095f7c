"""Read a checkpoint's record of its run, which needs no PyTorch."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from safetensors import SafetensorError, safe_open

from tabiya.runtime.errors import InputError

RECORD_KEY = "record"
_UNREADABLE = (SafetensorError, BadZipFile, zlib.error, FileNotFoundError, EOFError)
_MISSHAPEN = (ValueError, KeyError, TypeError, RuntimeError)


@contextmanager
def damaged_if_unreadable(path: Path) -> Iterator[None]:
    try:
        yield
    except (*_UNREADABLE, *_MISSHAPEN) as error:
        raise InputError(
            f"{path}: this file of a training run is damaged or missing. "
            "Restore it from a copy, or use another folder."
        ) from error


def read_record(path: Path, newest_format: int) -> dict[str, Any]:
    with damaged_if_unreadable(path), safe_open(path, "numpy") as file:
        record: dict[str, Any] = json.loads(file.metadata()[RECORD_KEY])
        if record["format"] > newest_format:
            raise InputError(
                f"{path}: this is training format {record['format']}, and this Tabiya reads up to "
                f"{newest_format}. Upgrade Tabiya."
            )
    return record
