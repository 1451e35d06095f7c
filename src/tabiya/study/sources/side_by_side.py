"""Set sources side by side, where different players played the same handicaps."""

from collections.abc import Mapping
from dataclasses import replace

from tabiya.play.forfeits import Forfeits
from tabiya.runtime.words import listed
from tabiya.study.data import CellResults, StudyData
from tabiya.study.design.limits import check_size


def side_by_side(runs: Mapping[str, StudyData]) -> StudyData | None:
    """Make one study of the handicaps that all runs have, with every run's conditions.

    A handicap is matched by its squares, and takes its name from the first run. Gives None if the
    runs share no handicap.
    """
    columns = {
        (name, condition): {
            c.handicap: c for c in run.cells if c.handicap and c.condition == condition
        }
        for name, run in runs.items()
        for condition in dict.fromkeys(cell.condition for cell in run.cells)
    }
    first = next(iter(columns.values()))
    shared = [key for key in first if all(key in column for column in columns.values())]
    if not shared:
        return None
    conditions = [condition for _, condition in columns]
    cells: list[CellResults] = [
        replace(
            column[handicap],
            family=first[handicap].family,
            start=first[handicap].start,
            condition=condition if conditions.count(condition) == 1 else f"{condition} in {name}",
        )
        for handicap in shared
        for (name, condition), column in columns.items()
    ]
    check_size(cell.key for cell in cells)
    cautions = [f"{name}: {caution}" for name, run in runs.items() for caution in run.cautions]
    if partial := [
        name for name, run in runs.items() if len({c.key[:2] for c in run.cells}) > len(shared)
    ]:
        cautions.append(f"Starts of {listed(partial)} that the others lack are left out.")
    return StudyData(
        forfeits=sum((source.forfeits for source in runs.values()), Forfeits()),
        title=f"{len(columns)} judges of the same handicaps",
        cells=cells,
        seed=next(iter(runs.values())).seed,
        size_was_fixed=all(run.size_was_fixed for run in runs.values()),
        cautions=cautions,
    )
