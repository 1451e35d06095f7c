"""What Tabiya may write over: its own earlier output, and only while nobody has changed it."""

import filecmp
import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import parameter
from tabiya.runtime.progress import note
from tabiya.runtime.storage.files import make_folder, replacing, sha256_of
from tabiya.runtime.storage.home import home_folder

# The file by which each kind of folder is known.
RUN_FILE = "run.sqlite"
LIBRARY_FILE = "library.json"
TRAINING_RUN_FILE = "state.safetensors"
CARD_FILE = "card.json"
STORES = {
    RUN_FILE: "a study's run",
    LIBRARY_FILE: "a library",
    TRAINING_RUN_FILE: "a training run",
    CARD_FILE: "a model or a calibration",
}
# Where a library or a run may still write, or leaves files empty. Any other part of theirs is safe
# as every file is that another command wrote.
_PARTS = [
    (LIBRARY_FILE, "games/*"),
    (LIBRARY_FILE, "set_aside/*"),
    (RUN_FILE, "games.pgn"),
    (RUN_FILE, f"{RUN_FILE}*"),
]


def check_store(folder: Path, own_file: str | None = None) -> None:
    """Refuse to replace the report of a run or a model, unless that is known by `own_file`."""
    for name, holding in STORES.items():
        if name not in (own_file, LIBRARY_FILE) and (folder / name).is_file():
            raise InputError(
                f"{folder} holds {holding}, whose report would be replaced. "
                f"Choose another {parameter('out')}."
            )


def check_writable(folder: Path) -> None:
    """Refuse a folder that could not be made or written to. This makes nothing."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if os.path.lexists(each))
    try:
        if not nearest.is_dir():
            raise InputError(f"{folder}: cannot be used as a folder, as {nearest} is a file.")
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(
            f"{folder}: cannot be written to: {error.strerror}. Choose another place."
        ) from error


def check_not_an_input(path: Path, inputs: Iterable[Path]) -> None:
    """Compare the files, not their names: a link, or letter case on macOS, makes no other file."""
    if path.exists() and any(each.exists() and each.samefile(path) for each in inputs):
        raise InputError(
            f"{path} is an input, and would be replaced. Choose another {parameter('out')}."
        )


def foreign_file_error(path: Path) -> InputError:
    return InputError(
        f"{path} would be replaced, but it is not as Tabiya wrote it, so it was left untouched. "
        f"Move or delete it, or choose another {parameter('out')}."
    )


def check_not_a_part(path: Path) -> None:
    """Refuse a place that a library or a run keeps for itself, whether it is filled yet or not."""
    real = Path(os.path.realpath(path))
    for marker, pattern in _PARTS:
        folder = real.parent.parent if "/" in pattern else real.parent
        if Path(str(real).lower()).match(pattern) and (folder / marker).is_file():
            raise InputError(f"{path} is part of {STORES[marker]}. Name another file.")


def check_output_file(path: Path, command: str, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before the work, a file that `command` may not write.

    It may replace only an empty file, or what it wrote there itself. So an export, which drops
    comments, never replaces a download.
    """
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    check_not_an_input(path, inputs)
    check_not_a_part(path)
    check_writable(path.parent)
    is_free = not os.path.lexists(path) or (path.is_file() and not path.stat().st_size)
    if not (is_free or _has_receipt(path, command)):
        raise InputError(
            f"{path} already exists, and is not as `tabiya {command}` wrote it, so it was left "
            "untouched. Move or delete it, or name another file."
        )


@contextmanager
def output_file(path: Path, command: str, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a scratch path, which becomes the file that the user named if the block succeeds."""
    check_output_file(path, command, inputs)
    make_folder(path.parent)
    with replacing(path) as scratch:
        yield scratch
        keep_receipt(path, command, sha256_of(scratch))


def refuse_to_replace(path: Path, scratch: Path, cause: str) -> None:
    """Stop an empty or incomplete result, now at `scratch`, from replacing an earlier one."""
    if path.exists() and path.stat().st_size and not filecmp.cmp(path, scratch, shallow=False):
        raise InputError(f"{cause}, so {path} was left as it was.")


def keep_receipt(path: Path, command: str, digest: str) -> None:
    """Record that a command is about to put bytes with this SHA-256 at `path`.

    CSV has no room for such a mark, so it goes in the home folder. Earlier lines stay, as a kill
    may yet leave the earlier file in place.
    """
    try:
        make_folder((receipts := _receipts(path, command)).parent)
        with receipts.open("a", encoding="ascii") as file:
            file.write(f"{digest}\n")
    except (InputError, OSError):
        note(f"{home_folder()} cannot be written to, so a later run will not replace {path}.")


def _has_receipt(path: Path, command: str) -> bool:
    receipts = _receipts(path, command)
    if not (path.is_file() and receipts.is_file()):
        return False
    return sha256_of(path).encode() in receipts.read_bytes().split()


def _receipts(path: Path, command: str) -> Path:
    place = os.fsencode(f"{command} {path.parent.resolve() / path.name}")
    return home_folder() / "written" / hashlib.sha256(place).hexdigest()
