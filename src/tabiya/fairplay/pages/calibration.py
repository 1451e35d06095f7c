"""The page of `fairplay calibrate`."""

import shlex
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from tabiya.report.page import Finding, Page, Section
from tabiya.report.tables import PERCENT, WHOLE, Column, Table, text_columns

_ALARMS = [
    *text_columns("unit"),
    Column("Cases", "cases", WHOLE),
    Column("p at most, %", "level", PERCENT),
    Column("Alarms", "alarms", WHOLE),
    Column("Rate %", "rate", PERCENT, "rate"),
]


def calibration_page(
    tables: Mapping[str, pd.DataFrame], folder: Path, method: dict[str, str], cautions: list[str]
) -> Page:
    use = f"Use it: `tabiya fairplay screen GAMES --calibration {shlex.quote(str(folder))}`"
    finding = Finding(f"The calibration holds {method['Calibration']}.", [use])
    shown = [alarms_table(tables["false_alarms"])] if "false_alarms" in tables else []
    section = Section("The calibration", facts=list(method.items()), tables=shown)
    return Page("A fair-play calibration", "", [finding], cautions, [section])


def alarms_table(frame: pd.DataFrame) -> Table:
    caption = "Untouched games of players outside the calibration."
    return Table("False alarms", caption, frame, _ALARMS, "false_alarms", expanded=True)
