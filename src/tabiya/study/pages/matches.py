"""A match, in words and as tables."""

from typing import Any

import pandas as pd

from tabiya.report.page import Finding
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
from tabiya.study.analysis.families.describe import PAIR_COLUMNS
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.pages import StudySection

MAX_SENTENCES = 12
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
        gap = f"the 95% interval starts at {SIGNED(low)} Elo, with no upper end"
    elif match["score"] == 0:
        gap = f"the 95% interval goes up to {SIGNED(high)} Elo, with no lower end"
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


def matches_section(analysis: StudyAnalysis) -> StudySection | None:
    """Show the matches found in imported games. Those of a run are shown with their family."""
    if not analysis.study.match_cells or (frame := analysis.table("matches")).empty:
        return None
    findings = []
    if len(frame) <= MAX_SENTENCES:
        headline = match_headline(frame.iloc[0], False) if len(frame) == 1 else "The matches:"
        findings = [Finding(headline, [match_sentence(row, False) for _, row in frame.iterrows()])]
    return StudySection("Matches", tables=[match_table(frame, False)], findings=findings)
