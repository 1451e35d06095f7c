"""Results pooled over starts that are alike, and split by the colour that they count for."""

from collections.abc import Sequence

from tabiya.report.tables import Row
from tabiya.stats.intervals import (
    UNKNOWN,
    anytime_interval,
    difference,
    score_interval,
    with_interval,
)
from tabiya.stats.rates import Tally
from tabiya.study.design.spec import Attribute, Side
from tabiya.study.evidence import CellResults, Evidence, tally


def grouped(
    cells: Sequence[CellResults], *attributes: str
) -> dict[tuple[Attribute, ...], list[CellResults]]:
    """Group the cells that have all these attributes by their values, numbers first."""
    groups: dict[tuple[Attribute, ...], list[CellResults]] = {}
    for cell in cells:
        if cell.attributes.keys() >= set(attributes):
            groups.setdefault(tuple(cell.attributes[a] for a in attributes), []).append(cell)
    order = sorted(groups, key=lambda values: [(isinstance(v, str), v) for v in values])
    return {values: groups[values] for values in order}


def summary(cells: Sequence[CellResults], evidence: Evidence) -> Row:
    """Give the pooled score, and how much higher it is with White than with Black."""
    interval = score_interval if evidence.size_was_fixed else anytime_interval
    white, black = (interval(colour_tally(cells, side)) for side in ("white", "black"))
    has_gap = all(cell.colours_are_alike for cell in cells)
    return {
        "games": sum(cell.games for cell in cells),
        **with_interval("score", interval(tally(cells, "score"))),
        "score_as_white": white.value,
        "score_as_black": black.value,
        **with_interval("gap", difference(white, black) if has_gap else UNKNOWN),
    }


def colour_tally(cells: Sequence[CellResults], side: Side) -> Tally:
    return Tally([kind for cell in cells for kind in cell.kinds_as(side)])
