"""Bound White's advantage where only wins and one combined draw rate are known.

This is the opening paper's Appendix A, extended to sets of games of any sizes. The "white set" is
the games whose results count for White, and the "black set" is those that count for Black.
"""

from collections.abc import Mapping

import pandas as pd

from tabiya.report.tables import Row
from tabiya.runtime.errors import InputError, suggestion
from tabiya.study.data import StudyData


def bounds_table(data: StudyData, draw_rates: Mapping[str, float]) -> pd.DataFrame:
    """Give a row for each condition in `draw_rates`."""
    return pd.DataFrame(_row(data, name, rate) for name, rate in draw_rates.items())


def _row(data: StudyData, condition: str, draw_rate: float) -> Row:
    place = f'the draw rate of "{condition}"'
    cells = [cell for cell in data.cells if cell.condition == condition]
    if not cells:
        hint = suggestion(condition, (cell.condition for cell in data.cells))
        raise InputError(f"{place}: there is no such condition. {hint}")
    sets = [[c for c in cells if c.counts_for == colour] for colour in ("White", "Black")]
    games = [sum(cell.games for cell in each) for each in sets]
    if not all(games) or any(cell.knows_draws for cell in cells):
        raise InputError(
            f"{place}: it is for counts without draws, in families named white and black. "
            "Leave it out."
        )
    white, black = (sum(cell.total("win") for cell in each) / sum(games) for each in sets)
    white_set, black_set = (count / sum(games) for count in games)
    if not 0 <= draw_rate <= 1 - white - black:
        raise InputError(
            f"{place} is {draw_rate:g}, but only {1 - white - black:.3f} of its games were not "
            "won. Give a share, such as 0.128, or a percentage, such as 12.8%."
        )

    def advantage(drawn_in_white_set: float) -> float:
        """Every game is won by the side that counts, drawn, or won by the other side."""
        drawn_in_black_set = draw_rate - drawn_in_white_set
        white_wins = white + black_set - black - drawn_in_black_set
        return white_wins - (black + white_set - white - drawn_in_white_set)

    splits = {
        "": draw_rate * white_set,
        "_low": max(0, draw_rate - (black_set - black)),
        "_high": min(draw_rate, white_set - white),
    }
    return {
        "condition": condition,
        "draw_rate": draw_rate,
        **{f"advantage{end}": advantage(split) for end, split in splits.items()},
        **{f"white_score{end}": (1 + advantage(split)) / 2 for end, split in splits.items()},
    }
