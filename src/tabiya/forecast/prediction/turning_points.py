"""Find the moves that change a game's prospects, and not only its forecast."""

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from tabiya.forecast.inputs.running_means import Series, earlier
from tabiya.forecast.inputs.static_features import SETTLED
from tabiya.forecast.inputs.timelines import Chances, Timelines, win_chance
from tabiya.games.library.positions import san_moves
from tabiya.rules.results import POINTS

LEAST_SWING = 0.1  # The change in White's expected score that makes a move a turning point.
LEAST_EVAL_SHIFT = 0.05  # In winning chance: what Lichess calls an inaccuracy.
LASTING_PLIES = 2
MOST_TURNING_POINTS = 5  # In one game.


def turning_points(
    batch: pa.RecordBatch, games: Timelines, chances: Chances, checks_swings: bool
) -> pd.DataFrame:
    """List each game's largest swings. With `checks_swings`, only those that seem real."""
    after: Chances = chances @ POINTS  # White's expected score.
    # Where evals or clocks become known, as over the first move, a change is not the move's doing.
    is_first_eval = ~np.isnan(games.evals) & np.isnan(earlier(games.evals, games.ply, 1))
    before = np.where((games.ply > 2) & ~is_first_eval, earlier(after, games.ply, 1), np.nan)
    swings = pd.Series(_real_losses(games, before, after) if checks_swings else abs(after - before))
    swings = swings[swings >= LEAST_SWING].sort_values(ascending=False, kind="stable")
    row = np.sort(swings.groupby(games.game[swings.index]).head(MOST_TURNING_POINTS).index)
    moves = san_moves(batch).flatten().take(row - games.game[row] - 1)
    return pd.DataFrame(
        {
            "game": batch["game"].to_numpy()[games.game[row]],
            "ply": games.ply[row],
            "move": moves.to_pandas(),
            "white_score_before": before[row],
            "white_score_after": after[row],
        }
    )


def _real_losses(games: Timelines, before: Chances, after: Chances) -> Chances:
    """Give what each move cost its player, or 0 if nothing bears the loss out.

    No move improves on best play, so a gain is only the forecast catching up. Where there are
    evals, they must show a loss too. Elsewhere the loss must last, and not come from a plain trade.
    """
    rows, last = np.arange(len(games)), games.games.offsets[games.game + 1] - 1
    later = (after[np.minimum(rows + plies, last)] for plies in range(LASTING_PLIES + 1))
    losses = np.array([games.sign * (scores - before) for scores in later])
    eval_shift = games.sign * _change(games, win_chance(games.scaled_evals))
    by_evals = losses[0] * (eval_shift >= LEAST_EVAL_SHIFT)
    lasting = losses.min(0) * ~_is_plain_trade(games)
    return np.asarray(np.where(np.isnan(eval_shift), lasting, by_evals))


def _is_plain_trade(games: Timelines) -> NDArray[np.bool_]:
    """Mark the captures after which, with the recaptures made, the balance is as it was."""
    settled = games.sign * np.subtract(*games.static.material(SETTLED).T)
    is_even = (settled == earlier(games.material, games.ply, 1)) | (_change(games, settled) == 0)
    return np.asarray((_change(games, games.static.material().sum(1)) < 0) & is_even)


def _change(games: Timelines, values: Series) -> Series:
    return values - earlier(values, games.ply, 1)
