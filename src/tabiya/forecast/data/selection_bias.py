"""Detect selection bias: files whose games were kept for their length, or for being upsets.

In such a file, a game's being there says something about how it will end. A model would learn that,
and would then score well on the same file for the wrong reason.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from tabiya.games.library.reader import Library, quoted
from tabiya.rules.results import GameResult

DECISIVE = f"result != '{GameResult.DRAW}'"  # In SQL, among finished games.
NEVER = 1_000_000  # A ply that no game reaches.
# A file looks filtered if games are this much rarer just below a length than just above.
LENGTH_WINDOW, LENGTH_JUMP, LEAST_ABOVE = 6, 10, 30
# It looks stocked with upsets if favourites score this many standard errors less past some gap.
GAP_STEP, LEAST_FALL = 100, 4


@dataclass(frozen=True)
class SelectionBias:
    """The biases that were found in the files of one library."""

    shortest: dict[str, int]  # By file: the length in plies below which games were dropped.
    upsets_from: dict[str, int]  # By file: the rating gap from which upsets were sought.

    @staticmethod
    def of(library: Library, readable: str) -> "SelectionBias":
        """Look for both biases. Only games that meet the SQL condition show their results."""
        lengths = "SELECT source, histogram(least(plies, 200)) FROM games GROUP BY ALL ORDER BY 1"
        favourite_won = f"(result = '{GameResult.WHITE_WINS}') = (white_elo > black_elo)"
        upsets = f"""SELECT source, map(list(step), list([games, wins])) FROM (
                SELECT source, abs(white_elo - black_elo) // {GAP_STEP} AS step, count(*) AS games,
                    count(*) FILTER ({favourite_won}) AS wins
                FROM games WHERE {DECISIVE} AND {readable} GROUP BY ALL
            ) GROUP BY ALL ORDER BY 1"""
        with library.connect() as connection:
            floors = {file: length_floor(n) for file, n in connection.sql(lengths).fetchall()}
            gaps = {file: upset_gap(steps) for file, steps in connection.sql(upsets).fetchall()}
        return SelectionBias(
            *({file: n for file, n in found.items() if n} for found in (floors, gaps))
        )

    @property
    def unbiased_from(self) -> str:
        """An SQL expression: the first ply from which a game is free of these biases."""
        cases = [
            f"WHEN source = {quoted(file)} AND abs(white_elo - black_elo) >= {gap} THEN {NEVER}"
            for file, gap in self.upsets_from.items()
        ]
        cases += [f"WHEN source = {quoted(file)} THEN {n}" for file, n in self.shortest.items()]
        return f"CASE {' '.join(cases)} ELSE 0 END" if cases else "0"

    def cautions(self, is_corrected: bool = True) -> Iterator[str]:
        """Describe each bias. With `is_corrected`, also say which games do not count."""
        for file, plies in self.shortest.items():
            yield (
                f"{Path(file).name} looks filtered by length: it has almost no game under {plies} "
                "plies. That gives the future away"
                + (f", so its games count only from ply {plies}." if is_corrected else ".")
            )
        for file, gap in self.upsets_from.items():
            yield (
                f"{Path(file).name} looks stocked with upsets: favourites by {gap} points or more "
                "score worse than lesser favourites. That gives results away"
                + (", so those games do not count." if is_corrected else ".")
            )


def length_floor(counts: Mapping[int, int]) -> int:
    """Find the length below which games were dropped, or 0. `counts` is games by length.

    >>> length_floor(dict.fromkeys(range(40, 90), 20) | {12: 1})
    40
    >>> length_floor({plies: plies for plies in range(90)})
    0
    """

    def count(first: int) -> int:
        return sum(counts.get(plies, 0) for plies in range(first, first + LENGTH_WINDOW))

    def jump(floor: int) -> float:
        return count(floor) / (count(floor - LENGTH_WINDOW) + 1) * (count(floor) >= LEAST_ABOVE)

    floor = max(range(LENGTH_WINDOW, 120), key=jump)
    return floor if jump(floor) >= LENGTH_JUMP else 0


def upset_gap(steps: Mapping[int, tuple[int, int]]) -> int:
    """Find the rating gap past which favourites win less often, or 0 if there is none.

    `steps` gives the decisive games and the favourite's wins, for each `GAP_STEP` points of gap.

    >>> upset_gap({0: (900, 490), 1: (900, 560), 2: (900, 630), 3: (900, 450)})
    300
    >>> upset_gap({0: (900, 490), 1: (900, 560), 2: (9, 4)})
    0
    """
    for step in sorted(step for step in steps if step - 1 in steps):
        (below, won_below), (above, won_above) = steps[step - 1], steps[step]
        error = math.sqrt(1 / below + 1 / above) / 2
        if won_below / below - won_above / above > LEAST_FALL * error:
            return step * GAP_STEP
    return 0
