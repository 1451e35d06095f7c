"""From evidence to tables. The answer, the figures and the page are all made from these."""

from collections.abc import Callable, Iterable, Iterator

import pandas as pd

from tabiya.report.tables import Row
from tabiya.stats.contrasts import adjusted
from tabiya.study.analysis import compare, describe, rank
from tabiya.study.evidence import Evidence, Family

Tables = dict[str, pd.DataFrame]

_TESTS_COLUMNS = ["family", "outcome", "term", "statistic", "df", "p"]


def analyse(evidence: Evidence) -> Tables:
    """Make every table that the evidence supports. `cells` and `tests` are always there."""

    def table(rows_of: Callable[[Family], Iterator[Row]]) -> pd.DataFrame:
        return by_family(evidence.families, rows_of)

    rankings = {family: list(rank.rank_family(family, evidence)) for family in evidence.families}
    tables = {
        "cells": cell_table(evidence),
        "ranks": table(lambda family: rank.ranks(rankings[family])),
        "rank_chances": table(lambda family: rank.rank_chances(rankings[family])),
        "pairwise": table(lambda family: compare.pairwise(family, evidence.seed)),
        "matches": table(describe.matches),
        "terminations": table(describe.terminations),
        "lengths": table(describe.lengths),
    }
    if not evidence.is_sequential:
        tables |= {
            "rank_correlations": table(rank.correlations),
            "spread": _with_holm(table(lambda family: compare.spread(family, evidence.seed))),
            "tests": table(compare.tests),
            "changes": table(compare.changes),
            "against_rest": table(compare.against_rest),
            "first_move": table(describe.first_move),
            "draw_tests": _with_holm(table(compare.draw_tests)),
            "dispersion": table(compare.dispersion),
        }
    made = {name: frame for name, frame in tables.items() if not frame.empty}
    return {"tests": pd.DataFrame(columns=_TESTS_COLUMNS)} | made


def by_family(
    families: Iterable[Family], rows_of: Callable[[Family], Iterator[Row]]
) -> pd.DataFrame:
    return pd.DataFrame({"family": f.name, **row} for f in families for row in rows_of(f))


def cell_table(evidence: Evidence) -> pd.DataFrame:
    rows = (describe.cell(cell, evidence) for cell in evidence.cells)
    may_be_unknown = dict.fromkeys(("draws", "losses", "distinct", "repeated"), "Int64")
    return pd.DataFrame(rows).astype(may_be_unknown)


def _with_holm(frame: pd.DataFrame) -> pd.DataFrame:
    """Correct a test that is made for every family and condition at once."""
    if not frame.empty:
        holm = frame.groupby("outcome")["p"].transform(lambda p: adjusted(list(p), "holm"))
        frame.insert(list(frame).index("p") + 1, "p_holm", holm)
    return frame
