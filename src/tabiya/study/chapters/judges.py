"""Whether players who judge the same handicaps put them in the same order."""

from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np
from scipy import stats

from tabiya.report.figures import interval_chart
from tabiya.report.page import Finding, Gallery, Section
from tabiya.report.tables import (
    DECIMAL,
    PERCENT,
    WHOLE,
    Column,
    Row,
    Table,
    named_rows,
    text_columns,
)
from tabiya.stats.dirichlet import sample_scores
from tabiya.stats.intervals import ALPHA, Estimate, with_interval
from tabiya.stats.rates import Floats
from tabiya.study.analysis import by_family
from tabiya.study.chapters import Chapter
from tabiya.study.evidence import Evidence, Family, tally

LEAST_STARTS, MOST_STARTS, MAX_JUDGES, MAX_TOLD = 3, 40, 12, 8
_SHOWN = [
    *text_columns("first", "second"),
    Column("Starts", "starts", WHOLE),
    Column("Spearman", "spearman", DECIMAL),
    Column("Of the true scores", "true_spearman", DECIMAL, "true_spearman"),
    Column("Mean gap, points", "mean_gap", PERCENT),
]


def judges_chapter(evidence: Evidence) -> Iterator[Chapter]:
    rng = np.random.default_rng(evidence.seed)
    if (frame := by_family(evidence.families, lambda family: _rows(family, rng))).empty:
        return
    caption = (
        "Rank correlation, from −1 to 1. Its interval draws each judge's true scores from their "
        "Dirichlet posteriors, so a judge who cannot tell the starts apart gets a wide one."
    )
    charts = [
        interval_chart(
            f"Agreement with {first}", rows, list(rows["second"]), "true_spearman", "Spearman"
        )
        for (_, first), rows in islice(frame.groupby(["family", "first"], sort=False), 2)
    ]
    section = Section(
        "Do the judges agree?",
        galleries=[Gallery("Rank agreement", caption, charts)],
        tables=[Table("Rank agreement", caption, frame, _SHOWN, "agreement", True)],
    )
    details = [
        f"{row.first} and {row.second}: {DECIMAL(row.spearman)} as played, and "
        f"{DECIMAL(row.true_spearman_low)} to {DECIMAL(row.true_spearman_high)} allowing for luck."
        for row in named_rows(frame.dropna(subset="spearman").head(MAX_TOLD))
    ]
    finding = Finding("The judges' rank agreement, where 1 is the same order:", details)
    yield Chapter(section, [finding] if details else [], leads=True)


def _rows(family: Family, rng: np.random.Generator) -> Iterator[Row]:
    for first, second in combinations(family.conditions[:MAX_JUDGES], 2):
        both = zip(family.column(first), family.column(second), strict=True)
        pairs = [pair for pair in both if all(cell.games and cell.handicap for cell in pair)]
        if not LEAST_STARTS <= len(pairs) <= MOST_STARTS:
            continue
        tallies = [[tally([cell], "score") for cell in cells] for cells in zip(*pairs, strict=True)]
        one, other = np.array([[each.mean for each in judge] for judge in tallies]).round(12)
        draws = _spearman(*(sample_scores(judge, rng) for judge in tallies))
        estimate = Estimate(*np.quantile(draws, [0.5, ALPHA / 2, 1 - ALPHA / 2]))
        yield {
            "first": first,
            "second": second,
            "starts": len(pairs),
            "spearman": _spearman(one, other) if np.ptp(one) and np.ptp(other) else np.nan,
            **with_interval("true_spearman", estimate),
            "mean_gap": np.abs(one - other).mean(),
        }


def _spearman(one: Floats, other: Floats) -> Floats:
    """Correlate ranks along the last axis."""
    ranks = [stats.rankdata(scores, axis=-1) for scores in (one, other)]
    return np.asarray(stats.pearsonr(ranks[0], ranks[1], axis=-1).statistic)[()]
