"""What a family's handicaps cost, in words."""

from collections.abc import Iterator, Sequence

import pandas as pd

from tabiya.report.page import Finding
from tabiya.report.tables import PERCENT, POINTS
from tabiya.runtime.words import counted, listed, p_value
from tabiya.stats.intervals import ALPHA
from tabiya.stats.rates import Rates
from tabiya.stats.spread import homogeneity
from tabiya.study.analysis.groups import summary
from tabiya.study.evidence import CellResults, Evidence, Family, tally

MAX_NAMED = 20


def handicaps_finding(family: Family, frame: pd.DataFrame, evidence: Evidence) -> Finding:
    """`frame` is the table `handicaps`."""
    told = {}
    for condition, cells in family.played().items():
        rows = frame[(frame["family"] == family.name) & (frame["condition"] == condition)]
        # The extremes of many small cells would be mostly luck.
        scores = [_range(rows), _fairness(rows)] if len(rows) <= MAX_NAMED else [_size(rows)]
        told[condition] = [*scores, *_luck(cells, evidence), *_first_move(cells, rows, evidence)]
    if len(told) == 1:
        [(headline, *details)] = told.values()
    else:
        headline = f"How the handicaps score under {len(told)} conditions."
        details = [f"{condition}: {' '.join(sentences)}" for condition, sentences in told.items()]
    details.append(f"Scores count for {listed(family.counts_for, 'or')}.")
    return Finding(f"{family.name}: {headline}" if evidence.families[1:] else headline, details)


def _size(rows: pd.DataFrame) -> str:
    return f"{counted(rows['games'].sum(), 'game')} from {len(rows)} handicaps."


def _range(rows: pd.DataFrame) -> str:
    low, high = (rows.iloc[place] for place in (rows["score"].argmin(), rows["score"].argmax()))
    if len(rows) == 1:
        ends = f"{PERCENT(low['score_low'])} to {PERCENT(low['score_high'])}"
        return f"{low['start']} scores {PERCENT(low['score'])}% ({ends})."
    if low["score"] == high["score"]:
        return f"Every handicap scores {PERCENT(low['score'])}%."
    lead = "Scores" if rows["points_given"].any() else "At equal points, scores"
    ends = " to ".join(f"{PERCENT(end['score'])}% ({end['start']})" for end in (low, high))
    return f"{lead} run from {ends}."


def _fairness(rows: pd.DataFrame) -> str:
    may_be_fair = rows[(rows["score_low"] <= 0.5) & (rows["score_high"] >= 0.5)]
    if not may_be_fair.empty:
        return f"{listed(list(may_be_fair['start']), most=5)} may be fair."
    nearest = rows["start"].iloc[(rows["score"] - 0.5).abs().argmin()]
    return "It is not fair." if len(rows) == 1 else f"None is fair; {nearest} comes nearest."


def _luck(cells: Sequence[CellResults], evidence: Evidence) -> Iterator[str]:
    if len(cells) > 1 and not evidence.is_sequential:
        p = homogeneity(Rates.of_tallies([tally([cell], "score") for cell in cells])).p
        verb = "differ" if p < ALPHA else "are not shown to differ"
        yield f"They {verb} by more than luck ({p_value(p)})."


def _first_move(
    cells: Sequence[CellResults], rows: pd.DataFrame, evidence: Evidence
) -> Iterator[str]:
    if rows["gap"].isna().any():
        return
    pooled, widest = summary(cells, evidence), rows.iloc[rows["gap"].argmax()]
    gap, low, high = (POINTS(pooled[key]) for key in ("gap", "gap_low", "gap_high"))
    where = f", and showed most at {widest['start']} ({POINTS(widest['gap'])})"
    yield (
        f"The first move is worth {gap} points of score ({low} to {high})"
        f"{where if pooled['gap_low'] > 0 and 1 < len(rows) <= MAX_NAMED else ''}."
    )
