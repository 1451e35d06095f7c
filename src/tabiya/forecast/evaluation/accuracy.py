"""How early is the winner known, and how far do the outcome-prediction paper's filters help?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tabiya.forecast.evaluation.predictions import Predictions
from tabiya.report.tables import Row
from tabiya.rules.results import DRAW
from tabiya.stats.intervals import wilson, with_interval

LEAST_GAMES = 30  # Still in play at a move, for that move to be listed.


def known_table(tally: pd.DataFrame) -> pd.DataFrame:
    """Give for each move the share of decisive games whose winner is named.

    `accuracy` is among the games still in play. `known` also counts each finished game as right.
    """
    rows = [
        {"move": ply // 2, "games": games, "in_play": in_play}
        | with_interval("accuracy", wilson(right / in_play, in_play))
        | with_interval("known", wilson((right + games - in_play) / games, games))
        for ply, in_play, games, right in tally[["ply", "in_play", "games", "right"]].to_numpy()
        if in_play >= min(LEAST_GAMES, max(tally["in_play"].max(), 1))
    ]
    return pd.DataFrame(rows)


def thresholds_table(known: pd.DataFrame, accuracies: Sequence[float]) -> pd.DataFrame:
    """Find the move at which each accuracy is first reached, with an interval from its bounds."""

    def first(column: str, accuracy: float) -> float:
        return float(known.loc[known[column] >= accuracy, "move"].min())

    return pd.DataFrame(
        {"accuracy": accuracy}
        | {
            f"{name}{end}": first(f"{column}{bound}", accuracy)
            for name, column in (("move_in_play", "accuracy"), ("move_of_all", "known"))
            for end, bound in (("", ""), ("_low", "_high"), ("_high", "_low"))
        }
        for accuracy in (accuracies if len(known) else [])
    )


def filters_table(predictions: Predictions) -> pd.DataFrame:
    """Apply the outcome-prediction paper's filters in turn, and give the accuracy after each."""
    rows: list[Row] = []
    for label, at_ply in predictions.comparable().groups("ply"):
        snapshots = at_ply.snapshots
        in_play, decisive = snapshots["in_play"], snapshots["result"] != DRAW
        usual = decisive & snapshots["is_paper_setting"]
        steps = {
            "games in play": in_play,
            "without draws": in_play & decisive,
            "no increment, normal ending": in_play & usual,
            "at most 60 plies": in_play & usual & snapshots["is_paper_length"],
            "with the games that are over": usual & snapshots["is_paper_length"],
        }
        for step, kept in (item for item in steps.items() if item[1].any()):
            results, chances = at_ply[kept].outcomes(decisive=kept is not in_play)
            for name, forecast in chances.items():
                accuracy = wilson(np.mean(forecast.argmax(1) == results), len(results))
                head = label | {"filter": step, "forecaster": name, "games": len(results)}
                rows.append(head | with_interval("accuracy", accuracy))
    return pd.DataFrame(rows)
