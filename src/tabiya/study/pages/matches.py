"""A match, in words and as tables."""

from typing import Any

import pandas as pd

from tabiya.report.tables import (
    GAMES,
    PERCENT,
    RESULTS,
    SCORE,
    SIGNED,
    WHOLE,
    Column,
    Table,
    text_columns,
)
from tabiya.study.analysis.describe import PAIR_COLUMNS

_PAIR_HEADERS = ["Pairs with 0", "½", "1", "1½", "2 points"]


def match_headline(match: "pd.Series[Any]", anytime: bool) -> str:
    low, high = _ends(match, anytime)
    if low <= 0 <= high:
        return f"Neither {match['player']} nor {match['opponent']} is shown to be stronger."
    stronger, weaker = (match["player"], match["opponent"])[:: 1 if low > 0 else -1]
    return f"{stronger} is stronger than {weaker}."


def match_sentence(match: "pd.Series[Any]", anytime: bool) -> str:
    low, high = _ends(match, anytime)
    record = f"{match['wins']:,}–{match['draws']:,}–{match['losses']:,}"
    opening = f"{match['player']} scores {PERCENT(match['score'])}% against {match['opponent']}"
    if match["score"] == 1:
        gap = f"{SIGNED(low)} Elo or more, with no upper end"
    elif match["score"] == 0:
        gap = f"{SIGNED(high)} Elo or less, with no lower end"
    else:
        gap = f"{SIGNED(match['elo'])} Elo (95% interval {SIGNED(low)} to {SIGNED(high)})"
    return f"{opening} ({record}): {gap}."


def _ends(match: "pd.Series[Any]", anytime: bool) -> tuple[float, float]:
    name = "anytime" if anytime else "elo"
    return match[f"{name}_low"], match[f"{name}_high"]


def match_table(matches: pd.DataFrame, anytime: bool) -> Table:
    columns = [
        *text_columns("condition", "player", "opponent"),
        *(GAMES, *RESULTS, SCORE),
        Column("Elo", "elo", SIGNED, "elo"),
        Column("Normalised Elo", "normalised_elo", SIGNED, "normalised_elo"),
        *(Column(head, key, WHOLE) for head, key in zip(_PAIR_HEADERS, PAIR_COLUMNS, strict=True)),
    ]
    caption = "Over all starts. The intervals respect the pairs"
    caption += ", but assume a size that was fixed beforehand." if anytime else "."
    return Table("Matches", caption, matches, columns, "matches", expanded=True)
