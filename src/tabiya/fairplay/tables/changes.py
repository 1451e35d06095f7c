"""What has changed since the screen that a folder holds."""

from pathlib import Path

import pandas as pd

from tabiya.fairplay.calibration.ranking import FLAG_Q
from tabiya.report.folder import own_table
from tabiya.runtime.storage.formulas import as_text

_SAME_GAME = ["player", "colour", "opponent"]


def changes_table(folder: Path, players: pd.DataFrame, games: pd.DataFrame) -> pd.DataFrame:
    """Set each player beside the last screen, if that was of some of the same games."""
    before, games_before = (own_table(folder, name) for name in ("players", "games"))
    if not {*_SAME_GAME} <= {*games_before} or not {"games", "score", "q_value"} <= {*before}:
        return pd.DataFrame()
    if min(len(players), len(before)) < 2:  # One player's q-value is not a field's.
        return pd.DataFrame()
    written = games[_SAME_GAME].fillna("").map(as_text)
    if written.merge(games_before[_SAME_GAME]).empty:
        return pd.DataFrame()
    figures = before.set_index("player")[["games", "score", "q_value"]].apply(pd.to_numeric)
    earlier = figures.reindex(players["player"].map(as_text)).set_axis(players.index)
    return pd.DataFrame(
        {
            "player": players["player"],
            "new_games": players["games"] - earlier["games"].fillna(0).astype(int),
            "score_before": earlier["score"],
            "score": players["score"],
            "was_flagged": earlier["q_value"] <= FLAG_Q,
            "is_flagged": players["q_value"] <= FLAG_Q,
        }
    )
