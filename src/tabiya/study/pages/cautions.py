"""Word the cautions that a reader needs before trusting a study's answer."""

from collections.abc import Iterator, Set

from tabiya.runtime.words import counted, listed
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.data import StudyData
from tabiya.study.pages.words import under


def cautions(analysis: StudyAnalysis, answered: Set[str]) -> Iterator[str]:
    """`answered` names the families whose ranking is no part of the answer."""
    data, protocol = analysis.study.data, analysis.study.registration
    told = (
        {f"This run {each.removeprefix('it ')}." for each in protocol.departures}
        if protocol
        else set()
    )
    yield from (caution for caution in data.cautions if caution not in told)
    ranked = [each for each in analysis.verdicts if len(each.view.family.starts) > 1]
    ranked = [each for each in ranked if each.view.family.name not in answered]
    if ranked and analysis.study.starts_are_inferred:
        yield (
            "The starts are taken as allotted by chance. If the players chose their openings, as "
            "people do, use `tabiya games openings`."
        )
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
    yield from (*_repeats(data, is_run=analysis.study.spec is not None), *_censoring(data))
    if analysis.blocks_vary:
        yield (
            "Results vary between blocks more than independent games would. If the machine's "
            "load changed during the run, the intervals are too narrow."
        )
    if not analysis.study.compared and any(not family.knows_draws for family in data.families):
        yield "Draws are not given, so only wins are analysed. Wins fall when draws rise."
    if len(analysis.tables["tests"]) and any(each.is_sparse for each in ranked):
        yield "Many cells are too small or too one-sided for the p-values to be accurate."


def _repeats(data: StudyData, is_run: bool) -> Iterator[str]:
    if repetitive := [cell for cell in data.cells if cell.is_repetitive]:
        cells = [
            f"{cell.start} {under(cell.condition)} has "
            f"{counted(cell.distinct or 0, 'distinct game')} in {cell.games_played:,}"
            for cell in repetitive
        ]
        yield (
            f"The players repeat themselves: {listed(cells, most=3)}. A copy is no new evidence, "
            "so the intervals and tests count only distinct games."
            + " Start the players from a larger book, or give them a random_opening."
            * is_run
        )


def _censoring(data: StudyData) -> Iterator[str]:
    if censored := sum(cell.censored for cell in data.cells):
        total = censored + sum(cell.games for cell in data.cells)
        yield (
            f"{censored:,} of {total:,} games had no result and were set aside (censored). "
            "The figures describe the games that ended."
        )
