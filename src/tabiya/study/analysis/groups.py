"""Pool the results of starts that share an attribute, and split them by colour."""

from collections.abc import Iterator, Sequence

from tabiya.report.tables import Row
from tabiya.rules.colours import ColourName
from tabiya.stats.intervals import (
    UNKNOWN,
    anytime_interval,
    difference,
    score_interval,
    with_interval,
)
from tabiya.stats.rates import Tally
from tabiya.study.data import CellResults, Family, StudyData, tally
from tabiya.study.design.groups import spelled
from tabiya.study.design.questions import Attribute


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


def pooled_score(cells: Sequence[CellResults], data: StudyData) -> Row:
    """Give the pooled score, and how much higher it is with White than with Black."""
    interval = score_interval if data.size_was_fixed else anytime_interval
    white, black = (interval(colour_tally(cells, side)) for side in ("white", "black"))
    has_gap = all(cell.colours_are_alike for cell in cells)
    return {
        "games": sum(cell.games for cell in cells),
        **with_interval("score", interval(tally(cells, "score"))),
        "score_as_white": white.value,
        "score_as_black": black.value,
        **with_interval("gap", difference(white, black) if has_gap else UNKNOWN),
    }


def colour_tally(cells: Sequence[CellResults], side: ColourName) -> Tally:
    """Pool the games whose results count for one colour."""
    return Tally([kind for cell in cells for kind in cell.unit_counts_as(side)])


def group_rows(data: StudyData, family: Family) -> Iterator[Row]:
    """Pool a family's starts by each attribute that tells them apart."""
    for condition, cells in family.played().items() if family.knows_draws else ():
        for attribute in dict.fromkeys(name for cell in cells for name in cell.attributes):
            groups = grouped(cells, attribute)
            for (value,), members in groups.items() if len(groups) > 1 else ():
                place = {"condition": condition, "attribute": attribute, "value": spelled(value)}
                yield {**place, "starts": len(members), **pooled_score(members, data)}
