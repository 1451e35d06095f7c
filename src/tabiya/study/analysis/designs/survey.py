"""Set the starts that a survey chose against their results in new games."""

import math
from collections.abc import Iterator
from itertools import combinations, starmap
from typing import Literal, NamedTuple

import pandas as pd

from tabiya.report.tables import Row
from tabiya.stats.comparisons.contrasts import adjusted_p_values, change
from tabiya.stats.intervals import with_interval
from tabiya.study.analysis import TablesByName, filled
from tabiya.study.analysis.designs.blocks import block_contrast, contrast_row, difference_terms
from tabiya.study.analysis.groups import pooled_score
from tabiya.study.data import CellResults, Family, StudyData, cell_rates, tally
from tabiya.study.design.spec import Spec
from tabiya.study.runs.survey import SurveyChoices, smoothed_score
from tabiya.study.sources import RunOrigin

OVERALL = "overall"
WIDEST_EVEN = 0.15  # About 100 Elo. The default of 200 new games is enough to come within it.
EXTENSION_COST = 2.5  # In games, of the wider intervals that an extended run must have.


class Overstatement(NamedTuple):
    """The winner's curse: the chosen starts' mean score in the survey and in new games.

    `difference` is the first less the second, and `margin` is half of its 95% interval.
    """

    survey_score: float
    new_score: float
    difference: float
    margin: float


class EvenVerdict(NamedTuple):
    """What new games say of a handicap. `within` is the farthest from 50% that its score may be."""

    size: Literal["even", "unclear", "too small", "too large"]
    within: float


def survey_tables(run: RunOrigin, data: StudyData) -> TablesByName:
    """Give `even` for a survey that seeks the fairest handicap, or `choices` and `evaluation`."""
    if not run.survey_choices:
        return {}
    chosen = _chosen_cells(run.spec, data, run.survey_choices)
    if run.spec.aims_at_even:
        return filled(even=pd.DataFrame(_even_row(*cells, run.spec, data) for cells in chosen))
    families = [family for family in data.families if family.name in run.spec.evaluation_families]
    contrasts = pd.DataFrame(_contrast_rows(families))
    if not contrasts.empty:
        scopes = contrasts.groupby(contrasts["family"] == OVERALL)["p"]
        contrasts["p_holm"] = scopes.transform(lambda p: adjusted_p_values(list(p), "holm"))
    return filled(choices=pd.DataFrame(starmap(_choice_row, chosen)), evaluation=contrasts)


def overstatement(choices: pd.DataFrame | None) -> Overstatement | None:
    """Average the table `choices` over those that have new results, if any have."""
    if choices is None or "overstatement" not in choices:
        return None
    known = choices.dropna(subset="overstatement")
    margin = math.hypot(*(known["overstatement_high"] - known["overstatement"])) / len(known)
    means = (known[key].mean() for key in ("survey_score", "evaluation_score", "overstatement"))
    return Overstatement._make([*means, margin])


def even_verdict(low: float, high: float) -> EvenVerdict:
    """Judge a handicap by the 95% interval of its giver's score."""
    within = max(0.5 - low, high - 0.5)
    if low > 0.5 or high < 0.5:
        return EvenVerdict("too small" if low > 0.5 else "too large", within)
    return EvenVerdict("even" if within <= WIDEST_EVEN else "unclear", within)


def games_to_judge(games: float, low: float, high: float) -> float:
    """Give the games that make an interval `WIDEST_EVEN` wide, which always has a verdict."""
    return games * ((high - low) / WIDEST_EVEN) ** 2


def _chosen_cells(
    spec: Spec, data: StudyData, choices: SurveyChoices
) -> Iterator[tuple[CellResults, CellResults]]:
    """Yield each choice's results in the survey, and in new games."""
    for start in spec.starts:
        if start.best_of:
            survey, fresh = data.family(start.best_of), data.family(start.family)
            for condition, winner in choices["winners"][start.best_of].items():
                yield survey.cell(winner, condition), fresh.cell(start.name, condition)


def _choice_row(survey: CellResults, fresh: CellResults) -> Row:
    rates = cell_rates([fresh, survey], "score")
    row = {
        "family": fresh.family,
        "condition": fresh.condition,
        "choice": survey.start,
        "survey_score": rates.mean[1],
        "smoothed_score": smoothed_score(survey),
        "evaluation_score": rates.mean[0],
    }
    if rates.played.all():
        row |= with_interval("overstatement", change(rates[:1], rates[1:]).estimate(0))
    return row


def _contrast_rows(families: list[Family]) -> Iterator[Row]:
    """Compare every two starts in new games, over all families together and in each."""
    scopes = [(family.name, [family]) for family in families]
    for name, members in [(OVERALL, families), *scopes] if len(families) > 1 else scopes:
        shared = [start for start in members[0].starts if all(start in f.starts for f in members)]
        for condition in members[0].conditions:
            for start, against in combinations(shared, 2):
                contrast = block_contrast(difference_terms(members, [condition], start, against))
                label = {"family": name, "condition": condition, "start": start, "against": against}
                yield {**label, **contrast_row(contrast)}


def _even_row(survey: CellResults, fresh: CellResults, spec: Spec, data: StudyData) -> Row:
    start = next(each for each in spec.families[survey.family] if each.name == survey.start)
    results = pooled_score([fresh], data)
    return {
        "family": fresh.family,
        "condition": fresh.condition,
        "giver": fresh.counts_for,
        "handicap": survey.start,
        "survey_score": tally([survey], "score").mean,
        **{key: results[key] for key in ("games", "score", "score_low", "score_high")},
        "fen": start.lines[0].fen,
        "side": start.side,
        "both_colours": start.both_colours,
        "placements": len(start.lines),
        "games_needed": games_to_judge(fresh.games, results["score_low"], results["score_high"])
        * (EXTENSION_COST if data.size_was_fixed else 1),
    }
