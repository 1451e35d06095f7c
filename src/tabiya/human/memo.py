"""Keep slow models' predictions in the home folder, so that no position is worked out twice."""

import hashlib
import json
import sqlite3
from collections.abc import Callable

import numpy as np

from tabiya.human.turns import Floats, Turns
from tabiya.runtime.database import home_cache

MEMO_FILE, MEMO_FORMAT = "predictions.sqlite", 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS predictions (key TEXT PRIMARY KEY, chances BLOB NOT NULL) WITHOUT ROWID;
PRAGMA user_version = {MEMO_FORMAT};
COMMIT;
"""


def remembered(model_key: str, predict: Callable[[Turns], Floats], turns: Turns) -> Floats:
    """A turn is known by its start, its moves so far and the ratings."""
    keys, is_legal = [_key(model_key, turns, turn) for turn in range(len(turns))], turns.is_legal
    with home_cache(MEMO_FILE, "prediction cache", MEMO_FORMAT, _SCHEMA) as database:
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
        games.positions[first],
        turns.ratings[turn].astype("<f4"),
        games.moves[first:][: turns.ply[turn]],
    )
    data = model_key.encode() + b"".join(part.tobytes() for part in parts)
    return hashlib.blake2b(data, digest_size=12).hexdigest()
