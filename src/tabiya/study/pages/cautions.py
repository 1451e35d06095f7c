"""Word the cautions that a reader needs before trusting a study's answer."""

from collections.abc import Iterator

from tabiya.play.adjudication import ADJUDICATED_DRAW, ADJUDICATED_WIN
from tabiya.runtime.words import counted, listed
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.data import StudyData


def cautions(analysis: StudyAnalysis) -> Iterator[str]:
    data = analysis.study.data
    yield from data.cautions
    if data.is_sequential:
        yield (
            "The results decided how many games were played, so the answer, the figures and the "
            "table of results use wider intervals that allow for that. Tests that assume a fixed "
            "design are withheld."
        )
    elif not data.size_was_fixed:
        yield (
            "As its size may have been chosen after a look at the results, the answer and the "
            "figures use wider intervals that hold at any stopping point. The p-values and the "
            "other intervals assume that no look decided it."
        )
    yield from (*_repeats(data), *_censoring(data), *_adjudication(data))
    if analysis.blocks_vary:
        yield (
            "Results vary between blocks more than independent games would. If the machine's "
            "load changed during the run, the intervals are too narrow."
        )
    if any(not family.knows_draws for family in data.families):
        yield "Draws are not given, so only wins are analysed. Wins fall when draws rise."
    if len(analysis.tables["tests"]) and any(each.is_sparse for each in analysis.verdicts):
        yield "Many cells are too small or too one-sided for the p-values to be accurate."


def _repeats(data: StudyData) -> Iterator[str]:
    if repetitive := [cell for cell in data.cells if cell.is_repetitive]:
        cells = [
            f"{cell.start} under {cell.condition} has "
            f"{counted(cell.distinct or 0, 'distinct game')} in {cell.games_played:,}"
            for cell in repetitive
        ]
        yield (
            f"The players repeat themselves: {listed(cells, most=3)}. A copy is no new evidence, "
            "so the intervals and tests count only distinct games. "
            "Give the players an elo, or start them from a larger book."
        )
    if repeats := sum(cell.repeated or 0 for cell in data.cells if not cell.is_repetitive):
        yield f"{counted(repeats, 'game')} repeated an earlier one by chance. All are counted."


def _censoring(data: StudyData) -> Iterator[str]:
    if censored := sum(cell.censored for cell in data.cells):
        total = censored + sum(cell.games for cell in data.cells)
        yield (
            f"{censored:,} of {total:,} games had no result and were set aside (censored). "
            "The figures describe the games that ended."
        )


def _adjudication(data: StudyData) -> Iterator[str]:
    wins, draws = (
        sum(cell.terminations[kind] for cell in data.cells)
        for kind in (ADJUDICATED_WIN, ADJUDICATED_DRAW)
    )
    if wins or draws:
        yield (
            f"{counted(wins, 'win')} and {counted(draws, 'draw')} were adjudicated from the "
            "engines' scores, and not played out."
        )
