"""Every two starts of a family, compared block by block, as in the opening paper's Study 6."""

import pandas as pd

from tabiya.report.page import Finding
from tabiya.report.tables import PERCENT, POINTS, Column, Table, text_columns
from tabiya.runtime.words import counted, p_value
from tabiya.study.analysis import ALPHA
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.pages import StudySection
from tabiya.study.pages.differences import DIFFERENCE, PAIRED_TEST
from tabiya.study.pages.words import family_label, under

MAX_SENTENCES = 4
_TESTED = [DIFFERENCE, Column("Simultaneous", "difference", POINTS, "simultaneous"), *PAIRED_TEST]
_PAIRS = [*text_columns("family", "condition", "start", "against"), *_TESTED]
_CHANGES = [*text_columns("family", "start", "against", "first", "last"), *_TESTED]


def pairs_section(analysis: StudyAnalysis) -> StudySection | None:
    if not (run := analysis.study.run) or not run.spec.compare_pairs:
        return None
    differences, changes = analysis.table("pairs"), analysis.table("pair_changes")
    if differences.empty:
        reason = "Pairs of starts are compared by blocks, which needs two or more of them."
        return StudySection("Starts in pairs", reason, cautions=[reason], comes_first=False)
    method = (
        "Paired t tests on the blocks, with Holm's correction over this whole table. "
        "The simultaneous intervals are Bonferroni's."
    )
    change = "Each difference under the last condition less that under the first, corrected apart."
    tables = [
        Table("Differences in score", method, differences, _PAIRS, "pairs"),
        Table("Do those differences change?", change, changes, _CHANGES, "pair_changes"),
    ]
    return StudySection("Starts in pairs", tables=tables, findings=[_finding(differences, changes)])


def _finding(differences: pd.DataFrame, changes: pd.DataFrame) -> Finding:
    clear = differences[differences["p_holm"] < ALPHA].sort_values("p")
    details = []
    for _, row in clear.head(MAX_SENTENCES).iterrows():
        ahead, behind = (row["start"], row["against"])[:: 1 if row["difference"] > 0 else -1]
        details.append(
            f"{family_label(row['family'])}, {under(row['condition'])}: {ahead} scores "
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
