"""Read a checkpoint's record of its run, which needs no PyTorch."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

from safetensors import SafetensorError, safe_open

from tabiya.runtime.errors import InputError
from tabiya.runtime.storage.formats import CHECKPOINT, Document, Format

RECORD_KEY = "record"
_UNREADABLE = (SafetensorError, BadZipFile, zlib.error, FileNotFoundError, EOFError)
_MALFORMED = (ValueError, KeyError, TypeError, RuntimeError)


@contextmanager
def damaged_if_unreadable(path: Path) -> Iterator[None]:
    """Turn any failure to read or parse the file in the block into an `InputError`."""
    try:
        yield
    except (*_UNREADABLE, *_MALFORMED) as error:
        raise InputError(
            f"{path}: this file of a training run is damaged or missing. "
            "Restore it from a copy, or use another folder."
        ) from error


def read_record(path: Path, form: Format[Document]) -> Document:
    """Read the record and bring it up to date, its version included, as it may be saved again."""
    with damaged_if_unreadable(path), safe_open(path, "numpy") as file:
        record = json.loads(file.metadata()[RECORD_KEY])
        return form.upgraded(record, record["format"], path) | {"format": form.version}


def began_without(setting: str, checkpoint: Path) -> bool:
    """Tell whether a stopped run is older than a setting, and so must keep its older network."""
    if not checkpoint.exists():
        return False
    with damaged_if_unreadable(checkpoint):
        return setting not in read_record(checkpoint, CHECKPOINT)["identity"]
