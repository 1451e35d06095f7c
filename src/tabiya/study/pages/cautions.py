"""What a reader must know before trusting the answer."""

from collections.abc import Iterator

from tabiya.play.adjudication import ADJUDICATED_DRAW, ADJUDICATED_WIN
from tabiya.runtime.words import counted, listed
from tabiya.stats.contrasts import adjusted
from tabiya.stats.factorial import is_sparse
from tabiya.stats.intervals import ALPHA
from tabiya.study.analysis import Tables
from tabiya.study.evidence import Evidence


def cautions(evidence: Evidence, tables: Tables) -> list[str]:
    found = list(evidence.cautions)
    if evidence.is_sequential:
        found.append(
            "The results decided how many games were played, so the answer, the figures and the "
            "table of results use wider intervals that allow for that. Tests that assume a fixed "
            "design are withheld."
        )
    elif not evidence.size_was_fixed:
        found.append(
            "As its size may have been chosen after a look at the results, the answer and the "
            "figures use wider intervals that hold at any stopping point. The p-values and the "
            "other intervals assume that no look decided it."
        )
    found += [*_repeats(evidence), *_censoring(evidence), *_adjudication(evidence), *_drift(tables)]
    if any(not family.knows_draws for family in evidence.families):
        found.append("Draws are not given, so only wins are analysed. Wins fall when draws rise.")
    if not tables["tests"].empty and any(
        is_sparse(grid) for f in evidence.families if (grid := f.grid(f.main_outcome)).played.any()
    ):
        found.append("Many cells are too small or too one-sided for the p-values to be accurate.")
    return found


def _repeats(evidence: Evidence) -> Iterator[str]:
    if repetitive := [cell for cell in evidence.cells if cell.is_repetitive]:
        cells = [
            f"{cell.start} under {cell.condition} has "
            f"{counted(cell.distinct or 0, 'distinct game')} in {cell.games + cell.censored:,}"
            for cell in repetitive
        ]
        yield (
            f"The players repeat themselves: {listed(cells, most=3)}. A copy is no new evidence, "
            "so the intervals and tests count only distinct games. "
            "Give the players an elo, or start them from a larger book."
        )
    if repeats := sum(cell.repeated or 0 for cell in evidence.cells if not cell.is_repetitive):
        yield f"{counted(repeats, 'game')} repeated an earlier one by chance. All are counted."


def _censoring(evidence: Evidence) -> Iterator[str]:
    if censored := sum(cell.censored for cell in evidence.cells):
        total = censored + sum(cell.games for cell in evidence.cells)
        yield (
            f"{censored:,} of {total:,} games had no result and were set aside (censored). "
            "The figures describe the games that ended."
        )


def _adjudication(evidence: Evidence) -> Iterator[str]:
    wins, draws = (
        sum(cell.terminations[kind] for cell in evidence.cells)
        for kind in (ADJUDICATED_WIN, ADJUDICATED_DRAW)
    )
    if wins or draws:
        yield (
            f"{counted(wins, 'win')} and {counted(draws, 'draw')} were adjudicated from the "
            "engines' scores, and not played out."
        )


def _drift(tables: Tables) -> Iterator[str]:
    if (
        "dispersion" in tables
        and adjusted(tables["dispersion"]["p"].to_numpy(), "holm").min() < ALPHA
    ):
        yield (
            "Results vary between blocks more than independent games would. If the machine's "
            "load changed during the run, the intervals are too narrow."
        )
