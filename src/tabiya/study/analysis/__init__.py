"""Compute every table and verdict of a study. The results are plain data, which `pages` shows."""

from collections.abc import Callable, Iterable, Iterator

import pandas as pd

from tabiya.report.tables import Row
from tabiya.stats.intervals import ALPHA as ALPHA
from tabiya.study.data import Family

TablesByName = dict[str, pd.DataFrame]


def by_family(
    families: Iterable[Family], rows_of: Callable[[Family], Iterator[Row]]
) -> pd.DataFrame:
    """Make one table of every family's rows, with the family's name as its first column."""
    return pd.DataFrame({"family": f.name, **row} for f in families for row in rows_of(f))


def filled(**tables: pd.DataFrame) -> TablesByName:
    """Keep the tables that have rows."""
    return {name: frame for name, frame in tables.items() if not frame.empty}
