"""Work out the `key` and the `completeness` by which a library finds and ranks copies of a game."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tabiya.games.arrays import Mask, to_numpy
from tabiya.games.library.identity import (
    ANNOTATION_BITS,
    DIGEST_BITS,
    Keys,
    hash_rows,
    hash_slices,
    hash_strings,
)
from tabiya.games.pgn.tags import Tags
from tabiya.games.pgn.writer import SEVEN_TAG_ROSTER, standard_name
from tabiya.rules.replay import Offsets

# How results enter the keys that libraries store, by White's outcome. These must never change.
_RESULT_CODES = np.array([1, 3, 2, 0], np.int32)


class Played(NamedTuple):
    """Each game's moves, hashed, and the code of its result."""

    moves: Keys
    results: NDArray[np.int32]

    @staticmethod
    def of(moves: NDArray[Any], offsets: Offsets, outcomes: NDArray[np.int32]) -> "Played":
        return Played(hash_slices(moves.astype("<i2"), offsets), _RESULT_CODES[outcomes])


def keys_of(tags: Tags, site_ids: pa.Array, played: Played) -> Keys:
    """Hash the site's id, or else the tags in any order, the moves and the result."""
    by_site = hash_strings(site_ids)
    if not site_ids.null_count:
        return by_site
    # Leave out what an export may add or correct, so that it imports as a repeat.
    names = tags.coded_names.map(standard_name)
    by_tag = hash_rows(hash_strings(names.strings()), value_keys := hash_strings(tags.values))
    unknown = hash_strings(names.map(SEVEN_TAG_ROSTER.get).strings())
    is_placeholder = names.where(SEVEN_TAG_ROSTER.get) & (value_keys == unknown)
    by_tag[is_placeholder | names.where(lambda name: name in ("Result", "SetUp"))] = 0
    return np.where(to_numpy(site_ids.is_valid()), by_site, content_keys(tags, by_tag, played))


def content_keys(tags: Tags, by_tag: Keys, played: Played) -> Keys:
    """Combine a hash of each tag with the moves and the result. Shape: (games,)."""
    return hash_rows(np.diff(np.concatenate([[0], np.cumsum(by_tag)])[tags.offsets]), *played)


def completeness_of(
    plies: NDArray[np.int32], is_over: Mask, annotations: NDArray[Any], played: Played
) -> NDArray[np.int32]:
    """Pack what ranks the copies of a game: its length, its end, and up to 3 `annotations`."""
    rank = (2 * plies + is_over << ANNOTATION_BITS) + annotations
    return np.asarray(rank << DIGEST_BITS | hash_rows(*played) % (1 << DIGEST_BITS), np.int32)
