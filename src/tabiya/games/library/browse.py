"""Search a library by words, and page through it."""

from typing import Any, NamedTuple

from tabiya.games.library.reader import Library, quoted

PAGE_ROWS = 50
MAX_WORDS = 8
_SEARCHED = ("white", "black", "event", "opening", "eco")
_SHOWN = "game, white, white_elo, black, black_elo, result, plies, date, event, opening"


class RowsPage(NamedTuple):
    rows: list[dict[str, Any]]
    total: int  # On all pages.

    @property
    def pages(self) -> int:
        return -(-self.total // PAGE_ROWS)


def search_games(library: Library, words: str, page: int) -> RowsPage:
    """List the games whose names, event or opening hold all these words. Pages count from 1."""
    conditions = [
        " OR ".join(f"contains({_plain(name)}, {_plain(quoted(word))})" for name in _SEARCHED)
        for word in words.replace("\0", "").split()[:MAX_WORDS]
    ]
    where = " AND ".join(f"({each})" for each in conditions) or "true"
    return _page(library, f"SELECT {_SHOWN} FROM games WHERE {where}", page)


def set_aside_games(library: Library, page: int) -> RowsPage:
    return _page(library, "SELECT source, line, reason FROM set_aside", page)


def _page(library: Library, query: str, page: int) -> RowsPage:
    with library.connect() as connection:
        rows = connection.sql(f"{query} LIMIT {PAGE_ROWS} OFFSET {PAGE_ROWS * (page - 1)}")
        [(total,)] = connection.sql(f"SELECT count(*) FROM ({query})").fetchall()
        return RowsPage(rows.to_arrow_table().to_pylist(), total)


def _plain(text: str) -> str:
    return f"strip_accents(lower({text}))"
