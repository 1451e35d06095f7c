"""Say what a library holds."""

from dataclasses import dataclass

from tabiya.games.library.queries import mention_omissions
from tabiya.games.library.reader import PLAYED, open_games
from tabiya.games.named_values import NamedValues
from tabiya.runtime.progress import note
from tabiya.runtime.storage.files import PathName
from tabiya.runtime.words import counted

# Ratings are counted by value, since a quantile of the games themselves would hold them all.
_TOTALS = f"""
    WITH sides AS (
        SELECT unnest([white, black]) AS player, unnest([white_elo, black_elo]) AS elo FROM games
        WHERE {PLAYED}
    ), ratings AS (
        SELECT elo, sum(count(*)) OVER (ORDER BY elo) / sum(count(*)) OVER () AS share_up_to
        FROM sides WHERE elo IS NOT NULL GROUP BY elo
    )
    SELECT
        count(*) AS games,
        coalesce(sum(plies), 0) AS plies,
        (SELECT count(DISTINCT player) FROM sides) AS players,
        count(DISTINCT source) AS sources,
        (SELECT count(*) FROM set_aside) AS set_aside,
        coalesce(CASE WHEN year(min(date)) = min(year) THEN min(date)::TEXT END, min(year)::TEXT)
            AS first_date,
        coalesce(CASE WHEN year(max(date)) = max(year) THEN max(date)::TEXT END, max(year)::TEXT)
            AS last_date,
        (SELECT min(elo) FROM ratings) AS lowest_rating,
        (SELECT min(elo) FROM ratings WHERE share_up_to >= 0.5) AS median_rating,
        (SELECT max(elo) FROM ratings) AS highest_rating,
        count(evals_cp) AS with_evals,
        count(clocks_s) AS with_clocks,
        count(*) FILTER (chess960) AS chess960,
        count(*) FILTER (result_corrected) AS results_corrected
    FROM games
"""
_TALLY = "SELECT coalesce({}, 'unknown'), count(*) FROM games GROUP BY 1 ORDER BY 2 DESC, 1"
_POOL = "pool || ' ' || pool_speed"
_RESULT = f"if({PLAYED}, result, termination)"


@dataclass(frozen=True, repr=False)
class GamesInfo(NamedValues):
    """The size and make-up of a set of games, as `describe_games` returns it.

    Attributes:
        games: How many games there are.
        plies: Their total length.
        players: How many different names they have.
        sources: How many files they came from.
        set_aside: How many more games could not be read.
        first_date: The earliest date, or only its year. None if no game has one.
        last_date: The latest date, likewise.
        lowest_rating: The lowest rating of either side. None if no game has one.
        median_rating: The median of the ratings, of which each game has up to two.
        highest_rating: The highest rating.
        with_evals: How many games have an engine's evaluations.
        with_clocks: How many have clock times.
        chess960: How many are Chess960.
        results_corrected: How many stated a result that a mate or stalemate contradicts.
        results: The number of games by result, such as "1-0" or "unplayed".
        speeds: The number of games by speed, such as "blitz".
        pools: The number of games by rating pool and the speed that models take them to have,
            such as "fide classical".
        library_bytes: The size of the games as a library on disk.
    """

    games: int
    plies: int
    players: int
    sources: int
    set_aside: int
    first_date: str | None
    last_date: str | None
    lowest_rating: int | None
    median_rating: int | None
    highest_rating: int | None
    with_evals: int
    with_clocks: int
    chess960: int
    results_corrected: int
    results: dict[str, int]
    speeds: dict[str, int]
    pools: dict[str, int]
    library_bytes: int

    def __str__(self) -> str:
        ratings = f"{self.lowest_rating} to {self.highest_rating}, median {self.median_rating}"
        lines = {
            "Dates": self.first_date and f"{self.first_date} to {self.last_date}",
            "Ratings": self.median_rating and ratings,
            "Results": self._shares(self.results),
            "Speeds": self._shares(self.speeds),
            "Read as": self._shares(self.pools),
            "With evals": f"{self.with_evals:,}",
            "With clocks": f"{self.with_clocks:,}",
            "Chess960": self.chess960 and f"{self.chess960:,}",
            "Results corrected": self.results_corrected and f"{self.results_corrected:,}",
            "Set aside": self.set_aside and f"{self.set_aside:,}",
            "As a library": f"{self.library_bytes / 1e6:,.1f} MB",
        }
        shown = {label: text for label, text in lines.items() if text}
        width = max(map(len, shown))
        headline = (
            f"{counted(self.games, 'game')} and {self.plies:,} plies, "
            f"by {counted(self.players, 'player')}, from {counted(self.sources, 'source')}."
        )
        return "\n".join([headline, *(f"{label:{width}}  {text}" for label, text in shown.items())])

    def _shares(self, counts: dict[str, int]) -> str:
        return ", ".join(f"{name} {count / self.games:.1%}" for name, count in counts.items())


def describe_games(
    games: PathName,
    *,
    encoding: str | None = None,
    time_control: str | None = None,
    pool: str | None = None,
) -> GamesInfo:
    """Count the games, players, ratings, results and speeds of a library or a PGN file.

    Args:
        games: A PGN file, compressed or not, or a library.
        encoding: Of PGN files, such as "cp1251". By default UTF-8, or else Windows-1252.
        time_control: One to use in place of the games' own, such as "600+5" or "90min+30s".
        pool: Whose ratings these are, such as "fide" or "chess.com". By default, the tags say.

    Returns:
        The counts, as attributes.

    Example:
        >>> import tabiya
        >>> tabiya.describe_games("games.pgn").median_rating  # doctest: +SKIP
    """
    with (
        open_games(games, None, encoding, time_control, pool) as library,
        library.connect() as connection,
    ):
        mention_omissions(library)
        for caution in [] if library.summary else library.control_cautions():
            note(caution)
        totals = connection.sql(_TOTALS)
        size = sum(part.size for parts in library.manifest.parts.values() for part in parts)
        return GamesInfo(
            **dict(zip(totals.columns, totals.fetchall()[0], strict=True)),
            results=dict(connection.execute(_TALLY.format(_RESULT)).fetchall()),
            speeds=dict(connection.execute(_TALLY.format("speed")).fetchall()),
            pools=dict(connection.execute(_TALLY.format(_POOL)).fetchall()),
            library_bytes=size,
        )
