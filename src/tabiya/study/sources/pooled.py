"""Compare several runs of one design, and pool them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from tabiya.runtime.errors import InputError
from tabiya.runtime.words import counted, listed
from tabiya.study.chapters import Chapter
from tabiya.study.chapters.comparison import comparison_chapter
from tabiya.study.evidence import CellResults, Evidence, Unit
from tabiya.study.sources import Source


def pooled_source(sources: Mapping[str, Source]) -> Source:
    """Pool the cells that all sources have. The first gives their order, and any hypotheses."""
    first = next(iter(sources.values()))
    cells = {name: {c.key: c for c in source.evidence.cells} for name, source in sources.items()}
    shared = [c.key for c in first.evidence.cells if all(c.key in each for each in cells.values())]
    if not shared:
        examples = "; ".join(f"{name} has {', '.join(next(iter(c)))}" for name, c in cells.items())
        raise InputError(
            f"{listed(list(sources))} have no cell in common: {examples}. "
            "Give them the same names for families, starts and conditions."
        )
    runs = {
        name: replace(source.evidence, cells=[cells[name][key] for key in shared])
        for name, source in sources.items()
    }
    _check_poolable(runs)
    evidence = Evidence(
        title=first.evidence.title,
        cells=[_pooled([each[key] for each in cells.values()]) for key in shared],
        seed=first.evidence.seed,
        size_was_fixed=all(run.size_was_fixed for run in runs.values()),
        cautions=list(_cautions(sources, len(shared))),
    )
    chapters = [*comparison_chapter(runs, evidence), *_configurations(sources)]
    spec = first.spec if len(shared) == len(first.evidence.cells) else None
    registration = first.registration and first.registration.departing("it is pooled with others")
    return Source(evidence, chapters, spec, registration)


def _check_poolable(runs: Mapping[str, Evidence]) -> None:
    for name, run in runs.items():
        if run.is_sequential:
            raise InputError(f"{name}: its results decided its size. Report on it alone.")
    for (one, first), (other, second) in combinations(runs.items(), 2):
        pairs = list(zip(first.cells, second.cells, strict=True))
        for a, b in pairs:
            if a.counts_for and b.counts_for and a.counts_for != b.counts_for:
                raise InputError(
                    f"{', '.join(a.key)} counts for {a.counts_for} in {one}, but for "
                    f"{b.counts_for} in {other}. Give runs of one design."
                )
        common = sum(len(a.moves_keys & b.moves_keys) for a, b in pairs)
        fewest = sum(min(len(a.moves_keys), len(b.moves_keys)) for a, b in pairs)
        totals = [[(c.games, c.total("win")) for c in run.cells] for run in (first, second)]
        if 2 * common > fewest or (not fewest and totals[0] == totals[1]):
            raise InputError(
                f"{one} and {other} hold the same games, which must not count twice. "
                "Play the second with another seed."
            )


def _pooled(cells: Sequence[CellResults]) -> CellResults:
    units: Counter[Unit] = Counter()
    for cell in cells:
        blocks_before = max((unit.block for unit in units), default=0)
        units.update({u._replace(block=blocks_before + u.block): n for u, n in cell.units.items()})
    return replace(
        cells[0],
        knows_draws=all(cell.knows_draws for cell in cells),
        knows_colours=all(cell.knows_colours for cell in cells),
        plays_at_random=all(cell.plays_at_random for cell in cells),
        censored=sum(cell.censored for cell in cells),
        units=units,
        terminations=sum((cell.terminations for cell in cells), Counter()),
        lengths=sum((cell.lengths for cell in cells), Counter()),
        moves_keys=set().union(*(cell.moves_keys for cell in cells)),
    )


def _cautions(sources: Mapping[str, Source], shared: int) -> Iterator[str]:
    for name, source in sources.items():
        yield from (f"{name}: {caution}" for caution in source.evidence.cautions)
        if own := len(source.evidence.cells) - shared:
            yield f"{name}: left out {counted(own, 'cell')} that the others lack."


def _configurations(sources: Mapping[str, Source]) -> Iterator[Chapter]:
    for name, source in sources.items():
        section = source.chapters[-1].section  # Every source ends with how it was made.
        yield Chapter(replace(section, title=f"{section.title} of {name}", tables=()))
