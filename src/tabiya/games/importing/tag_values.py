"""What a batch's tags say of ratings, time controls and unplayed games."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tabiya.games.arrays import Coded, Mask, to_arrow, to_numpy
from tabiya.games.filters import UNPLAYED
from tabiya.games.importing.clocks import Times
from tabiya.games.importing.controls import GameControl, controls_of
from tabiya.games.pgn.spellings import is_forfeit
from tabiya.games.pgn.tags import SIDES, Tags, termination_of
from tabiya.games.ratings import parse_rating
from tabiya.games.time_controls import TimeControl
from tabiya.runtime.errors import InputError

# The player who came may have made a move, and an electronic board may add one. A game that was
# forfeited later was still played.
MAX_UNPLAYED_PLIES = 2
_NOT_PLAYED = re.compile(r"bye|.* bye|forfeit|default|walkover|no[ -]?show|not played")
NO_OPPONENT = re.compile(r"\W*(?:bye|spielfrei|not paired)\W*", re.IGNORECASE)


@dataclass(frozen=True)
class TagValues:
    """The columns that take more than copying a tag. An upgrade works them out again."""

    white_elos: Coded[int | None]
    black_elos: Coded[int | None]
    controls: Coded[GameControl]
    terminations: Coded[str | None]
    is_unplayed: Mask

    @staticmethod
    def of(
        tags: Tags,
        site_ids: pa.Array,
        clocks: Times,
        elapsed: Times | None = None,
        given: TimeControl | None = None,
    ) -> "TagValues":
        # An id with two parts is of a study or a broadcast, which holds games from anywhere.
        has_game_id = pc.match_substring_regex(site_ids, r"^(chess\.com:.*|[^/]*)$")
        is_online = to_numpy(pc.and_kleene(site_ids.is_valid(), has_game_id))
        terminations = tags.coded("Termination").map(termination_of)
        is_unplayed = _unplayed(tags, terminations, np.diff(clocks.offsets), is_online)
        return TagValues(
            tags.ratings("White").map(lambda text: tagged_rating(text)[0]),
            tags.ratings("Black").map(lambda text: tagged_rating(text)[0]),
            controls_of(tags, is_online, clocks, elapsed, given),
            terminations.changed(is_unplayed, lambda _: UNPLAYED),
            is_unplayed,
        )

    def columns(self) -> dict[str, pa.Array]:
        controls = self.controls.map(lambda each: each.control)
        return {
            "white_elo": self.white_elos.numbers(np.int32),
            "black_elo": self.black_elos.numbers(np.int32),
            "speed": self.controls.map(lambda each: each.speed).strings(),
            "base_s": controls.map(lambda each: each and each.base_s).numbers(np.float64),
            "increment_s": controls.map(lambda each: each and each.increment_s).numbers(np.float64),
            "control_inferred": to_arrow(self.controls.where(lambda each: each.is_inferred)),
            "control_ambiguous": to_arrow(self.controls.where(lambda each: each.is_ambiguous)),
            "termination": self.terminations.strings(),
        }


@lru_cache(maxsize=1 << 14)
def tagged_rating(text: str) -> tuple[int | None, bool]:
    """Return the rating in a tag, if there is one, and whether the tag could be read."""
    try:
        return parse_rating(text), True
    except InputError:
        return None, False


def _unplayed(
    tags: Tags, terminations: Coded[str | None], plies: NDArray[np.int32], is_online: Mask
) -> Mask:
    is_marked = tags.coded("Result").where(is_forfeit)
    is_marked |= terminations.where(lambda name: _NOT_PLAYED.fullmatch(name or ""))
    is_short = plies <= MAX_UNPLAYED_PLIES
    if (is_short & ~is_online).any():  # On a site, "bye" is a player's name.
        for side in SIDES:
            is_marked |= tags.coded(side).where(NO_OPPONENT.fullmatch) & ~is_online
    return terminations.where(lambda name: name == UNPLAYED) | (is_marked & is_short)
