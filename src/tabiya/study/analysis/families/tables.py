"""Gather the tables that every study has."""

from functools import partial

import pandas as pd

from tabiya.stats.comparisons.contrasts import adjusted_p_values
from tabiya.study.analysis import TablesByName, by_family, filled
from tabiya.study.analysis.families import compare, describe, rank
from tabiya.study.data import StudyData

_TESTS_COLUMNS = ["family", "outcome", "term", "statistic", "df", "p"]


def family_tables(data: StudyData) -> TablesByName:
    """Make each table that the data supports. `cells` and `tests` are always there."""
    table = partial(by_family, data.families)
    rankings = {family: list(rank.rank_family(family, data)) for family in data.families}
    tables = {
        "cells": cell_table(data),
        "ranks": table(lambda family: rank.ranks(rankings[family])),
        "rank_chances": table(lambda family: rank.rank_chances(rankings[family])),
        "pairwise": table(lambda family: compare.pairwise(family, data.seed)),
        "matches": table(describe.matches),
        "terminations": table(describe.terminations),
        "lengths": table(describe.lengths),
    }
    if not data.is_sequential:
        tables |= {
            "rank_correlations": table(rank.correlations),
            "spread": _with_holm(table(lambda family: compare.spread(family, data.seed))),
            "tests": table(compare.tests),
            "changes": table(compare.changes),
            "against_rest": table(compare.against_rest),
            "first_move": table(describe.first_move),
            "draw_tests": _with_holm(table(compare.draw_tests)),
            "dispersion": table(compare.dispersion),
        }
    return {"tests": pd.DataFrame(columns=_TESTS_COLUMNS)} | filled(**tables)


def cell_table(data: StudyData) -> pd.DataFrame:
    rows = (describe.cell(cell, data) for cell in data.cells)
    may_be_unknown = dict.fromkeys(("draws", "losses", "distinct", "repeated"), "Int64")
    cells = pd.DataFrame(rows).astype(may_be_unknown)
    if not data.is_experiment:  # `score` is then adjusted for the players' ratings.
        cells["raw_score"] = ((cells["wins"] + cells["draws"] / 2) / cells["games"]).astype(float)
    return cells


def _with_holm(frame: pd.DataFrame) -> pd.DataFrame:
    """Add Holm's correction over all families and conditions, for each outcome apart."""
    if not frame.empty:
        holm = frame.groupby("outcome")["p"].transform(lambda p: adjusted_p_values(list(p), "holm"))
        frame.insert(list(frame).index("p") + 1, "p_holm", holm)
    return frame
