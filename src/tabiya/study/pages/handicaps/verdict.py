"""What a family's handicaps cost, in words."""

import pandas as pd

from tabiya.report.page import Finding
from tabiya.report.tables import PERCENT, POINTS
from tabiya.runtime.words import counted, listed, p_value
from tabiya.study.analysis.handicaps.scores import HandicapSummary
from tabiya.study.data import StudyData
from tabiya.study.pages import differ_or_not

MAX_NAMED = 20


def handicaps_finding(summary: HandicapSummary, frame: pd.DataFrame, data: StudyData) -> Finding:
    """Say what one family's handicaps cost. `frame` is the table `handicaps`."""
    family, told = summary.family, {}
    for condition, gap in summary.first_move.items():
        rows = frame[(frame["family"] == family.name) & (frame["condition"] == condition)]
        size = f"{counted(rows['games'].sum(), 'game')} from {len(rows)} handicaps."
        # The extremes of many small cells would be mostly luck.
        told[condition] = [_range(rows), _fairness(rows)] if len(rows) <= MAX_NAMED else [size]
        if (p := summary.homogeneity_p.get(condition)) is not None:
            told[condition].append(f"They {differ_or_not(p)} by more than luck ({p_value(p)}).")
        if rows["gap"].notna().all():
            told[condition].append(_first_move(rows, *gap))
    if len(told) == 1:
        [(headline, *details)] = told.values()
    else:
        headline = f"How the handicaps score under {len(told)} conditions."
        details = [f"{condition}: {' '.join(sentences)}" for condition, sentences in told.items()]
    details.append(f"Scores count for {listed(family.counts_for, 'or')}.")
    return Finding(f"{family.name}: {headline}" if data.families[1:] else headline, details)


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


def _first_move(rows: pd.DataFrame, gap: float, low: float, high: float) -> str:
    text = (
        f"The first move is worth {POINTS(gap)} points of score ({POINTS(low)} to {POINTS(high)})"
    )
    if low > 0 and 1 < len(rows) <= MAX_NAMED:
        widest = rows.iloc[rows["gap"].argmax()]
        text += f", and showed most at {widest['start']} ({POINTS(widest['gap'])})"
    return f"{text}."
