"""How often does the higher-rated player win after falling behind in material?"""

import numpy as np
import pandas as pd

from tabiya.rules.results import DRAW, LOSS, WIN
from tabiya.stats.intervals import wilson, with_interval

COMEBACK_PLY = 20
# The name and the lower edge of each bin: of the deficit in pawns, and of the lead in rating.
DEFICITS = {"level": 0, "1": 1, "2": 2, "3–4": 3, "5 or more": 5}
LEADS = {"1–99": 1, "100–199": 100, "200 or more": 200}
ANY = "any"  # The bin that holds every deficit, or every lead.


def comeback_table(snapshots: pd.DataFrame) -> pd.DataFrame:
    """Give the higher-rated side's results, by its deficit after move 10 and its rating lead.

    The deficit is the smaller of two: that on the board, and that after the winning captures are
    made. So a capture that is about to be answered makes no deficit.
    """
    games = snapshots[(snapshots["ply"] == COMEBACK_PLY) & snapshots["in_play"]]
    sign = np.sign(games["rating_lead"])
    material = games[["material", "settled_material"]].mul(sign, axis=0)
    deficit, lead = -material.max(axis=1), games["rating_lead"].abs()
    won = games["result"] == np.where(sign > 0, WIN, LOSS)
    rows = []
    for deficit_name, is_down in (_bins(deficit, DEFICITS) | {ANY: deficit > 0}).items():
        for lead_name, is_ahead in ({ANY: lead > 0} | _bins(lead, LEADS)).items():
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
