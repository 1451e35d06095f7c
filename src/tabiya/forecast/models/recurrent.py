"""Run the two recurrent networks of the outcome-prediction paper, "cnn-rnn" and "rnn".

That paper is "Chess Match Prediction Based on Initial Moves". Each network reads a game as a
sequence, so it gives a forecast after every ply, although it was trained at only one.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from tabiya.forecast.inputs.running_means import earlier, running_mean
from tabiya.forecast.inputs.timelines import LICHESS_CAP_CP, Chances, Timelines
from tabiya.rules.batches import move_parts
from tabiya.rules.bitboards import SIDE, SQUARES
from tabiya.rules.clocks import think_seconds
from tabiya.rules.colours import BLACK, WHITE
from tabiya.rules.position import KING, NO_PIECE, PAWN
from tabiya.rules.results import DRAW
from tabiya.runtime.inference import OnnxModel

NETWORK_FILE = "network.onnx"
# The side, the piece, the piece taken (or none), the origin and the target.
MOVE_FIELDS = (2, NO_PIECE, NO_PIECE + 1, SQUARES, SQUARES)
GAMES_AT_ONCE = 32

Arrays = dict[str, NDArray[Any]]


class RecurrentModel:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._network = OnnxModel(files[NETWORK_FILE])

    def __call__(self, games: Timelines) -> Chances:
        by_row, lengths = row_inputs(games), np.diff(games.games.offsets)
        chances, order = np.empty((len(games), 3)), np.argsort(lengths)
        for start in range(0, len(order), GAMES_AT_ONCE):
            chosen = order[start : start + GAMES_AT_ONCE]
            rows, is_real = sequence_rows(games, chosen, lengths[chosen].max() - 1)
            logits = self._network(sequences(by_row, rows) | {"ratings": games.ratings[chosen]})
            found = softmax(logits[is_real].astype(float), axis=1)
            chances[rows[is_real]] = found if found.shape[1] == 3 else np.insert(found, DRAW, 0, 1)
        return chances


def sequence_rows(
    games: Timelines, chosen: NDArray[np.int64], horizon: int
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Give the rows of plies 0 to `horizon`, and which of them the `chosen` games reach.

    Both have the shape (games, steps). A shorter game is padded with its last row.
    """
    first, end = (games.games.offsets[chosen + shift, None] for shift in range(2))
    rows = first + np.arange(horizon + 1)
    return np.minimum(rows, end - 1), rows < end


def sequences(by_row: Arrays, rows: NDArray[np.int64]) -> Arrays:
    return {name: values[rows] for name, values in by_row.items()}


def row_inputs(games: Timelines) -> Arrays:
    """Describe each position, and the move that led to it."""
    positions, offsets = games.games.positions, games.games.offsets
    evals = np.nan_to_num(running_mean(games.evals, offsets, decay=0))
    increment = games.time_controls[games.game, 1]
    spent = think_seconds(earlier(games.clocks, games.ply, 2), games.clocks, increment)
    bitboards = positions["colours"][:, [WHITE, BLACK], None] & positions["pieces"][:, None, :]
    boards = np.unpackbits(bitboards.view(np.uint8), axis=-1, bitorder="little")
    return {
        "moves": _moves(games) * (games.ply > 0)[:, None],
        "boards": boards.reshape(len(games), 2 * NO_PIECE, SIDE, SIDE),
        "evals": evals.clip(-LICHESS_CAP_CP, LICHESS_CAP_CP),
        "seconds": np.nan_to_num(spent),
    }


def _moves(games: Timelines) -> NDArray[np.int64]:
    before = np.roll(games.games.positions, 1)
    origin, target, _ = move_parts(np.roll(games.games.moves, 1))

    def piece_on(squares: Any) -> NDArray[np.int64]:
        holds = before["pieces"] >> squares[:, None] & 1
        return np.where(holds.any(1), holds.argmax(1), NO_PIECE)

    piece, taken = np.minimum(piece_on(origin), KING), piece_on(target)
    is_castling = before["colours"][np.arange(len(before)), before["turn"]] >> target & 1
    taken = np.where((piece == PAWN) & (target == before["en_passant"]), PAWN, taken)
    return np.column_stack(
        [before["turn"] == BLACK, piece, np.where(is_castling, NO_PIECE, taken), origin, target]
    )
