"""Every two starts of a family, compared block by block, as in the opening paper's Study 6."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import pandas as pd

from tabiya.report.page import Finding, Section
from tabiya.report.tables import (
    HOLM,
    P_VALUE,
    PERCENT,
    POINTS,
    WHOLE,
    Column,
    Row,
    Table,
    text_columns,
)
from tabiya.runtime.words import counted, p_value
from tabiya.stats.contrasts import adjusted
from tabiya.stats.intervals import ALPHA
from tabiya.study.analysis.blocks import Weighted, block_contrast, contrast_row, difference_terms
from tabiya.study.chapters import Chapter
from tabiya.study.evidence import Family

MAX_TOLD = 4
_TESTED = [
    Column("Points", "difference", POINTS, "difference"),
    Column("Simultaneous", "difference", POINTS, "simultaneous"),
    *(Column("Blocks", "blocks", WHOLE), P_VALUE, HOLM),
]


def pairs_chapter(families: Sequence[Family]) -> Iterator[Chapter]:
    rivals = [(family, *two) for family in families for two in combinations(family.starts, 2)]
    differences = _corrected([each for rival in rivals for each in _under_each_condition(*rival)])
    changes = _corrected([_across_conditions(*r) for r in rivals if len(r[0].conditions) > 1])
    if differences.empty:
        reason = "Pairs of starts are compared by blocks, which needs two or more of them."
        yield Chapter(Section("Starts in pairs", reason), cautions=[reason])
        return
    tables = [
        Table(
            "Differences in score",
            "Paired t tests on the blocks, with Holm's correction over this whole table. "
            "The simultaneous intervals are Bonferroni's.",
            differences,
            [*text_columns("family", "condition", "start", "against"), *_TESTED],
            "pairs",
        ),
        Table(
            "Do those differences change?",
            "Each difference under the last condition less that under the first, corrected apart.",
            changes,
            [*text_columns("family", "start", "against", "first", "last"), *_TESTED],
            "pair_changes",
        ),
    ]
    section = Section("Starts in pairs", tables=tables)
    yield Chapter(section, [_finding(differences, changes)], leads=True)


def _under_each_condition(family: Family, start: str, against: str) -> list[tuple[Row, Weighted]]:
    return [
        (
            {"family": family.name, "condition": condition, "start": start, "against": against},
            difference_terms([family], [condition], start, against),
        )
        for condition in family.conditions
    ]


def _across_conditions(family: Family, start: str, against: str) -> tuple[Row, Weighted]:
    first, last = family.conditions[0], family.conditions[-1]
    label = {
        "family": family.name,
        "start": start,
        "against": against,
        "first": first,
        "last": last,
    }
    return label, [
        *difference_terms([family], [last], start, against),
        *difference_terms([family], [first], against, start),
    ]


def _corrected(comparisons: list[tuple[Row, Weighted]]) -> pd.DataFrame:
    """Make one family of tests. It is empty if the blocks allow none."""
    rows = []
    for label, terms in comparisons:
        contrast = block_contrast(terms)
        _, low, high = contrast.interval(ALPHA / len(comparisons))
        rows.append(
            {**label, **contrast_row(contrast), "simultaneous_low": low, "simultaneous_high": high}
        )
    frame = pd.DataFrame(rows)
    if frame.empty or frame["p"].isna().all():
        return pd.DataFrame()
    return frame.assign(p_holm=adjusted(frame["p"].to_numpy(), "holm"))


def _finding(differences: pd.DataFrame, changes: pd.DataFrame) -> Finding:
    clear = differences[differences["p_holm"] < ALPHA].sort_values("p")
    details = []
    for _, row in clear.head(MAX_TOLD).iterrows():
        ahead, behind = (row["start"], row["against"])[:: 1 if row["difference"] > 0 else -1]
        details.append(
            f"{row['family']}, {row['condition']}: {ahead} scores "
            f"{PERCENT(abs(row['difference']))} points above {behind} "
            f"(corrected {p_value(row['p_holm'])})."
        )
    if details:
        details.append("Being the largest of many, such gaps are probably overstated.")
    if not changes.empty:
        details.append(
            f"Of {counted(len(changes), 'test')} of whether such a gap changes with the condition, "
            f"{(changes['p_holm'] < ALPHA).sum() or 'none'} showed that it does "
            f"(least corrected {p_value(changes['p_holm'].min())})."
        )
    comparisons = counted(len(differences), "comparison")
    return Finding(
        f"Of {comparisons} within families, {len(clear) or 'none'} showed a difference.", details
    )
