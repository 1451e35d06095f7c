"""A game or a position to explore, with its variations."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import chess

from tabiya.games.library.arguments import one_game
from tabiya.games.library.reader import Library
from tabiya.games.pools import RatingPool
from tabiya.human.predict import MAX_PLIES
from tabiya.play.starts import legal_board
from tabiya.runtime.errors import InputError


class Node(NamedTuple):
    parent: int | None  # Its place among the nodes. None stands for the first position.
    uci: str
    san: str
    fen: str  # After the move.
    clock_s: float | None = None


@dataclass(frozen=True)
class GameTree:
    """Moves with their variations. Of a node's children, the first goes on with its line."""

    fen: str
    nodes: list[Node] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)  # For `Explorer.explore`, where known.
    unrated: list[str] = field(default_factory=list)  # The sides that a game gives no rating.
    notes: list[str] = field(default_factory=list)  # On what was left out in reading it.


def library_tree(library: Library, number: int | None) -> GameTree:
    [game] = one_game(library, number).to_pylist(maps_as_pydicts="strict")
    if game["chess960"]:
        raise InputError("This is Chess960, and the models know standard chess alone.")
    if game["plies"] > MAX_PLIES:
        raise InputError(f"This game has {game['plies']:,} plies, and the limit is {MAX_PLIES}.")
    board, clocks = legal_board(game["start_fen"]), game["clocks_s"] or [None] * game["plies"]
    unrated = [side for side in ("White", "Black") if not game[f"{side.lower()}_elo"]]
    tree = GameTree(board.fen(), tags=game["tags"], settings=_settings(game), unrated=unrated)
    for ply, (uci, clock_s) in enumerate(zip(game["moves"], clocks, strict=True)):
        san = board.san_and_push(chess.Move.from_uci(uci))
        tree.nodes.append(Node(ply - 1 if ply else None, uci, san, board.fen(), clock_s))
    return tree


def without_pieces(fen: str, squares: str) -> GameTree:
    """Empty some squares, to give odds.

    >>> without_pieces(chess.STARTING_FEN, "a1, F7").fen
    'rnbqkbnr/ppppp1pp/8/8/8/8/PPPPPPPP/1NBQKBNR w Kkq - 0 1'
    """
    board = legal_board(fen)
    for name in squares.lower().replace(",", " ").split():
        if name not in chess.SQUARE_NAMES or not board.remove_piece_at(chess.parse_square(name)):
            raise InputError(f'"{name}" is not a square with a piece. Give squares, as "a1 f7".')
    board.castling_rights = board.clean_castling_rights()
    return GameTree(legal_board(board.fen()).fen())


def _settings(game: dict[str, Any]) -> dict[str, Any]:
    is_timed = game["base_s"] and not game["control_ambiguous"]
    settings = {
        "white_elo": game["white_elo"] or game["black_elo"],
        "black_elo": game["black_elo"] or game["white_elo"],
        "pool": RatingPool(game["pool"]).value,
        "time_control": f"{game['base_s']:g}s+{game['increment_s']:g}s" if is_timed else "",
    }
    has_tags = game["white_elo"] or game["black_elo"] or is_timed
    return {name: value for name, value in settings.items() if value is not None and has_tags}
