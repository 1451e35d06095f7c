"""From evidence to tables. The answer, the figures and the page are all made from these."""

from collections.abc import Callable, Iterator

import pandas as pd

from tabiya.stats.contrasts import adjusted
from tabiya.study.analysis import compare, describe, rank
from tabiya.study.analysis.rows import Row
from tabiya.study.evidence import Evidence, Family

Tables = dict[str, pd.DataFrame]

_TESTS_COLUMNS = ["family", "outcome", "term", "statistic", "df", "p"]


def analyse(evidence: Evidence) -> Tables:
    """Make every table that the evidence supports. `cells` and `tests` are always there."""

    def table(rows_of: Callable[[Family], Iterator[Row]]) -> pd.DataFrame:
        families = evidence.families
        return pd.DataFrame({"family": f.name, **row} for f in families for row in rows_of(f))

    rankings = {family: list(rank.rank_family(family, evidence)) for family in evidence.families}
    tables = {
        "cells": cell_table(evidence),
        "ranks": table(lambda family: rank.ranks(rankings[family])),
        "rank_chances": table(lambda family: rank.rank_chances(rankings[family])),
        "rank_correlations": table(rank.correlations),
        "spread": table(lambda family: compare.spread(family, evidence.seed)),
        "tests": table(compare.tests).reindex(columns=_TESTS_COLUMNS),
        "changes": table(compare.changes),
        "against_rest": table(compare.against_rest),
        "matches": table(describe.matches),
        "first_move": table(describe.first_move),
        "draw_tests": table(compare.draw_tests),
        "dispersion": table(compare.dispersion),
        "terminations": table(describe.terminations),
        "lengths": table(describe.lengths),
    }
    # These tests are made for every family and condition at once, and are corrected together.
    for name in ("spread", "draw_tests"):
        if not (frame := tables[name]).empty:
            holm = frame.groupby("outcome")["p"].transform(_holm)
            frame.insert(list(frame).index("p") + 1, "p_holm", holm)
    return {name: frame for name, frame in tables.items() if name == "tests" or not frame.empty}


def cell_table(evidence: Evidence) -> pd.DataFrame:
    rows = (describe.cell(cell, evidence.size_was_fixed) for cell in evidence.cells)
    may_be_unknown = dict.fromkeys(("draws", "losses", "distinct", "repeated"), "Int64")
    return pd.DataFrame(rows).astype(may_be_unknown)


def _holm(p: "pd.Series[float]") -> "pd.Series[float]":
    return pd.Series(adjusted(list(p), "holm"), p.index)
