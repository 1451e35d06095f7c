"""Our own small model: it scores each legal move from its traits, the position and the ratings."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabiya.decisions.turns import FloatArray, Turns, probabilities_from
from tabiya.human.model import LoadedModel
from tabiya.human.models.move_traits import LAST_MOVES, describe_turns
from tabiya.rules.bitboards import SQUARES
from tabiya.rules.traits import NO_MAN, TRAITS
from tabiya.runtime.inference import OnnxModel
from tabiya.training.model_folder import ModelFolder

NETWORK_FILE = "network.onnx"
DENSE_FEATURES = 2 * TRAITS + 4
# The sparse features are the pieces on their squares, and then the squares of the last moves.
_LAST_MOVES_FROM = NO_MAN + 1 + (SQUARES + 1) * np.arange(2 * LAST_MOVES, dtype=np.int16)
SPARSE_FEATURES = NO_MAN + 1 + (SQUARES + 1) * 2 * LAST_MOVES
RATINGS = (600, 2800)  # Beyond these there were too few games to learn from.


class Builtin(LoadedModel):
    def __init__(self, stored: ModelFolder) -> None:
        self._network = OnnxModel(stored.files[NETWORK_FILE])

    def predict(self, turns: Turns) -> FloatArray:
        logits = [self._network(builtin_inputs(chunk)) for chunk in turns.chunks(32)]
        return probabilities_from(np.concatenate(logits), turns.is_legal)


def scaled_ratings(turns: Turns) -> FloatArray:
    return np.asarray((turns.ratings.clip(*RATINGS) - 1600) / 400)


def builtin_inputs(turns: Turns) -> dict[str, NDArray[Any]]:
    """Return the network's inputs. `owners` says which turn each move belongs to."""
    described, (own, other) = describe_turns(turns), scaled_ratings(turns).T
    clock = np.minimum(turns.positions["halfmove_clock"], 50) / 20
    numbers = [own, (other - own).clip(-1, 1), np.minimum(turns.game_ply, 120) / 40, clock]
    dense = np.column_stack([described.traits.reshape(len(turns), -1) / 3, *numbers])
    return {
        "dense": dense.astype(np.float32),
        "sparse": np.column_stack([described.men, described.last_moves + _LAST_MOVES_FROM]),
        "move_traits": described.move_traits,
        "move_squares": described.move_squares,
        "owners": np.nonzero(turns.is_legal)[0],
    }
