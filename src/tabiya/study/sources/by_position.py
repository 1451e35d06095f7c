"""Match the starts of sources that cannot be pooled, such as engines, Maia and people."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from tabiya.runtime.errors import InputError
from tabiya.runtime.words import counted, listed
from tabiya.study.data import CellResults, StudyData
from tabiya.study.design.spec import army_of
from tabiya.study.sources import LoadedStudy

_Name = tuple[str, str]  # Of a family and a start.


def compared_by_position(sources: Mapping[str, LoadedStudy]) -> LoadedStudy:
    """Keep the first source's starts, and each other source's results for them.

    Two starts are the same if they count for the same side, and have the same position. Where a
    source does not know its positions, as a file of counts does not, the name must be the same.
    """
    (first_name, first), *_ = sources.items()
    matched = {name: _matched(first.data, each.data) for name, each in sources.items()}
    matched[first_name] = {cell.key[:2]: cell.key[:2] for cell in first.data.cells}
    if strangers := [name for name, starts in matched.items() if not starts]:
        raise InputError(
            f"{first_name} has no cell or position in common with {listed(strangers)}. Give them "
            "the same starts, counted for the same side. Counts and unrated games go by the "
            f"starts' names, such as {first.data.cells[0].start}."
        )
    compared = {}
    for name, source in sources.items():
        names = matched[name]
        cells = [
            replace(cell, family=names[cell.key[:2]][0], start=names[cell.key[:2]][1])
            for cell in source.data.cells
            if cell.key[:2] in names
        ]
        compared[name] = replace(source.data, cells=list(_full_grids(cells)))
    together = [
        replace(cell, condition=f"{name}: {cell.condition}")
        for name, data in compared.items()
        for cell in data.cells
    ]
    cautions = list(_cautions(sources, compared))
    data = StudyData(
        first.data.title, list(_full_grids(together)), first.data.seed, cautions=cautions
    )
    origins = {name: each for name, source in sources.items() for each in source.origins.values()}
    return LoadedStudy(
        data, origins, compared=compared, starts_from=first.design, examples=first.examples
    )


def _matched(first: StudyData, other: StudyData) -> dict[_Name, _Name]:
    """Give the first source's name for each start of the other that it has too."""
    known: dict[tuple[str, str], CellResults] = {}
    for cell in _one_cell_of_each_start(first):
        for key in _keys(cell):
            known.setdefault(key, cell)
    names: dict[_Name, _Name] = {}
    for cell in _one_cell_of_each_start(other):
        for key in _keys(cell):
            if not (twin := known.get(key)) or twin.key[:2] in names.values():
                continue
            is_another_position = key[0] != "position" and cell.line and twin.line
            sides = {_side(cell), _side(twin)} - {""}
            if not is_another_position and len(sides) < 2:
                names.setdefault(cell.key[:2], twin.key[:2])
    return names


def _one_cell_of_each_start(data: StudyData) -> list[CellResults]:
    return list({cell.key[:2]: cell for cell in data.cells if cell.games}.values())


def _side(cell: CellResults) -> str:
    """A start that is also played mirrored counts for the same army as one that is not."""
    return {army_of(colour): colour for colour in ("White", "Black")}.get(
        cell.counts_for, cell.counts_for
    )


def _keys(cell: CellResults) -> list[tuple[str, str]]:
    """List the ways to recognise a start, the surest first."""
    position = [("position", f"{cell.line.board().epd()} {_side(cell)}")] if cell.line else []
    return [*position, ("family and name", repr(cell.key[:2])), ("name", cell.start)]


def _full_grids(cells: list[CellResults]) -> Iterator[CellResults]:
    known = {cell.key: cell for cell in cells}
    for family in dict.fromkeys(cell.family for cell in cells):
        own = [cell for cell in cells if cell.family == family]
        for start in dict.fromkeys(cell.start for cell in own):
            for condition in dict.fromkeys(cell.condition for cell in own):
                key = family, start, condition
                yield known.get(key) or CellResults(*key, knows_draws=own[0].knows_draws)


def _cautions(
    sources: Mapping[str, LoadedStudy], compared: Mapping[str, StudyData]
) -> Iterator[str]:
    for name, source in sources.items():
        yield from (f"{name}: {caution}" for caution in source.data.cautions)
        before, after = (
            len(_one_cell_of_each_start(each)) for each in (source.data, compared[name])
        )
        if after < before:
            yield (
                f"{name}: left out {counted(before - after, 'start')} that the first source lacks."
            )
        if not all(family.knows_draws for family in compared[name].families):
            yield f"{name}: draws are not given, so its figures are of wins alone."
