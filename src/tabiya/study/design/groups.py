"""Two groups of starts, chosen by their attributes, and the strata in which they are compared."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tabiya.play.handicaps import Handicap
from tabiya.study.design.questions import Attribute

Selection = Mapping[str, Attribute]

MINORS_LOST, ROOKS_LOST, POINTS_GIVEN = "minor pieces lost", "rooks lost", "points given"


def start_attributes(given: Selection, handicap: Handicap | None) -> Selection:
    """Give what a start can be grouped by: what the spec says, and a handicap's composition."""
    if not handicap:
        return given
    lost = handicap.own.pieces
    composition = {
        MINORS_LOST: lost["B"] + lost["N"],
        ROOKS_LOST: lost["R"],
        "pawns lost": lost["P"],
        "pieces lost": lost.total(),
        POINTS_GIVEN: handicap.points_given,
    }
    return {**given, **composition}


class LabelledStart(NamedTuple):
    """A start, with the side whose result counts and all by which it may be chosen."""

    family: str
    name: str
    side: str
    attributes: Selection

    def matches(self, selection: Selection) -> bool:
        return selection.items() <= {"family": self.family, **self.attributes}.items()


class ComparedStart(NamedTuple):
    start: LabelledStart
    is_in_group: bool
    stratum: str


def compared_starts(
    starts: Sequence[LabelledStart], group: Selection, against: Selection | None
) -> list[ComparedStart]:
    """Set a group against another, which is by default all the other starts.

    Families and colours have scores of their own, which must not pass for a group's. So starts are
    compared within their family if each family has both groups, and else within the side whose
    result counts. A side with only one group is left out.
    """
    chosen = [each for each in starts if each.matches(group) or each.matches(against or {})]

    def within(stratum_of: Callable[[LabelledStart], str]) -> list[ComparedStart]:
        return in_mixed_strata(
            [ComparedStart(each, each.matches(group), stratum_of(each)) for each in chosen]
        )

    by_family = within(lambda start: start.family)
    return by_family if len(by_family) == len(chosen) else within(lambda start: start.side)


def in_mixed_strata(members: Sequence[ComparedStart]) -> list[ComparedStart]:
    """Keep the starts whose stratum holds both groups."""
    kinds = {(each.stratum, each.is_in_group) for each in members}
    return [each for each in members if (each.stratum, not each.is_in_group) in kinds]


def spelled(value: Attribute) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else f"{value:.12g}"


def group_name(selection: Selection | None) -> str:
    """Name a group for a table or a chart.

    >>> group_name({"gambit": False, "style": "open"}), group_name(None)
    ('not gambit, style = open', 'the others')
    """
    words = [
        name if value is True else f"not {name}" if value is False else f"{name} = {spelled(value)}"
        for name, value in (selection or {}).items()
    ]
    return ", ".join(words) or "the others"
