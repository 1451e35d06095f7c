"""Pool several sources of one design, and refuse those that must not be pooled."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from tabiya.play.forfeits import Forfeits
from tabiya.play.starts import Opening
from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import parameter
from tabiya.runtime.words import counted, listed
from tabiya.study.data import CellResults, SamplingUnit, StudyData
from tabiya.study.design.differences import differences
from tabiya.study.design.spec import Spec
from tabiya.study.sources import LoadedStudy
from tabiya.study.sources.by_position import compared_by_position
from tabiya.study.sources.side_by_side import side_by_side


def pool_studies(sources: Mapping[str, LoadedStudy]) -> LoadedStudy:
    """Pool the cells that all sources have. The first gives their order, and any hypotheses."""
    for name, source in sources.items():
        if source.data.is_sequential:
            raise InputError(f"{name}: its results decided its size. Report on it alone.")
    first = next(iter(sources.values()))
    cells = {name: {c.key: c for c in source.data.cells} for name, source in sources.items()}
    shared = [c.key for c in first.data.cells if all(c.key in each for each in cells.values())]
    specs = {name: source.spec for name, source in sources.items() if source.spec}
    have_other_players = any(
        a.seated_players != b.seated_players for a, b in pairwise(specs.values())
    )
    by_name = {name: source.data for name, source in sources.items()}
    origins = {name: each for name, source in sources.items() for each in source.origins.values()}
    if (have_other_players or not shared) and (judges := side_by_side(by_name)):
        return LoadedStudy(judges, origins)
    if not shared or not all(data.is_experiment for data in by_name.values()):
        return compared_by_position(sources)
    runs = {
        name: replace(source.data, cells=[cells[name][key] for key in shared])
        for name, source in sources.items()
    }
    _check_poolable(runs)
    _check_same_positions(specs)
    data = StudyData(
        title=first.data.title,
        cells=[_pooled([each[key] for each in cells.values()]) for key in shared],
        seed=first.data.seed,
        size_was_fixed=all(run.size_was_fixed for run in runs.values()),
        cautions=[*_other_settings(specs), *_cautions(sources, len(shared))],
        forfeits=sum((run.forfeits for run in runs.values()), Forfeits()),
    )
    spec = first.spec if len(shared) == len(first.data.cells) else None
    registration = first.registration and first.registration.departing("it is pooled with others")
    return LoadedStudy(data, origins, spec, registration, pooled_runs=runs, examples=first.examples)


def _check_poolable(runs: Mapping[str, StudyData]) -> None:
    for (one, first), (other, second) in combinations(runs.items(), 2):
        pairs = list(zip(first.cells, second.cells, strict=True))
        for a, b in pairs:
            sides = [" against ".join(filter(None, (c.counts_for, c.opponent))) for c in (a, b)]
            if all(sides) and sides[0] != sides[1]:
                raise InputError(
                    f"{', '.join(a.key)} counts for {sides[0]} in {one}, but for {sides[1]} in "
                    f"{other}. Give runs of one design."
                )
        common = sum(len(a.moves_keys & b.moves_keys) for a, b in pairs)
        fewest = sum(min(len(a.moves_keys), len(b.moves_keys)) for a, b in pairs)
        totals = [[(c.games, c.total("win")) for c in run.cells] for run in (first, second)]
        if 2 * common > fewest or (not fewest and totals[0] == totals[1]):
            raise InputError(
                f"{one} and {other} hold the same games, which must not count twice. "
                "Play the second with another seed."
            )


def _check_same_positions(specs: Mapping[str, Spec]) -> None:
    seen: dict[tuple[str, str], tuple[str, set[Opening]]] = {}
    for name, spec in specs.items():
        for start in spec.starts:
            first, lines = seen.setdefault((start.family, start.name), (name, set(start.lines)))
            if start.lines and lines.isdisjoint(start.lines):
                raise InputError(
                    f'the start "{start.name}" is another position in {name} than in {first}. '
                    "Give runs of one design."
                )


def _other_settings(specs: Mapping[str, Spec]) -> Iterator[str]:
    for (one, first), (other, second) in pairwise(specs.items()):
        settings = [c for c in differences(first, second) if c.startswith(("rules", "players"))]
        if settings:
            yield (
                f"From {one} to {other}, {listed(settings, most=4)}. To keep them apart, "
                f"give {parameter('side_by_side')}."
            )


def _pooled(cells: Sequence[CellResults]) -> CellResults:
    """Add up one cell's results from each source, keeping their blocks apart."""
    units: Counter[SamplingUnit] = Counter()
    for cell in cells:
        blocks_before = max((unit.block for unit in units), default=0)
        units.update({u._replace(block=blocks_before + u.block): n for u, n in cell.units.items()})
    return replace(
        cells[0],
        knows_draws=all(cell.knows_draws for cell in cells),
        knows_colours=all(cell.knows_colours for cell in cells),
        colours_are_alike=all(cell.colours_are_alike for cell in cells),
        plays_at_random=all(cell.plays_at_random for cell in cells),
        censored=sum(cell.censored for cell in cells),
        units=units,
        points_by_colour=sum((cell.points_by_colour for cell in cells), Counter()),
        terminations=sum((cell.terminations for cell in cells), Counter()),
        lengths=sum((cell.lengths for cell in cells), Counter()),
        moves_keys=set().union(*(cell.moves_keys for cell in cells)),
    )


def _cautions(sources: Mapping[str, LoadedStudy], shared: int) -> Iterator[str]:
    for name, source in sources.items():
        yield from (f"{name}: {caution}" for caution in source.data.cautions)
        if own := len(source.data.cells) - shared:
            yield f"{name}: left out {counted(own, 'cell')} that the others lack."
