"""One family's rows of the tables, as the answer and the figures need them."""

from dataclasses import dataclass

import pandas as pd

from tabiya.study.analysis import Tables
from tabiya.study.evidence import Evidence, Family


@dataclass(frozen=True)
class FamilyView:
    family: Family
    tables: Tables
    evidence: Evidence

    @property
    def has_anytime(self) -> bool:
        return "anytime_low" in self.tables["cells"]

    def rows(self, name: str) -> pd.DataFrame:
        """Give the family's rows for every outcome. A table that was not made is empty."""
        frame = self.tables.get(name, pd.DataFrame({"family": []}))
        return frame[frame["family"] == self.family.name]

    def table(self, name: str, condition: str | None = None) -> pd.DataFrame:
        """Give the rows for the main outcome, under one condition or under all."""
        frame = self.rows(name)
        if "outcome" in frame:
            frame = frame[frame["outcome"] == self.family.main_outcome]
        if condition is not None and "condition" in frame:
            frame = frame[frame["condition"] == condition]
        return frame

    def estimates(self, condition: str | None = None) -> pd.DataFrame:
        """Give the played cells, best first, with the main outcome as `rate`, `low` and `high`."""
        cells = self.table("cells", condition).query("games > 0")
        rate = "score" if self.family.main_outcome == "score" else "win_rate"
        interval = "anytime" if self.has_anytime else rate
        low, high = cells[f"{interval}_low"], cells[f"{interval}_high"]
        estimates = cells.assign(rate=cells[rate].round(12), low=low, high=high)
        return estimates.sort_values("rate", ascending=False, kind="stable")
