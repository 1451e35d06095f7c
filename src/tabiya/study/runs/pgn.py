"""Write a run's games as PGN, in schedule order."""

import math
from pathlib import Path

import chess

from tabiya.games.pgn.writer import format_game
from tabiya.play.adjudication import ADJUDICATED_DRAW, ADJUDICATED_WIN
from tabiya.play.settings import parse_clock
from tabiya.play.tablebases import TABLEBASE_DRAW, TABLEBASE_WIN
from tabiya.rules.results import GameResult
from tabiya.runtime.storage.files import replacing, sha256_of, write_text
from tabiya.runtime.storage.outputs import foreign_file_error
from tabiya.study.design.spec import Spec
from tabiya.study.runs.records import GameRecord, Records

PGN_FILE, DIGESTS_FILE = "games.pgn", ".games-digests"

# The PGN standard has a fixed list of words for the Termination tag.
_STANDARD_TERMINATIONS = {
    "time": "time forfeit",
    "forfeit": "abandoned",
    **dict.fromkeys(("ply cap", ADJUDICATED_WIN, ADJUDICATED_DRAW), "adjudication"),
    **dict.fromkeys((TABLEBASE_WIN, TABLEBASE_DRAW), "adjudication"),
}
_VARIANTS = {"chess960": "Chess960", "connect4": "Connect Four"}
_USUAL_STARTS = (chess.STARTING_FEN, "")  # Connect Four has no FEN.


def check_pgn_unchanged(folder: Path) -> None:
    """Refuse to renew games that someone has annotated. The first release kept no digests."""
    path, digests = folder / PGN_FILE, folder / DIGESTS_FILE
    if path.is_file() and digests.is_file() and sha256_of(path) not in digests.read_text("ascii"):
        raise foreign_file_error(path)


def write_pgn(records: Records, folder: Path) -> None:
    check_pgn_unchanged(folder)
    path = folder / PGN_FILE
    with replacing(path) as scratch:
        with scratch.open("w", encoding="utf-8", newline="") as file:
            for game in records.games():
                first_ply = 0 if game.fen in _USUAL_STARTS else chess.Board(game.fen).ply()
                file.write(format_game(_tags(game, records.spec), _moves(game), first_ply))
        # Both are listed, as a kill may yet leave the old file in place.
        versions = [each for each in (path, scratch) if each.is_file()]
        write_text(folder / DIGESTS_FILE, "\n".join(map(sha256_of, versions)))


def _moves(game: GameRecord) -> list[str]:
    """List the moves in SAN, each with what its engine said of it."""
    moves = game.san.split()
    for search in game.move_searches():
        moves[search.ply - 1] += f" {{{search.as_comment()}}}"
    return moves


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
        "TimeControl": parse_clock(clock) if clock and same_clock else None,
        "Termination": "unterminated" if game.result == GameResult.UNFINISHED else termination,
        "Ending": game.termination,
        "OverrunMs": None if game.overrun_s is None else math.ceil(1000 * game.overrun_s),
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
