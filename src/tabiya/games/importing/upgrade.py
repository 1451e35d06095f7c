"""Correct games that were stored in format 1, from the tags and clocks that were kept with them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tabiya.games.arrays import Coded, offsets_of, to_arrow, to_numpy
from tabiya.games.importing.clocks import MS_PER_S, Times
from tabiya.games.importing.keys import Played, completeness_of, content_keys, keys_of
from tabiya.games.importing.tag_values import TagValues
from tabiya.games.library.identity import Keys, hash_rows, hash_strings
from tabiya.games.pgn.movetext import ABSENT
from tabiya.games.pgn.tags import Tags
from tabiya.rules.batches import all_moves, uci_name
from tabiya.rules.results import RESULTS, UNDECIDED


def corrected_columns(games: pa.RecordBatch) -> dict[str, pa.Array]:
    """Return the columns that format 2 adds, or may give other values."""
    stored_tags, plies = games["tags"], to_numpy(games["plies"])
    pairs = stored_tags.cast(pa.list_(stored_tags.values.type)).flatten()
    tags = Tags(to_numpy(stored_tags.offsets) - stored_tags.offsets[0].as_py(), *pairs.flatten())
    clocks = _clocks(games)
    values = TagValues.of(tags, games["site_id"], clocks)

    stored = Coded.of(games["result"]).map(RESULTS.index).array(np.int32)
    results = np.where(values.is_unplayed, UNDECIDED, stored).astype(np.int32)
    vocabulary = all_moves()
    names = pa.array(list(map(uci_name, vocabulary)))
    moves = np.array(vocabulary)[to_numpy(pc.index_in(games["moves"].flatten(), names))]
    before, played = (Played.of(moves, clocks.offsets, each) for each in (stored, results))
    annotations = sum(to_numpy(games[name].is_valid()) for name in ("evals_cp", "clocks_s"))
    is_over = values.is_unplayed | (results != UNDECIDED)
    return values.columns() | {
        "result": Coded[str](results, RESULTS).strings(),
        "key": to_arrow(_keys(games, tags, before, played)),
        "completeness": to_arrow(completeness_of(plies, is_over, np.asarray(annotations), played)),
    }


def _clocks(games: pa.RecordBatch) -> Times:
    plies = to_numpy(games["plies"])
    seconds = games["clocks_s"].flatten().to_numpy(zero_copy_only=False)
    ms = np.full(plies.sum(), ABSENT, np.int32)
    has_clocks = np.repeat(to_numpy(games["clocks_s"].is_valid()), plies)
    ms[has_clocks] = np.nan_to_num(np.round(seconds * MS_PER_S), nan=ABSENT)
    return Times(ms, offsets_of(plies))


def _keys(games: pa.RecordBatch, tags: Tags, before: Played, played: Played) -> Keys:
    """Give each game the key that it would get today, so that importing it again adds nothing.

    A game without an id is keyed by its content and by how many equal games came before it in its
    file. That count was not stored, so it is found by trying each.
    """
    stored = to_numpy(games["key"])
    by_tag = hash_rows(hash_strings(tags.names), hash_strings(tags.values))
    by_tag[tags.folded_names.where(lambda name: name == "result")] = 0
    old, new = content_keys(tags, by_tag, before), keys_of(tags, games["site_id"], played)
    keys, rows = stored.copy(), np.flatnonzero(to_numpy(games["site_id"].is_null()) & (old != new))
    for count in range(int(to_numpy(games["game"]).max())):
        if not len(rows):
            break
        counts = np.full(len(rows), count)
        fits = hash_rows(old[rows], counts) == stored[rows]
        keys[rows[fits]] = hash_rows(new[rows], counts)[fits]
        rows = rows[~fits]
    return keys
