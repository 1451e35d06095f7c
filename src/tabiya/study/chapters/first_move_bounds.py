"""Bound White's advantage where only wins and one combined draw rate are known.

This is the opening paper's Appendix A, for sets of any sizes.
"""

from collections.abc import Iterator, Mapping

import pandas as pd

from tabiya.report.page import Finding, Section
from tabiya.report.tables import PERCENT, POINTS, Column, Row, Table
from tabiya.runtime.errors import InputError, suggestion
from tabiya.study.chapters import Chapter
from tabiya.study.evidence import Evidence

_SHOWN = [
    Column("Condition", "condition"),
    Column("Draws %", "draw_rate", PERCENT),
    Column("Advantage, points", "advantage", POINTS, "advantage"),
    Column("White's score %", "white_score", PERCENT, "white_score"),
]


def bounds_chapter(evidence: Evidence, draw_rates: Mapping[str, float]) -> Iterator[Chapter]:
    if not draw_rates:
        return
    frame = pd.DataFrame(_row(evidence, name, rate) for name, rate in draw_rates.items())
    caption = (
        "The first figure assumes that both sets drew equally often. The brackets are bounds "
        "without that assumption, and leave out sampling error."
    )
    details = [
        f"{row.condition}: from {POINTS(row.advantage_low)} to {POINTS(row.advantage_high)} "
        f"points, or {POINTS(row.advantage)} if both sets drew equally often."
        for row in frame.itertuples()
    ]
    table = Table("White's advantage", caption, frame, _SHOWN, "first_move_bounds", expanded=True)
    finding = Finding("The combined draw rates bound White's first-move advantage.", details)
    yield Chapter(Section("First-move bounds", tables=[table]), [finding])


def _row(evidence: Evidence, condition: str, draw_rate: float) -> Row:
    place = f'the draw rate of "{condition}"'
    cells = [cell for cell in evidence.cells if cell.condition == condition]
    if not cells:
        hint = suggestion(condition, (cell.condition for cell in evidence.cells))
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
