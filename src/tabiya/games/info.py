"""Say what a library holds."""

from dataclasses import dataclass
from pathlib import Path

from tabiya.games.facts import Facts
from tabiya.games.library import VIEWS, open_games
from tabiya.games.queries import mention_omissions
from tabiya.runtime.files import PathName
from tabiya.runtime.words import counted

# Ratings are counted by value, since a quantile of the games themselves would hold them all.
_TOTALS = """
    WITH sides AS (
        SELECT unnest([white, black]) AS player, unnest([white_elo, black_elo]) AS elo FROM games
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


@dataclass(frozen=True, repr=False)
class GamesInfo(Facts):
    """The size and make-up of a set of games."""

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
    library_bytes: int

    def __str__(self) -> str:
        ratings = f"{self.lowest_rating} to {self.highest_rating}, median {self.median_rating}"
        lines = {
            "Dates": self.first_date and f"{self.first_date} to {self.last_date}",
            "Ratings": self.median_rating and ratings,
            "Results": self._shares(self.results),
            "Speeds": self._shares(self.speeds),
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


def describe_games(games: PathName) -> GamesInfo:
    """Count the games, players, ratings, results and speeds of a library or a PGN file."""
    with open_games(Path(games)) as library, library.connect() as connection:
        mention_omissions(library)
        totals = connection.sql(_TOTALS)
        return GamesInfo(
            **dict(zip(totals.columns, totals.fetchall()[0], strict=True)),
            results=dict(connection.execute(_TALLY.format("result")).fetchall()),
            speeds=dict(connection.execute(_TALLY.format("speed")).fetchall()),
            library_bytes=sum(
                path.stat().st_size for name in VIEWS for path in library.files(name)
            ),
        )
