"""Settle each game's time control, from its tag, its clocks and what the user has said."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tabiya.games.arrays import Coded, Mask
from tabiya.games.importing.clocks import Times, inferred_control
from tabiya.games.pgn.tags import Tags
from tabiya.games.time_controls import TimeControl, parse_time_control
from tabiya.runtime.errors import InputError

_CORRESPONDENCE = "correspondence"
_LEAST_TIMED_PLIES = 20  # Fewer moves could fit into seconds even if minutes were meant.


class GameControl(NamedTuple):
    """A game's time control and speed, either of which may be unknown."""

    control: TimeControl | None = None
    speed: str | None = None
    is_inferred: bool = False
    is_given: bool = False

    @staticmethod
    def of(control: TimeControl | None, **origin: bool) -> "GameControl":
        return GameControl(control, control.speed, **origin) if control else GameControl()

    @property
    def is_ambiguous(self) -> bool:
        return bool(self.control and self.control.is_ambiguous)

    @property
    def is_open(self) -> bool:
        return self.is_ambiguous or not self.speed


@lru_cache(maxsize=1 << 12)
def tagged_control(text: str) -> GameControl | None:
    """Read a `TimeControl` tag, or return None if it cannot be read."""
    try:
        return GameControl.of(parse_time_control(text))
    except InputError:
        return None


def controls_of(
    tags: Tags, is_online: Mask, clocks: Times, elapsed: Times | None, given: TimeControl | None
) -> Coded[GameControl]:
    """Take the tag if it or the game's times make it clear, or else `given`, or else infer it."""
    texts = tags.coded("TimeControl")
    found = texts.map(lambda text: tagged_control(text) or GameControl())
    # Sites write seconds, and a dash for a game in which each move may take days.
    found = found.changed(is_online & found.where(lambda each: each.is_ambiguous), _in_seconds)
    if (has_dash := texts.where(lambda text: text == "-")).any():
        by_post = tags.coded("Event").where(lambda event: _CORRESPONDENCE in event.casefold())
        found = found.changed(has_dash & by_post, lambda _: GameControl(speed=_CORRESPONDENCE))
    found = _with_times(found, clocks, elapsed)
    if given:
        is_unclear = found.where(lambda each: each.is_open or each.is_inferred)
        found = found.changed(is_unclear, lambda _: GameControl.of(given, is_given=True))
        found = _with_times(found, clocks, elapsed)
    return found


def _with_times(
    found: Coded[GameControl], clocks: Times, elapsed: Times | None
) -> Coded[GameControl]:
    if not (is_open := found.where(lambda each: each.is_open)).any():
        return found
    has_clocks = clocks.counts() > 0
    has_times = has_clocks | (elapsed.counts() > 0 if elapsed else False)
    codes, numbers = found.codes.copy(), dict[GameControl, int]()
    for game in np.flatnonzero(is_open & has_times).tolist():
        settled = _settled(found[game], game, clocks, None if has_clocks[game] else elapsed)
        codes[game] = len(found.values) + numbers.setdefault(settled, len(numbers))
    return Coded(codes, [*found.values, *numbers])


def _settled(found: GameControl, game: int, clocks: Times, elapsed: Times | None) -> GameControl:
    """Infer a missing control from the clocks, or tell an ambiguous one's unit from the times."""
    if not (control := found.control):
        return GameControl.of(inferred_control(clocks.seconds(game)), is_inferred=True)
    if elapsed:
        times_s = elapsed.seconds(game)
        ply, needed_s = len(times_s), max(np.nansum(times_s[0::2]), np.nansum(times_s[1::2]))
        may_be_seconds = int(np.count_nonzero(~np.isnan(times_s))) >= _LEAST_TIMED_PLIES
    else:
        times_s = clocks.seconds(game)
        ply = int(np.flatnonzero(~np.isnan(times_s))[0]) + 1
        needed_s, may_be_seconds = np.nanmax(times_s[: ply + 1]), True
    # The readings differ by a factor of 60, which leaves a wide margin for a clock set wrongly.
    if needed_s > control.seconds_for((ply + 1) // 2 + 1) + control.base_s:
        return GameControl.of(control.in_minutes(), is_given=found.is_given)
    return _in_seconds(found) if may_be_seconds else found


def _in_seconds(found: GameControl) -> GameControl:
    return found._replace(control=found.control and TimeControl(found.control.periods))
