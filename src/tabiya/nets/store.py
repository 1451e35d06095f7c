"""Where networks are kept, and how a name finds one."""

import re
from pathlib import Path

from tabiya.runtime.errors import InputError, suggestion
from tabiya.runtime.storage.files import existing_file
from tabiya.runtime.storage.home import home_folder

MAX_NODES = 1_000_000  # In one search, whose tree takes about a kilobyte for each.
SUFFIXES = (".pb.gz", ".pb", ".onnx")
TRAINED_FILE = "network.onnx"  # In the folder of a training run.
SHIPPED_FOLDER = Path(__file__).with_name("shipped")


def nets_folder() -> Path:
    return home_folder() / "nets"


def name_of(path: Path) -> str | None:
    """Give a network file's name without its suffix, or None if it has no network's suffix."""
    ends = (suffix for suffix in SUFFIXES if path.name.lower().endswith(suffix))
    return next((path.name[: -len(suffix)] for suffix in ends), None)


def networks_in(folder: Path) -> dict[str, Path]:
    files = sorted(filter(Path.is_file, folder.iterdir())) if folder.is_dir() else []
    return {name: path for path in files if (name := name_of(path)) and not name.startswith(".")}


def known_networks() -> dict[str, Path]:
    return networks_in(nets_folder()) | networks_in(SHIPPED_FOLDER)


def is_maia(name: str) -> bool:
    return bool(re.fullmatch("maia-1[1-9]00", name))


def find_network(name: str, folder: Path = Path()) -> Path:
    """Find a network by name, or as a file or training run. A path is tried from `folder` first."""
    known = known_networks()
    path = known.get(name) or existing_file(name, folder)
    if path := path or existing_file(f"{name}/{TRAINED_FILE}", folder):
        return path
    if is_maia(name):
        raise InputError(
            f'"{name}" is not here yet. Run `tabiya nets get`, or `tabiya nets import` on its file.'
        )
    raise InputError(f'"{name}" is neither a file nor a known network. {suggestion(name, known)}')
