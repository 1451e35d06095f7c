"""Keep all that was said to each engine and by it, in a file for each player."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from tabiya.runtime.storage.files import make_folder

LOGS_FOLDER = "uci"


def log_paths(folder: Path, players: Iterable[str]) -> dict[str, Path]:
    """Number the files, as two names may differ only in signs that a file name cannot hold."""
    return {
        player: folder / LOGS_FOLDER / f"{number}-{re.sub(r'[^A-Za-z0-9.]+', '-', player)[:60]}.log"
        for number, player in enumerate(players, 1)
    }


def append_logs(paths: Mapping[str, Path], logs: Iterable[tuple[str, str]]) -> None:
    for player, text in logs:
        make_folder(paths[player].parent)
        with paths[player].open("a", encoding="utf-8", newline="") as file:
            file.write(text)
