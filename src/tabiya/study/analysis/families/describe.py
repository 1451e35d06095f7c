"""Tables that say what happened in each cell or condition."""

from collections.abc import Iterator

import numpy as np

from tabiya.report.tables import Row
from tabiya.stats.comparisons.contrasts import Contrast
from tabiya.stats.intervals import (
    UNKNOWN,
    Estimate,
    anytime_interval,
    elo_difference,
    normalised_elo,
    score_interval,
    share_interval,
    to_elo,
    with_interval,
)
from tabiya.stats.rates import Rates, Tally
from tabiya.study.data import CellResults, Family, OutcomeMeasure, StudyData, tally

PAIR_COLUMNS = ["pairs_0", "pairs_half", "pairs_1", "pairs_1_half", "pairs_2"]


def cell(results: CellResults, data: StudyData) -> Row:
    """Give a cell's counts and rates, with their intervals."""
    known = results.knows_draws

    def share(outcome: OutcomeMeasure) -> Estimate:
        interval = anytime_interval if data.is_sequential else share_interval
        return interval(tally([results], outcome)) if known or outcome == "win" else UNKNOWN

    score = tally([results], "score")
    interval = anytime_interval if data.is_sequential else score_interval
    row = {
        "family": results.family,
        "start": results.start,
        "condition": results.condition,
        "games": results.games,
        "wins": results.total("win"),
        "draws": results.total("draw") if known else None,
        "losses": results.total("loss") if known else None,
        "censored": results.censored,
        **with_interval("score", interval(score) if known else UNKNOWN),
        **with_interval("win_rate", share("win")),
        **with_interval("draw_rate", share("draw")),
        **with_interval("loss_rate", share("loss")),
        "distinct": results.distinct,
        "repeated": results.repeated,
        "counts_for": results.counts_for or None,
    }
    if not data.size_was_fixed:
        _, low, high = anytime_interval(score)
        row |= _ends("anytime", low, high) | _ends("anytime_score", low, high)
    return row


def matches(family: Family) -> Iterator[Row]:
    """Sum up each match over all the family's starts, with a pair of games as one observation."""
    for condition in family.conditions:
        cells = family.column(condition)
        if cells[0].opponent is None or not (score := tally(cells, "score")).games:
            continue
        anytime = anytime_interval(score)
        _, elo_low, elo_high = to_elo(anytime)
        yield {
            "condition": condition,
            "player": cells[0].counts_for,
            "opponent": cells[0].opponent,
            "games": sum(each.games for each in cells),
            "wins": sum(each.total("win") for each in cells),
            "draws": sum(each.total("draw") for each in cells),
            "losses": sum(each.total("loss") for each in cells),
            **with_interval("score", score_interval(score)),
            **with_interval("elo", elo_difference(score)),
            **with_interval("normalised_elo", normalised_elo(score)),
            **dict(zip(PAIR_COLUMNS, _pair_counts(cells), strict=True)),
            **_ends("anytime", elo_low, elo_high),
            **_ends("anytime_elo", elo_low, elo_high),
            **_ends("anytime_score", anytime.low, anytime.high),
            "games_needed": _games_to_show_lead(score),
        }


def _games_to_show_lead(score: Tally) -> float:
    rate = Rates.of_tallies([score])
    return float(score.games * Contrast(rate.mean - 0.5, rate.variance).growth_needed[0])


def _ends(name: str, low: float, high: float) -> Row:
    return {f"{name}_low": low, f"{name}_high": high}


def _pair_counts(cells: list[CellResults]) -> list[int]:
    """Count the pairs as they were played, copies and all."""
    counts = [0] * len(PAIR_COLUMNS)
    for unit, count in (item for each in cells for item in each.units.items()):
        if unit.games == 2:
            counts[2 * unit.wins + unit.draws] += count
    return counts


def first_move(family: Family) -> Iterator[Row]:
    """Give White's share of wins less Black's, which is twice White's score above a half."""
    for condition, cells in family.played().items():
        if family.knows_draws and all(each.knows_colours for each in cells):
            score = score_interval(tally(cells, "white_score"))
            yield {
                "condition": condition,
                "games": sum(each.games for each in cells),
                **with_interval("white_score", score),
                **with_interval("advantage", Estimate(*(2 * end - 1 for end in score))),
            }


def terminations(family: Family) -> Iterator[Row]:
    for results in family.cells:
        for termination, games in results.terminations.most_common():
            place = {"start": results.start, "condition": results.condition}
            yield {**place, "termination": termination, "games": games}


def lengths(family: Family) -> Iterator[Row]:
    """Summarise lengths in plies, with the forced moves and the censored games included."""
    for results in family.cells:
        if plies := list(results.lengths.elements()):
            yield {
                "start": results.start,
                "condition": results.condition,
                "mean": np.mean(plies),
                "sd": np.std(plies, ddof=1) if len(plies) > 1 else np.nan,
                "shortest": min(plies),
                "median": np.median(plies),
                "longest": max(plies),
            }
