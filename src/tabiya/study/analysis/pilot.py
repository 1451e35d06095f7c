"""Take from a pilot what a plan would otherwise have to assume."""

from typing import NamedTuple

import numpy as np

from tabiya.runtime.errors import InputError
from tabiya.stats.comparisons.spread import true_spread
from tabiya.stats.intervals import UNKNOWN, Estimate, normalised_elo
from tabiya.stats.pilot import PilotSize
from tabiya.stats.rates import Rates
from tabiya.study.analysis.families.compare import compared_cells
from tabiya.study.analysis.ratings import matches_of
from tabiya.study.data import Family, StudyData, tally

MIN_PILOT_GAMES = 20  # Under each condition. With fewer, its share of draws is a guess.


class Pilot(NamedTuple):
    """What a pilot shows of its largest family.

    Attributes:
        games: All its games with a result.
        size: Its own size, with its rates.
        mean: Its mean score, or its share of wins if it has no draws.
        draw_rate: Its share of draws, or NaN if it does not give them.
        sd: The SD of its starts' true scores, as far as it can tell. It may be 0.
        lead: If it is one match, the first player's lead in normalised Elo.
    """

    games: int
    size: PilotSize
    mean: float
    draw_rate: float
    sd: float
    lead: Estimate


def read_pilot(data: StudyData, alpha: float) -> Pilot:
    family = max(data.families, key=lambda each: len(each.starts))
    outcome, grid = family.main_outcome, family.grid(family.main_outcome)
    games = np.array(
        [sum(cell.games for cell in family.column(each)) for each in family.conditions]
    )
    if games.min() < MIN_PILOT_GAMES:
        raise InputError(
            f'it has {games.min()} games under "{family.conditions[games.argmin()]}", and a pilot '
            f"needs {MIN_PILOT_GAMES} under each condition. Play more."
        )
    columns = Rates(grid.successes.sum(axis=0) / grid.size.sum(axis=0), grid.size.sum(axis=0))
    size = PilotSize(
        starts=len(family.starts),
        games=tuple((games / len(family.starts)).round().clip(min=1).tolist()),
        variance=float(columns.variance[0] * games[0]),
        alpha=alpha,
        means=tuple(columns.inner_mean.tolist()),
        dispersions=tuple((games / columns.size).tolist()),
    )
    is_match = len(matches_of(data.cells)) == 1
    return Pilot(
        games=sum(cell.games for cell in data.cells),
        size=size,
        mean=tally(family.cells, outcome).mean,
        draw_rate=tally(family.cells, "draw").mean if family.knows_draws else np.nan,
        sd=_true_sd(family),
        lead=normalised_elo(tally(data.cells, "score")) if is_match else UNKNOWN,
    )


def _true_sd(family: Family) -> float:
    sds = [
        true_spread(each.rates).between_sd for each in compared_cells(family, family.main_outcome)
    ]
    return float(np.sqrt(np.mean(np.square(sds)))) if sds else 0.0
