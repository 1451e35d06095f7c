"""The table of decisions: each move beside the engine's and people's."""

import numpy as np
import pandas as pd
from scipy.special import expit

from tabiya.decisions.deep_analysis import DeepAnalysis
from tabiya.decisions.turns import LINES, MAX_LOSS_CP, picked
from tabiya.fairplay.scoring.features import decision_features
from tabiya.fairplay.scoring.predicted_decisions import PredictedDecisions
from tabiya.fairplay.screener import Screener
from tabiya.games.library.positions import san_moves

REASONS = 2  # How many features are named for each decision.


def decisions_table(
    predicted: PredictedDecisions, screener: Screener, deep: DeepAnalysis | None
) -> pd.DataFrame:
    """List the decisions. The engine's `best_move` is that of the deepest search that was made."""
    if not len(predicted):
        return pd.DataFrame()
    decisions, turns = predicted.decisions, predicted.decisions.turns
    features = decision_features(predicted, predicted.played, screener.calibration.norms)
    log_odds, shares = screener.calibration.decision_log_odds(predicted, deep)
    names = san_moves(decisions.sides).to_pylist()
    table = pd.DataFrame(
        {
            "player": decisions.of_side("player"),
            "ply": turns.ply + 1,
            "move": [names[side][ply] for side, ply in zip(turns.game, turns.ply, strict=True)],
            "engine_rank": features["rank"].where(features["rank"] <= LINES),
            "loss_cp": features["loss"],
            "human_probability": features["probability"],
            "blend_probability": picked(predicted.blend, decisions.played),
            "difficulty": features["difficulty"],
            "seconds": decisions.seconds,
            "resemblance": expit(log_odds),
            "raised_by": _reasons(shares),
            "game": decisions.of_side("number"),
        }
    )
    if deep is None:
        best = decisions.names_of(turns.analysis.ranks.argmin(1))
        depth, losses = screener.settings.limit.depth, table["loss_cp"].to_numpy()
    else:
        best, depth = deep.best_moves, screener.deep_depth
        losses = (deep.best_cp - deep.mover_cp).clip(0, MAX_LOSS_CP)
    return table.assign(best_move=best, deepest_loss_cp=losses, deepest_depth=depth)


def _reasons(shares: pd.DataFrame) -> list[str]:
    """Name the features that raise each decision's resemblance most."""
    labels, values = shares.columns.tolist(), shares.to_numpy()
    largest = np.argsort(-values, axis=1, kind="stable")[:, :REASONS]
    return [
        "; ".join(labels[place] for place in places if row[place] > 0)
        for row, places in zip(values, largest, strict=True)
    ]
