"""Read a game or a position to explore: pasted as PGN or a FEN, or chosen from a library."""

import io
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import chess
import chess.pgn

from tabiya.games.library.arguments import one_game, open_given
from tabiya.games.library.reader import Library
from tabiya.games.pools import RatingPool
from tabiya.human.predict import MAX_PLIES
from tabiya.play.starts import legal_board
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers

MAX_TEXT_LENGTH, MAX_NODES = 200_000, 3000
_FEN = re.compile(r"([1-8a-zA-Z]+/){7}[1-8a-zA-Z]+(\s[^\n]*)?")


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
    notes: list[str] = field(default_factory=list)


def read_tree(text: str) -> GameTree:
    """Read a FEN, or one game. Tabiya's lenient reader gives the main line."""
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"The text is over {MAX_TEXT_LENGTH:,} letters long. Paste one game.")
    if _FEN.fullmatch(text := text.strip()):
        return GameTree(legal_board(text).fen())
    with open_given(None, text, None, Workers(1)) as library:
        tree = library_tree(library, None)
    if "(" in re.sub(r'\{[^}]*\}|"[^"\n]*"', "", text):
        _add_variations(tree, text)
    return tree


def library_tree(library: Library, number: int | None) -> GameTree:
    [game] = one_game(library, number).to_pylist(maps_as_pydicts="strict")
    if game["chess960"]:
        raise InputError("This is Chess960, and the models know standard chess alone.")
    if game["plies"] > MAX_PLIES:
        raise InputError(f"This game has {game['plies']:,} plies, and the limit is {MAX_PLIES}.")
    board, clocks = legal_board(game["start_fen"]), game["clocks_s"] or [None] * game["plies"]
    tree = GameTree(board.fen(), tags=game["tags"], settings=_settings(game))
    for ply, (uci, clock_s) in enumerate(zip(game["moves"], clocks, strict=True)):
        if not (move := chess.Move.from_uci(uci)):
            tree.notes.append(f"The game stops here at its null move, after ply {ply}.")
            break
        san = board.san_and_push(move)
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


def _add_variations(tree: GameTree, text: str) -> None:
    """A library keeps no variations, so python-chess reads them, if it agrees on the main line."""
    game = chess.pgn.read_game(io.StringIO(text), Visitor=_QuietBuilder)
    main_line = [node.uci for node in tree.nodes]
    if not game or game.errors or [move.uci() for move in game.mainline_moves()] != main_line:
        tree.notes.append("The variations could not be read, so this is the main line alone.")
        return
    waiting: list[tuple[chess.pgn.GameNode, int | None, str]] = [(game, None, tree.fen)]
    while waiting:
        node, place, fen = waiting.pop()
        on_main_line = place is None or place < len(main_line)
        for order, child in enumerate(each for each in node.variations if each.move):
            if on_main_line and order == 0:
                own = 0 if place is None else place + 1
            else:
                board, own = chess.Board(fen), len(tree.nodes)
                san = board.san_and_push(child.move)
                tree.nodes.append(Node(place, child.move.uci(), san, board.fen()))
            waiting.append((child, own, tree.nodes[own].fen))
        if len(tree.nodes) > MAX_NODES:
            raise InputError(f"With its variations, this game has over {MAX_NODES:,} moves.")


class _QuietBuilder(chess.pgn.GameBuilder[chess.pgn.Game]):
    """Keeps errors without logging them."""

    def handle_error(self, error: Exception) -> None:
        self.game.errors.append(error)
