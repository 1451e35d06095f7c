"""Write a run's games as PGN, in schedule order."""

from pathlib import Path

import chess

from tabiya.games.pgn_writer import format_game
from tabiya.play.adjudication import ADJUDICATED_DRAW, ADJUDICATED_WIN
from tabiya.play.settings import parse_clock
from tabiya.runtime.files import replacing
from tabiya.study.design.spec import Spec
from tabiya.study.runs.records import GameRecord, Records

PGN_FILE = "games.pgn"

# The PGN standard has a fixed list of words for the Termination tag.
_STANDARD_TERMINATIONS = {
    "time": "time forfeit",
    "forfeit": "abandoned",
    **dict.fromkeys(("ply cap", ADJUDICATED_WIN, ADJUDICATED_DRAW), "adjudication"),
}
_VARIANTS = {"chess960": "Chess960", "connect4": "Connect Four"}
_USUAL_STARTS = (chess.STARTING_FEN, "")  # Connect Four has no FEN.


def write_pgn(records: Records, folder: Path) -> None:
    with (
        replacing(folder / PGN_FILE) as scratch,
        scratch.open("w", encoding="utf-8", newline="") as file,
    ):
        for game in records.games():
            first_ply = 0 if game.fen in _USUAL_STARTS else chess.Board(game.fen).ply()
            file.write(format_game(_tags(game, records.spec), game.san.split(), first_ply))


def _tags(game: GameRecord, spec: Spec) -> dict[str, str]:
    termination = _STANDARD_TERMINATIONS.get(game.termination, "normal")
    from_fen = game.fen not in _USUAL_STARTS or spec.rules.game == "chess960"
    clock = spec.players[game.white].clock
    same_clock = clock == spec.players[game.black].clock
    tags = {
        "Event": spec.title,
        "Site": "?",
        "Date": game.finished_at[:10].replace("-", "."),
        "Round": game.number,
        "White": game.white,
        "Black": game.black,
        "Result": game.result,
        "Variant": _VARIANTS.get(spec.rules.game),
        "SetUp": 1 if from_fen else None,
        "FEN": game.fen if from_fen else None,
        "TimeControl": "{:g}+{:g}".format(*parse_clock(clock)) if clock and same_clock else None,
        "Termination": "unterminated" if game.result == "*" else termination,
        "Ending": game.termination,
        "PlyCount": game.plies,
        "Family": game.family,
        "Start": game.start,
        "Condition": game.condition,
        "CountsFor": game.counts_for,
        "Block": game.block,
        "Pair": game.pair,
        "Seed": game.seed,
    }
    return {name: str(value) for name, value in tags.items() if value is not None}
