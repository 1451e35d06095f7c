"""Ratings from several matches, and whether one scale can hold them."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from tabiya.report.figures import interval_chart
from tabiya.report.page import Finding, Gallery, Section
from tabiya.report.tables import CHI_SQUARE, GAMES, SIGNED, WHOLE, Column, Table, named_rows
from tabiya.runtime.words import listed, p_value
from tabiya.stats.intervals import ALPHA, with_interval
from tabiya.stats.rates import Rates
from tabiya.stats.ratings import is_connected, one_scale_test, ratings
from tabiya.stats.spread import ChiSquare
from tabiya.study.chapters import Chapter
from tabiya.study.evidence import CellResults, tally

LEAST_PLAYERS = 3
_SHOWN = [
    Column("Player", "player"),
    GAMES,
    Column("Elo", "elo", SIGNED, "elo"),
]


def ratings_chapter(cells: Sequence[CellResults]) -> Iterator[Chapter]:
    matches: dict[tuple[str, str], list[CellResults]] = {}
    for cell in cells:
        if cell.games and cell.opponent not in (None, cell.counts_for):
            matches.setdefault((cell.counts_for, cell.opponent or ""), []).append(cell)
    players = list(dict.fromkeys(name for names in matches for name in names))
    seats = np.array(
        [[(p == one) - (p == other) for p in players] for one, other in matches], float
    )
    if len(players) < LEAST_PLAYERS or not is_connected(seats):
        return
    scores = Rates.of_tallies([tally(each, "score") for each in matches.values()])
    games = np.abs(seats).T @ [sum(cell.games for cell in each) for each in matches.values()]
    frame = pd.DataFrame(
        {"player": player, "games": int(count), **with_interval("elo", rating)}
        for player, count, rating in zip(players, games, ratings(seats, scores), strict=True)
    ).sort_values("elo", ascending=False)
    test = one_scale_test(seats, scores)
    chart = interval_chart(
        "Ratings", frame, list(frame["player"]), "elo", "Elo, around a mean of 0"
    )
    section = Section(
        "Ratings",
        galleries=[Gallery("One scale for all players", "Bars are 95% intervals.", [chart])],
        tables=[
            Table(
                "Ratings",
                "A draw is added to each match, so that a sweep has a finite gap.",
                frame,
                _SHOWN,
                "ratings",
                True,
            ),
            Table(
                "Do the matches fit one scale?",
                "The likelihood ratio of the best ratings against the scores themselves.",
                pd.DataFrame([test] if test else []),
                CHI_SQUARE,
                "one_scale",
            ),
        ],
    )
    yield Chapter(section, [_finding(frame, test)], leads=True)


def _finding(frame: pd.DataFrame, test: ChiSquare | None) -> Finding:
    order = listed(
        [f"{r.player} {SIGNED(r.elo)} ± {WHOLE(r.elo_high - r.elo)}" for r in named_rows(frame)]
    )
    if test is None:
        return Finding(f"Ratings: {order}.", ["The matches form no loop, so no scale is tested."])
    if test.p < ALPHA:
        return Finding(
            f"The matches do not fit one Elo scale ({p_value(test.p)}).",
            [f"The nearest ratings are {order}, but trust each match's own result."],
        )
    return Finding(
        f"Ratings: {order}.", [f"Nothing shows a misfit to one scale ({p_value(test.p)})."]
    )
