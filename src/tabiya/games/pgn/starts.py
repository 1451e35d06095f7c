"""Find where games start, from their `FEN` and `Variant` tags."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tabiya.games.arrays import Coded
from tabiya.rules.position import STANDARD_FEN, STANDARD_START, Positions, from_boards

if TYPE_CHECKING:
    import chess

CASTLING_DROPPED = "the FEN gives castling rights to a king or rook that is not in place"

# Without spaces, signs or capitals. Odds and set positions are played by the standard rules.
_STANDARD_NAMES = {"", "standard", "chess", "normal", "classical", "fromposition", "oddschess"}
_CHESS960_NAMES = {"chess960", "960", "fischerandom", "fischerrandom", "frc", "dfrc", "wildfr"}
_MAX_MOVE_COUNTER = 1_000_000
_QUOTED_CHARACTERS = 100


class StartPosition(NamedTuple):
    """Where a game starts, with a `note` on any leniency, or the `refusal` that sets it aside."""

    fen: str = STANDARD_FEN
    position: Positions = STANDARD_START  # (1,)
    chess960: bool = False
    note: str | None = None
    refusal: str | None = None


def starts_of(fens: Coded[str], variants: Coded[str]) -> Coded[StartPosition]:
    """Work out each distinct pair of tags once."""
    kinds = len(variants.values)
    pairs, codes = np.unique(fens.codes.astype(int) * kinds + variants.codes, return_inverse=True)
    starts = [start_of(fens.values[pair // kinds], variants.values[pair % kinds]) for pair in pairs]
    return Coded(codes.astype(np.int32), starts)


def positions_of(starts: Coded[StartPosition]) -> Positions:
    """Return a fresh position for each game. Shape: (games,)."""
    distinct = np.concatenate([STANDARD_START[:0], *(start.position for start in starts.values)])
    return distinct[starts.codes]


@lru_cache(maxsize=1 << 12)
def start_of(fen: str, variant: str) -> StartPosition:
    """Read a pair of tags, either of which may be empty.

    >>> start_of("", "Crazyhouse").refusal
    'the variant is Crazyhouse, and Tabiya reads only standard chess and Chess960'
    """
    name = re.sub(r"[\W_]", "", variant.casefold())
    if name not in _STANDARD_NAMES | _CHESS960_NAMES:
        return StartPosition(
            refusal=f"the variant is {variant[:_QUOTED_CHARACTERS]}, "
            "and Tabiya reads only standard chess and Chess960"
        )
    if fen in ("", STANDARD_FEN):
        return StartPosition(chess960=name in _CHESS960_NAMES)
    try:
        board = _playable_board(fen)
    except ValueError as error:
        cause = str(error).partition(":")[0][:_QUOTED_CHARACTERS]  # python-chess adds the FEN.
        return StartPosition(refusal=f'the FEN "{fen[:_QUOTED_CHARACTERS]}" is not valid: {cause}')
    board.chess960 = name in _CHESS960_NAMES or _is_untagged_chess960(board, fen)
    dropped = board.castling_rights != board.clean_castling_rights()
    note = CASTLING_DROPPED if dropped else None
    return StartPosition(board.fen(), from_boards([board]), board.chess960, note)


def _playable_board(fen: str) -> "chess.Board":
    import chess  # Here, so that games from the standard start need not load it.

    board = chess.Board(fen, chess960=True)
    status = board.status()
    # Surplus material and impossible checks are allowed: they can be played, and odds games are.
    faults = {
        chess.Status.MISSING_KING: "a king is missing",
        chess.Status.TOO_MANY_KINGS: "a side has two kings",
        chess.Status.PAWNS_ON_BACKRANK: "a pawn stands on a back rank",
        chess.Status.OPPOSITE_CHECK: "the side that has just moved is in check",
    }
    for fault, cause in faults.items():
        if status & fault:
            raise ValueError(cause)
    if max(board.halfmove_clock, board.fullmove_number) > _MAX_MOVE_COUNTER:
        raise ValueError("a move counter is too large")
    if status & chess.Status.INVALID_EP_SQUARE:
        board.ep_square = None
    board.promoted = chess.BB_EMPTY
    return board


def _is_untagged_chess960(board: "chess.Board", fen: str) -> bool:
    """Tell Chess960 without its tag from an odds game whose castling rights were left as `KQkq`."""
    if not board.has_chess960_castling_rights():
        return False
    names_files = re.search(r"\s[wb]\s+\S*[A-Ha-h]", fen) is not None
    return names_files or board.castling_rights == board.clean_castling_rights() == board.rooks
