"""The page of `fairplay screen`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy import stats

from tabiya.fairplay import NOT_A_VERDICT
from tabiya.fairplay.field import FLAG_Q
from tabiya.fairplay.glossary import LABELS, SHOWN_Z
from tabiya.fairplay.setup import Setup
from tabiya.report.figures import (
    ACCENT,
    CONTRAST,
    FAINT,
    MUTED,
    Chart,
    height_for_rows,
    label_rows,
    legend_below,
)
from tabiya.report.page import Finding, Gallery, Page, Section
from tabiya.report.tables import (
    DECIMAL,
    GAMES,
    PERCENT,
    RATING,
    WHOLE,
    Column,
    Table,
    named_rows,
    number,
    text_columns,
    yes_or_blank,
)
from tabiya.runtime.words import counted

PLAYERS_DRAWN, PLAYERS_TOLD = 12, 10


def small(p: float) -> str:
    """
    >>> small(0.0312), small(0.00004), small(1e-9)
    ('0.031', '0.00004', '< 0.000001')
    """
    return (
        "< 0.000001" if p < 1e-6 else np.format_float_positional(p, 2, fractional=False, trim="-")
    )


def told(p: float, is_extrapolated: bool) -> str:
    return f"{'' if p < 1e-6 else '= '}{small(p)}{' (extrapolated)' * is_extrapolated}"


_DECISIONS, _SCORE = Column("Decisions", "decisions", WHOLE), Column("Score", "score", DECIMAL)
_P = Column("p", "p_value", small)
_EXTRAPOLATED = Column("Extrapolated", "extrapolated", yes_or_blank)
_Z = [Column(LABELS[name], name, number("+z.1f")) for name in SHOWN_Z]
_PLAYERS = [
    *text_columns("player"),
    GAMES,
    _DECISIONS,
    _SCORE,
    _P,
    Column("q", "q_value", small),
    _EXTRAPOLATED,
    Column("Rating", "rating", RATING),
    Column("Intrinsic rating", "intrinsic_rating", RATING, "intrinsic_rating"),
    *_Z,
    *text_columns("note"),
]
_GAMES = [
    Column("Game", "game", WHOLE),
    *text_columns("player", "colour", "opponent", "result"),
    _DECISIONS,
    _SCORE,
    _P,
    _EXTRAPOLATED,
    Column("Engine's first move %", "top1_rate", PERCENT),
    Column("Mean loss", "mean_loss", WHOLE),
]


def screen_page(
    source: str,
    tables: Mapping[str, pd.DataFrame],
    setup: Setup,
    cautions: list[str],
) -> Page:
    players, games = tables["players"], tables["games"]
    scored = players.dropna(subset="score")
    charts = (
        [_field_chart(scored), _games_chart(scored.head(PLAYERS_DRAWN), games)]
        if len(scored)
        else []
    )
    sections = [
        Section(
            "Players",
            "A score of 0 is usual for the rating, and 19 honest players in 20 stay under 1.6. p "
            "is the share of honest players who score as high. q corrects it for the number "
            "screened: a field of honest players shows a q under 0.05 at most once in 20 times. "
            "An extrapolated value lies past the calibration's own games, and rests on a model of "
            "their tail.",
            galleries=[
                Gallery(
                    "The field", "Someone always comes first, also among honest players.", charts
                )
            ],
            tables=[
                Table(
                    "Ranking",
                    "The z-scores and the intrinsic rating describe; they are not tests.",
                    players,
                    _PLAYERS,
                    "players",
                    True,
                ),
                Table(
                    "Games",
                    "Look at one with `tabiya fairplay review GAMES --game N`. Among many games, "
                    "some small p-values are certain.",
                    games,
                    _GAMES,
                    "games",
                ),
                Table(
                    "Skipped",
                    "",
                    tables["skipped"],
                    [
                        Column("Game", "game", WHOLE),
                        Column("Line", "line", WHOLE),
                        *text_columns("reason"),
                    ],
                    "skipped",
                ),
            ],
        ),
        Section("Method", facts=setup.facts()),
    ]
    subtitle = f"{counted(len(players), 'player')}{f' in {source}' if source else ''}."
    return Page(
        "Fair-play screen",
        subtitle,
        [_finding(players, scored, setup.calibration.reference.conformal.least_supported)],
        [NOT_A_VERDICT, *cautions],
        sections,
    )


def _finding(players: pd.DataFrame, scored: pd.DataFrame, least_p: float) -> Finding:
    flagged, field = scored[scored["q_value"] <= FLAG_Q], counted(len(scored), "player")
    unscored = players.loc[players["score"].isna(), "note"].value_counts()
    notes = [
        f"No score for {counted(count, 'player')}, with {note}." for note, count in unscored.items()
    ]
    if scored.empty:
        return Finding("No player could be scored.", notes)
    # In a field of hundreds, even the highest score may not outweigh the correction.
    beyond = scored[(scored["p_value"] <= least_p) & (scored["q_value"] > FLAG_Q)]
    notes[:0] = [
        f"Above every score of the calibration, which is too small to flag that in such a field: "
        f"{_in_words(row)}"
        for row in named_rows(beyond.head(PLAYERS_TOLD))
    ]
    if flagged.empty and len(beyond):
        return Finding(f"Of {field}, nobody is flagged, though some scores are very high.", notes)
    if flagged.empty:
        return Finding(
            f"Nobody stands out: the play of {field} is within what chance gives.", notes
        )
    verb = "stands" if len(flagged) == 1 else "stand"
    headline = f"Of {field}, {len(flagged)} {verb} out enough for a closer look."
    return Finding(headline, [*map(_in_words, named_rows(flagged.head(PLAYERS_TOLD))), *notes])


def _in_words(row: Any) -> str:
    return (
        f"{row.player}: score {row.score:.1f}, q {told(row.q_value, row.extrapolated)}, from "
        f"{counted(row.scored_games, 'game')} of {row.games}. Rated {row.rating:.0f}, with "
        f"an intrinsic rating of {row.intrinsic_rating:.0f} [{row.intrinsic_rating_low:.0f}, "
        f"{row.intrinsic_rating_high:.0f}]." + (f" Note: {row.note}." if row.note else "")
    )


def _field_chart(scored: pd.DataFrame) -> Chart:
    def draw(axes: Axes) -> None:
        ranks = np.arange(1, len(scored) + 1)
        low, high = (
            stats.norm.ppf(stats.beta.ppf(share, ranks[::-1], ranks)) for share in (0.025, 0.975)
        )
        band = axes.bar(ranks, high - low, 1, low, color=FAINT)
        axes.scatter(
            ranks, scored["score"], 14, np.where(scored["q_value"] <= FLAG_Q, CONTRAST, ACCENT)
        )
        axes.set(xlabel="Rank", ylabel="Score")
        axes.use_sticky_edges = False
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
        legend_below(axes, {"Usual at that rank": band})

    return Chart("Scores by rank", "Scores by rank", 3.6, draw)


def _games_chart(top: pd.DataFrame, games: pd.DataFrame) -> Chart:
    def draw(axes: Axes) -> None:
        axes.axvline(0, color=MUTED, lw=0.8)
        for place, row in enumerate(named_rows(top)):
            scores = games.loc[games["player"] == row.player, "score"]
            colour = CONTRAST if row.q_value <= FLAG_Q else ACCENT
            axes.plot(scores, [place] * len(scores), "o", color=colour, alpha=0.6, ms=5, mew=0)
        axes.set_xlabel("Score of each game")
        label_rows(axes, list(top["player"]))

    return Chart(
        "Games of the first players", "The first players' games", height_for_rows(len(top)), draw
    )
