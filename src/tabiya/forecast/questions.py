"""The report's questions about games, and how much of its accuracy its filters explain."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tabiya.forecast.scores import by_ply
from tabiya.forecast.timelines import BLACK_WINS, DRAW, WHITE_WINS
from tabiya.forecast.trials import Trials
from tabiya.report.tables import Row
from tabiya.stats.intervals import wilson, with_interval

COMEBACK_PLY = 20
LEAST_GAMES = 30
DEFICITS = {"level": 0, "1": 1, "2": 2, "3–4": 3, "5 or more": 5}  # In pawns, from each number up.
LEADS = {"1–99": 1, "100–199": 100, "200 or more": 200}
ANY_DEFICIT, ANY_LEAD = "any", "any"


def known_table(tally: pd.DataFrame) -> pd.DataFrame:
    """Give for each move the share of decisive games whose winner is named.

    `accuracy` is among the games in play. `known` counts a finished game as known.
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
    """Find the move at which each accuracy is first reached, and where its bounds reach it."""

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


def comeback_table(moments: pd.DataFrame) -> pd.DataFrame:
    """How the higher-rated side fares by its deficit after move 10.

    A deficit counts as far as it stands both on the board and once the winning captures are made.
    """
    games = moments[(moments["ply"] == COMEBACK_PLY) & moments["in_play"]]
    sign = np.sign(games["rating_lead"])
    material = games[["material", "settled_material"]].mul(sign, axis=0)
    deficit, lead = -material.max(axis=1), games["rating_lead"].abs()
    won = games["result"] == np.where(sign > 0, WHITE_WINS, BLACK_WINS)
    rows = []
    for deficit_name, is_down in (_bins(deficit, DEFICITS) | {ANY_DEFICIT: deficit > 0}).items():
        for lead_name, is_ahead in ({ANY_LEAD: lead > 0} | _bins(lead, LEADS)).items():
            if count := (chosen := is_down & is_ahead).sum():
                draws = (games["result"][chosen] == DRAW).sum()
                head = {"pawns_down": deficit_name, "rating_lead": lead_name, "games": count}
                share = with_interval("win_rate", wilson(won[chosen].mean(), count))
                rows.append(head | {"wins": won[chosen].sum(), "draws": draws} | share)
    return pd.DataFrame(rows)


def _bins(values: pd.Series, floors: dict[str, int]) -> dict[str, pd.Series]:
    ceilings = [*list(floors.values())[1:], np.inf]
    spans = zip(floors.items(), ceilings, strict=True)
    return {name: values.between(floor, ceiling, "left") for (name, floor), ceiling in spans}


def filters_table(trials: Trials) -> pd.DataFrame:
    """Apply the report's filters one after another, and give the accuracy after each."""
    rows: list[Row] = []
    for label, at_ply in by_ply(trials.comparable()):
        moments = at_ply.moments
        in_play, decisive = moments["in_play"], moments["result"] != DRAW
        usual = decisive & moments["is_paper_setting"]
        steps = {
            "games in play": in_play,
            "without draws": in_play & decisive,
            "no increment, normal ending": in_play & usual,
            "at most 60 plies": in_play & usual & moments["is_paper_length"],
            "with the games that are over": usual & moments["is_paper_length"],
        }
        for step, kept in (item for item in steps.items() if item[1].any()):
            results, chances = at_ply[kept].outcomes(decisive=kept is not in_play)
            for name, forecast in chances.items():
                accuracy = wilson(np.mean(forecast.argmax(1) == results), len(results))
                head = label | {"filter": step, "forecaster": name, "games": len(results)}
                rows.append(head | with_interval("accuracy", accuracy))
    return pd.DataFrame(rows)
