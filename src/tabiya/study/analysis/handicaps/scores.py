"""Score each handicap, and each combination of missing rooks and minor pieces, as in HandiChess."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from tabiya.report.tables import Row
from tabiya.stats.comparisons.spread import homogeneity
from tabiya.stats.intervals import Estimate
from tabiya.study.analysis import TablesByName, by_family, filled
from tabiya.study.analysis.groups import grouped, pooled_score
from tabiya.study.data import Family, StudyData, cell_rates
from tabiya.study.design.groups import MINORS_LOST, POINTS_GIVEN, ROOKS_LOST


@dataclass(frozen=True)
class HandicapSummary:
    """What a family's handicaps show when taken together. Both mappings are by condition.

    Attributes:
        family: The part of the family whose starts are handicaps.
        homogeneity_p: The p-value of Pearson's test that all score alike, where it can be made.
        first_move: The pooled score with White less that with Black. It is NaN if not known.
    """

    family: Family
    homogeneity_p: dict[str, float]
    first_move: dict[str, Estimate]


def handicap_summaries(data: StudyData) -> list[HandicapSummary]:
    return [_summary(only, data) for family in data.families if (only := _handicaps_of(family))]


def handicap_tables(summaries: Sequence[HandicapSummary], data: StudyData) -> TablesByName:
    families = [summary.family for summary in summaries]
    return filled(
        handicaps=by_family(families, partial(_handicap_rows, data)),
        composition=by_family(families, partial(_composition_rows, data)),
    )


def _summary(family: Family, data: StudyData) -> HandicapSummary:
    p_values, gaps = {}, {}
    for condition, cells in family.played().items():
        if len(cells) > 1 and not data.is_sequential:
            p_values[condition] = homogeneity(cell_rates(cells, "score")).p
        pooled = pooled_score(cells, data)
        gaps[condition] = Estimate(pooled["gap"], pooled["gap_low"], pooled["gap_high"])
    return HandicapSummary(family, p_values, gaps)


def _handicaps_of(family: Family) -> Family | None:
    """Keep the starts that are handicaps, under the conditions that count for an army."""
    known = [cell for cell in family.cells if cell.handicap]
    starts, conditions = {cell.start for cell in known}, {cell.condition for cell in known}
    cells = [c for c in family.cells if c.start in starts and c.condition in conditions]
    return Family(cells) if known and all(c.handicap for c in cells if c.games) else None


def _handicap_rows(data: StudyData, family: Family) -> Iterator[Row]:
    for condition, cells in family.played().items():
        for cell in cells:
            assert cell.handicap, "only families of handicaps get here"
            yield {
                "condition": condition,
                "start": cell.start,
                "missing": cell.handicap.own.name,
                "other_side_missing": cell.handicap.other.name,
                "points_given": cell.handicap.points_given,
                **pooled_score([cell], data),
            }


def _composition_rows(data: StudyData, family: Family) -> Iterator[Row]:
    if len({cell.handicap.other.name for cell in family.cells if cell.handicap}) > 1:
        return  # What one side lacks would then say little.
    for condition, cells in family.played().items():
        # The points keep pawn odds and queen odds apart, as neither takes a rook or a minor piece.
        groups = grouped(cells, ROOKS_LOST, MINORS_LOST, POINTS_GIVEN)
        for (rooks, minors, points), members in groups.items():
            place = {"condition": condition, "rooks": rooks, "minors": minors}
            scores = pooled_score(members, data)
            yield {**place, "starts": len(members), **scores, "points_given": points}
