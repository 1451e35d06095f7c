"""Get, import and list networks."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import pandas as pd

from tabiya.nets.network import load_network
from tabiya.nets.search.boards import GAME_NAMES
from tabiya.nets.store import SHIPPED_FOLDER, known_networks, name_of, nets_folder, networks_in
from tabiya.report.table_answer import TableAnswer
from tabiya.report.tables import Column, number, plain_table, text_columns
from tabiya.runtime.download import Downloader
from tabiya.runtime.errors import InputError, TabiyaError, suggestion
from tabiya.runtime.parameters import parameter
from tabiya.runtime.progress import note, progress
from tabiya.runtime.storage.files import PathName, as_paths, make_folder, sha256_of, write_bytes
from tabiya.runtime.words import counted

MAIA_SERVER = (
    "https://raw.githubusercontent.com/CSSLab/maia-chess/"
    "e464f161c295f4246c2082f7b36d646d9bd14e7c/maia_weights"
)
MAIA_SHA256 = {
    "maia-1100": "e1cf1cd0c96b8a4fa6a275f4b9fd54ed1ffebf9fe44641b9fceded310e9619c4",
    "maia-1200": "ead4ba953f233ae732999ebc1e2b675378148527ebcfad2f0acbc5e4c224d98e",
    "maia-1300": "36195f87bf4761834baa0bf87472b18509a7261a9d7d6f1a8443261369a733f2",
    "maia-1400": "d5353ea6766356dad2d28920c6692f37a5f30963767f1a3105d33b4d0af011e8",
    "maia-1500": "35ab6f20421d59e1df3b17c5a5016947af4c6761368ef84044a9a9c7619a9a00",
    "maia-1600": "d2c9e5948581acf4b9fc0b1e720c5dc0fe64ce80cfc4a239d3f8a42e1176c876",
    "maia-1700": "d277eacd792d340a30abb464dc65127254e65cac57abca17facc469889b96478",
    "maia-1800": "0031ad7c4256b1fd09fbebd28418d644d68b26cd2a45df4967ccf5c7ec9c4965",
    "maia-1900": "e2f565f42d7cd9f122557e6dc4eb84e5bbaedceda1d404dc485d3611c7c97a12",
}
_DEVICE = r"(?i:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)"  # Windows has no files of these names.
_PLAIN_NAME = re.compile(rf"(?!{_DEVICE})\w[\w .+()-]{{0,79}}")
_SHOWN = [*text_columns("name", "game"), Column("MB", "bytes", number(".1f", 1e-6))]


def get_networks(names: str | Iterable[str] = (), *, server: str | None = None) -> TableAnswer:
    """Download Maia networks, and check their hashes. One that is here already is not fetched.

    Args:
        names: Any of "maia-1100", "maia-1200" and so on to "maia-1900". By default, all nine.
        server: The address of a mirror of the makers' folder.

    Returns:
        A table of those networks, as `list_networks` gives it.

    Example:
        >>> import tabiya
        >>> tabiya.get_networks("maia-1500")  # doctest: +SKIP
    """
    wanted = list(dict.fromkeys([names] if isinstance(names, str) else names)) or list(MAIA_SHA256)
    for name in wanted:
        if name not in MAIA_SHA256:
            raise InputError(f'"{name}" cannot be downloaded. {suggestion(name, MAIA_SHA256)}')
    paths = {name: nets_folder() / f"{name}.pb.gz" for name in wanted}
    missing = [name for name, path in paths.items() if not _is_makers_file(path, name)]
    with (
        closing(Downloader(server or MAIA_SERVER)) as downloader,
        progress("Downloading", len(missing), "networks") as advance,
    ):
        for name in missing:
            data = downloader.read(f"/{name}.pb.gz")
            if hashlib.sha256(data).hexdigest() != MAIA_SHA256[name]:
                raise TabiyaError(
                    f"{downloader.server}/{name}.pb.gz: this is not the makers' file, as its "
                    "SHA-256 differs. It was not kept. Try again, or try another server."
                )
            _keep(data, paths[name])
            advance(1)
    return _listing(paths, f"Downloaded {counted(len(missing), 'network')} into {nets_folder()}.")


def import_networks(
    sources: PathName | Sequence[PathName], *, name: str | None = None
) -> TableAnswer:
    """Check network files, or those in folders, and keep copies that specs can use by name.

    Args:
        sources: Lc0 networks (.pb.gz or .pb), networks that Tabiya trained (.onnx), or folders.
        name: For a single file, a name to use in place of the file's. It must not be in use.

    Returns:
        A table of those networks, as `list_networks` gives it.

    Example:
        >>> import tabiya
        >>> tabiya.import_networks("run/network.onnx", name="mine")  # doctest: +SKIP
    """
    files = _files(as_paths(sources))
    if name is not None and len(files) > 1:
        raise InputError(f"{parameter('name')} is for one file, not {len(files)}. Leave it out.")
    kept, refusals = {}, []
    for file in files:
        try:
            chosen = name or name_of(file) or file.name
            kept[chosen] = _import(file, chosen)
        except InputError as error:
            refusals.append(str(error))
    if refusals:
        others = [f"The other {counted(len(kept), 'network')} came in."] if kept else []
        raise InputError("\n".join(refusals + others))
    return _listing(kept, f"Kept {counted(len(kept), 'network')} in {nets_folder()}.")


def list_networks() -> TableAnswer:
    """List the networks that a spec can name.

    Returns:
        A table with the columns `name`, `game`, `bytes`, `shipped`, `sha256` and `path`.

    Example:
        >>> import tabiya
        >>> "zero-small" in list(tabiya.list_networks().to_frame()["name"])
        True
    """
    known = known_networks()
    hint = " `tabiya nets get` adds the Maia networks." if MAIA_SHA256.keys() - known else ""
    return _listing(known, f"Networks are kept in {nets_folder()}.{hint}")


def _files(paths: Sequence[Path]) -> list[Path]:
    files = []
    for path in paths:
        found = list(networks_in(path).values()) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: no file here ends in .pb.gz, .pb or .onnx. Name the file.")
        files += found
    return files


def _import(file: Path, name: str) -> Path:
    load_network(file)
    cure = f"Choose a name with {parameter('name')}."
    if not _PLAIN_NAME.fullmatch(name):
        raise InputError(f'{file}: "{name[:99]}" is not a plain name of up to 80 letters. {cure}')
    for other in (*known_networks(), *MAIA_SHA256):
        if other != name and other.casefold() == name.casefold():  # One file, on macOS and Windows.
            raise InputError(f'{file}: "{name}" is too like the name "{other}". {cure}')
    if name in MAIA_SHA256 and not _is_makers_file(file, name):
        raise InputError(f"{file}: this is not the makers' own file of {name}. {cure}")
    if same_name := known_networks().get(name):
        if sha256_of(same_name) != sha256_of(file):
            raise InputError(f'{file}: another network is named "{name}", at {same_name}. {cure}')
        return same_name
    suffix = ".onnx" if file.suffix.lower() == ".onnx" else ".pb.gz"
    return _keep(file.read_bytes(), nets_folder() / f"{name}{suffix}")


def _is_makers_file(path: Path, name: str) -> bool:
    return path.exists() and sha256_of(path) == MAIA_SHA256[name]


def _keep(data: bytes, path: Path) -> Path:
    make_folder(path.parent)
    write_bytes(path, data)
    return path


def _listing(paths: Mapping[str, Path], words: str) -> TableAnswer:
    rows = [
        (name, _game(path), path.stat().st_size, _is_shipped(path), sha256_of(path), str(path))
        for name, path in sorted(paths.items())
    ]
    frame = pd.DataFrame(rows, columns=["name", "game", "bytes", "shipped", "sha256", "path"])
    table = f"{plain_table(frame, _SHOWN)}\n\n" if rows else ""
    return TableAnswer(table + words, "networks", frame)


def _is_shipped(path: Path) -> bool:
    return path.parent == SHIPPED_FOLDER


def _game(path: Path) -> str:
    try:
        return GAME_NAMES[load_network(path).game]
    except InputError as error:
        note(f"Note: {error}")
        return "unreadable"
