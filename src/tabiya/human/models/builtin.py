"""Our own small model: it scores each legal move from its traits, the position and the setting."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabiya.decisions.turns import FloatArray, Turns, probabilities_from
from tabiya.games.library.pool_notes import PoolCoverage
from tabiya.human.model import LoadedModel
from tabiya.human.models.features import SETTING_FEATURES, first_scaled_ratings, setting_features
from tabiya.human.models.move_geometry import move_offsets, nearby_pawns
from tabiya.human.models.move_traits import LAST_MOVES, PIECE_SQUARES, describe_turns
from tabiya.human.models.think_time import THINK_TIME_FILE, think_time_features, to_seconds
from tabiya.rules.bitboards import SQUARES
from tabiya.rules.traits import NO_MAN, TRAITS
from tabiya.runtime.inference import OnnxModel
from tabiya.training.model_folder import ModelFolder

NETWORK_FILE = "network.onnx"
FIRST_DENSE_FEATURES, DENSE_FEATURES = 2 * TRAITS + 4, 2 * TRAITS + 2 + SETTING_FEATURES
# The sparse features are the pieces on their squares, and then the squares of the last moves.
_LAST_MOVES_FROM = NO_MAN + 1 + (SQUARES + 1) * np.arange(2 * LAST_MOVES, dtype=np.int16)
SPARSE_FEATURES = NO_MAN + 1 + (SQUARES + 1) * 2 * LAST_MOVES
TURNS_AT_ONCE = 64


class Builtin(LoadedModel):
    def __init__(self, stored: ModelFolder) -> None:
        self._network = OnnxModel(stored.files[NETWORK_FILE])
        self.knows_pools, timer = stored.card["knows_pools"], stored.files.get(THINK_TIME_FILE)
        self._think_time = OnnxModel(timer) if timer else None
        self.timed_coverage = list(
            map(PoolCoverage.model_validate, stored.card.get("timed_coverage", []))
        )

    def predict(self, turns: Turns) -> FloatArray:
        inputs = (builtin_inputs(chunk, self.knows_pools) for chunk in turns.chunks(TURNS_AT_ONCE))
        return probabilities_from(np.concatenate(list(map(self._network, inputs))), turns.is_legal)

    def think_times(self, turns: Turns) -> FloatArray | None:
        if not self._think_time:
            return None
        chunks = turns.chunks(self.chunk_size)
        features = np.concatenate([think_time_features(c, self.predict(c)) for c in chunks])
        return to_seconds(self._think_time({"features": features}), turns)


def builtin_inputs(turns: Turns, knows_pools: bool = True) -> dict[str, NDArray[Any]]:
    """Return the network's inputs. `owners` says which turn each move belongs to."""
    described, owners = describe_turns(turns), np.nonzero(turns.is_legal)[0]
    traits = described.traits.reshape(len(turns), -1) / 3
    halfmove_clock = np.minimum(turns.positions["halfmove_clock"], 50) / 20
    progress = [np.minimum(turns.game_ply, 120) / 40, halfmove_clock]
    move_traits, move_squares = [described.move_traits], [described.move_squares]
    if knows_pools:
        dense = [traits, setting_features(turns), *progress]
        move_traits.append(nearby_pawns(described, owners))
        move_squares.append(move_offsets(described, owners) + 2 * PIECE_SQUARES)
    else:
        own, other = first_scaled_ratings(turns).T
        dense = [traits, own, (other - own).clip(-1, 1), *progress]
    return {
        "dense": np.column_stack(dense).astype(np.float32),
        "sparse": np.column_stack([described.men, described.last_moves + _LAST_MOVES_FROM]),
        "move_traits": np.hstack(move_traits),
        "move_squares": np.hstack(move_squares),
        "owners": owners,
    }
