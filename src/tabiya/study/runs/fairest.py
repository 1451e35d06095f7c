"""Search a survey's handicaps for the one whose score is nearest to a half."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from tabiya.stats.rates import Floats, Rates
from tabiya.study.data import CellResults
from tabiya.study.design.refinement import first_stage, refinements
from tabiya.study.design.schedule import Cell, ScheduledGame, Scheduler
from tabiya.study.design.spec import Start
from tabiya.study.runs.records import Records
from tabiya.study.runs.results import cell_results

# The first move is commonly put at a third of a pawn, and giving it away costs that twice.
MOVE_IN_PAWNS = 0.6
# The curve ignores which pieces are missing, and so counts for only this many games of a handicap.
CURVE_GAMES = 30
SWEEP_MARGIN = 0.01  # A score of 0 or 1 has no finite fit.


def odds_size(start: Start) -> float:
    """Give the odds in pawns, by the textbook's values. A giver with Black also gives the move."""
    gives_move = start.side == "black" and not start.both_colours
    return (start.handicap.points_given if start.handicap else 0) + MOVE_IN_PAWNS * gives_move


def _squeezed(results: Sequence[CellResults]) -> Rates:
    """Keep the scores a little from 0 and 1, and alike however many games they are of."""
    games = np.array([cell.games for cell in results], float)
    scores = np.array([cell.total("score") for cell in results]) / np.maximum(games, 1)
    return Rates(scores.clip(SWEEP_MARGIN, 1 - SWEEP_MARGIN), games)


def score_curve(results: Sequence[CellResults], sizes: Floats) -> Floats:
    """Fit a logistic curve of the score against the size of the odds, and read it at each size."""
    # They are imported here, as statistics are slow to load.
    from scipy import special

    from tabiya.stats.regression.logistic import fit_logistic

    rates, design = _squeezed(results), np.column_stack([np.ones(len(sizes)), sizes])
    if not (played := rates.played).any():
        return np.full(len(sizes), 0.5)
    fitted = special.logit(fit_logistic(rates[played], design[played]).means)
    return np.asarray(special.expit(design @ np.linalg.lstsq(design[played], fitted)[0]))


def nearest_to_even(results: Sequence[CellResults], sizes: Floats) -> list[int]:
    """Order handicaps by their distance from even, with each score drawn towards the curve."""
    own = _squeezed(results)
    scores = (own.successes + CURVE_GAMES * score_curve(results, sizes)) / (own.size + CURVE_GAMES)
    leads = (scores - 0.5).round(6)
    # Of equals, as after a clean sweep, a giver who is ahead takes the largest, or else the least.
    return list(np.lexsort((-np.sign(leads) * sizes, np.abs(leads))))


def fairest_first(records: Records, rivals: Sequence[Cell]) -> list[Cell]:
    results = [cell_results(records, cell) for cell in rivals]
    sizes = np.array([odds_size(cell.start) for cell in rivals])
    return [rivals[index] for index in nearest_to_even(results, sizes)]


def refining_stages(
    records: Records, scheduler: Scheduler, survey: Sequence[Cell], rounds: int, deciding: bool
) -> Iterator[Iterator[ScheduledGame]]:
    """Yield the stages that `design.refinement` describes. Each is one block."""
    names = records.spec.condition_names
    columns = {name: [cell for cell in survey if cell.condition.name == name] for name in names}
    handicaps, scheduled = len(columns[names[0]]), Counter[tuple[str, str, str]]()

    def more_games(block: int, cells: list[Cell], multiple: int) -> Iterator[ScheduledGame]:
        before = scheduled.copy()
        scheduled.update({cell.key: multiple * cell.units_in(rounds) for cell in cells})
        return scheduler.shuffled(
            block, [(c, range(before[c.key], scheduled[c.key])) for c in cells]
        )

    yield more_games(1, [each[i] for each in columns.values() for i in first_stage(handicaps)], 1)
    for block, stage in enumerate(refinements(handicaps), 2):
        if deciding and not records.decision(f"block {block}"):
            ordered = (fairest_first(records, each)[: stage.handicaps] for each in columns.values())
            records.decide(f"block {block}", [cell.key for cells in ordered for cell in cells])
        if not (chosen := records.decision(f"block {block}")):
            return
        yield more_games(block, [c for c in survey if list(c.key) in chosen], stage.multiple)
