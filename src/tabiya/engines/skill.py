"""A strength limiter that chooses as Stockfish's does, but from a seed.

Stockfish searches its four best moves to a depth set by its level, and plays the one whose random
bonus most exceeds its discounted loss. The constants are those of its `Skill` class.

>>> Skill.imitating("Stockfish 15.1", elo=2000).depth
7
"""

import re
from dataclasses import dataclass
from random import Random
from typing import Self

from tabiya.engines.search import EngineLine, SearchOutput
from tabiya.runtime.errors import InputError

CANDIDATES = 4
MATE_UNITS = 32000

# From which version on: internal units in 100 centipawns, and the cap on the spread in those units.
# From 17 the first varies by a few percent with the material; 380 is near the middle.
_SCALES = ((17.0, 380, 208), (16.1, 356, 208), (16.0, 328, 126), (15.1, 361, 126), (0.0, 208, 126))
_NEWEST = _SCALES[0][0]


@dataclass(frozen=True)
class Skill:
    """A skill level, with the scale on which the imitated Stockfish measures its scores."""

    level: float
    units_per_pawn: int
    spread_cap: int

    @classmethod
    def imitating(cls, engine_name: str, elo: int) -> Self:
        """Take the scale of the Stockfish so named, or the newest one for any other engine."""
        release = re.match(r"Stockfish (\d\d(?:\.\d)?)\b", engine_name)
        version = float(release[1]) if release else _NEWEST
        lowest, highest = (1350, 2850) if version < 16 else (1320, 3190)
        if not lowest <= elo <= highest:
            raise InputError(f"with {engine_name} it runs from {lowest} to {highest}, not {elo}.")
        if version < 16:
            level = ((elo - 1346.6) / 143.4) ** (1 / 0.806)
        else:
            e = (elo - lowest) / (highest - lowest)
            level = min(max(((37.2473 * e - 40.8525) * e + 22.2943) * e - 0.311438, 0), 19)
        units_per_pawn, spread_cap = next(scale[1:] for scale in _SCALES if version >= scale[0])
        return cls(level, units_per_pawn, spread_cap)

    @property
    def depth(self) -> int:
        """The depth at which Stockfish chooses. Deeper search does not change its choice."""
        return 1 + int(self.level)

    def choose(self, search: SearchOutput, random: Random) -> str:
        """Pick a move from a search that was made with several lines."""
        listing = _final_listing(search)
        if not listing:
            return search.best_move
        # When the budget ends inside an iteration, Stockfish has no score for the moves that it
        # prints at the depth before. It never plays those, and takes the spread to be the widest.
        scored = [line for line in listing if line.depth >= listing[0].depth]
        losses = [self._units(scored[0]) - self._units(line) for line in scored]
        spread = min(losses[-1], self.spread_cap) if scored == listing else self.spread_cap
        weakness = 120 - 2 * self.level

        def noisy_score(loss: int) -> int:
            noise = int(random.random() * int(weakness))
            return int((weakness * loss + spread * noise) / 128) - loss

        _, chosen = max((noisy_score(loss), index) for index, loss in enumerate(losses))
        return scored[chosen].move or search.best_move

    def _units(self, line: EngineLine) -> int:
        score = line.score.relative
        if (centipawns := score.score()) is not None:
            return round(centipawns * self.units_per_pawn / 100)
        moves = score.mate() or 0
        return MATE_UNITS - (2 * moves - 1) if moves > 0 else -MATE_UNITS - 2 * moves


def _final_listing(search: SearchOutput) -> list[EngineLine]:
    """Return Stockfish's last listing, which is always whole, or else the last finished one."""
    last = next(search.listings(), [])
    return last if len({line.move for line in last}) >= CANDIDATES else search.lines()
