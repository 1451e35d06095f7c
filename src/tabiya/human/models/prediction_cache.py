"""Keep slow models' predictions in the home folder, so that no position is worked out twice."""

import hashlib
import json
import sqlite3
from collections.abc import Callable
from typing import Any

import numpy as np

from tabiya.decisions.turns import FloatArray, Turns
from tabiya.rules.colours import BLACK, WHITE
from tabiya.runtime.storage import formats
from tabiya.runtime.storage.database import home_cache

CACHE_FILE = "predictions.sqlite"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS predictions (key TEXT PRIMARY KEY, chances BLOB NOT NULL) WITHOUT ROWID;
"""


def cached_predictions(
    model_key: str, predict: Callable[[Turns], FloatArray], turns: Turns
) -> FloatArray:
    """Call `predict` for the turns that are new to the model with this key, and store the result.

    A turn's key holds its start position, its moves so far and the ratings. `model_key` must hold a
    digest of the weights, so a user's own model, which has none, is never cached.
    """
    keys, is_legal = [_key(model_key, turns, turn) for turn in range(len(turns))], turns.is_legal
    with home_cache(CACHE_FILE, formats.PREDICTION_CACHE, _SCHEMA) as database:
        query = "SELECT key, chances FROM predictions WHERE key IN (SELECT value FROM json_each(?))"
        known = dict(database.execute(query, (json.dumps(keys),)).fetchall())
        if missing := [turn for turn, key in enumerate(keys) if key not in known]:
            rows = zip(missing, predict(turns[missing]).astype("<f4"), strict=True)
            found = {keys[turn]: row[is_legal[turn]].tobytes() for turn, row in rows}
            with database:
                database.executemany(
                    "INSERT OR IGNORE INTO predictions VALUES (?, ?)", found.items()
                )
            known |= found
        chances = np.zeros(is_legal.shape)
        try:
            chances[is_legal] = np.frombuffer(b"".join(known[key] for key in keys), "<f4")
        except (ValueError, TypeError) as error:
            raise sqlite3.DatabaseError("a prediction cannot be read") from error
    return chances


def _key(model_key: str, turns: Turns, turn: int) -> str:
    games, first = turns.games, turns.games.offsets[turns.game[turn]]
    parts = (
        _as_stored(games.positions[first]),
        turns.ratings[turn].astype("<f4"),
        games.moves[first:][: turns.ply[turn]],
    )
    data = model_key.encode() + b"".join(part.tobytes() for part in parts)
    return hashlib.blake2b(data, digest_size=12).hexdigest()


def _as_stored(position: Any) -> Any:
    """Lay a position out as the stored keys have it, with White as colour 0."""
    stored = position.copy()
    stored["colours"], stored["turn"] = (
        position["colours"][[WHITE, BLACK]],
        position["turn"] == BLACK,
    )
    return stored
