"""The analyses that stay valid at any stopping point: a match's SPRT, and adaptive leaders."""

import numpy as np
import pandas as pd

from tabiya.report.tables import Row
from tabiya.stats.comparisons.leader import is_within, shown_margin
from tabiya.stats.comparisons.sprt import bounds
from tabiya.study.analysis import TablesByName, filled
from tabiya.study.data import CellResults, StudyData, points_and_units
from tabiya.study.design.questions import Stop
from tabiya.study.sources import RunOrigin


def sequential_tables(run: RunOrigin, data: StudyData) -> TablesByName:
    """Give the table `sprt` or `leaders`, if the run's design has one."""
    if sprt := run.spec.sprt:
        games, llr = list(run.sprt_path.items())[-1]
        lower, upper = bounds(sprt.alpha, sprt.beta)
        state = {"verdict": run.sprt_verdict, "games": games, "llr": llr}
        row = state | {"lower": lower, "upper": upper} | sprt.model_dump()
        return {"sprt": pd.DataFrame([row])}
    if run.spec.allocation != "adaptive":
        return {}
    columns = (family.column(each) for family in data.families for each in family.played())
    return filled(leaders=pd.DataFrame(_leader_row(cells, run.spec.stop) for cells in columns))


def _leader_row(cells: list[CellResults], stop: Stop | None) -> Row:
    (won, units), confidence = points_and_units(cells), (stop or Stop()).confidence
    means = np.divide(won, units, out=np.full(len(cells), -1.0), where=units > 0)
    return {
        "family": cells[0].family,
        "condition": cells[0].condition,
        "leader": cells[int(means.argmax())].start,
        "games": sum(cell.games_played for cell in cells),
        "margin": shown_margin(won, units, confidence),
        "confidence": confidence,
        "reached": stop and bool(is_within(won, units, stop.margin, confidence)),
    }
