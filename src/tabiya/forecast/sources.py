"""The games that a model learns from or is scored on: split by date, and checked for bias."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tabiya.forecast.biases import Biases
from tabiya.games.library import RATED, SITE, UNLESS_RATED, Library, open_games
from tabiya.runtime.errors import InputError
from tabiya.runtime.files import PathName, as_paths
from tabiya.training.stream import Pile

DatePart = Literal["training", "validation", "test", "all"]
Protocol = Literal["all", "paper"]

TRAINING_UNTIL, VALIDATION_UNTIL = 0.7, 0.8  # As shares of a library's games.
MOST_DIGESTS = 1_000_000
# Undated games come first. Within a day, the library's own order stands.
_WHEN = (
    "(coalesce(coalesce(date, make_date(year, 1, 1)) - DATE '0001-01-01', 0)::BIGINT << 40) + game"
)

DIGEST = "(md5_number_lower(concat(white_elo, black_elo, moves::VARCHAR)) % 4294967296)::UINTEGER"
_SCORABLE = f"{RATED} AND result != '*'"
_WITH_EVALS = "list_count(evals_cp) > 0 AND coalesce(termination, 'normal') = 'normal'"
# The report's filters, for its final model and for its first.
PAPER_SETTING, PAPER_LENGTH = f"{_WITH_EVALS} AND increment_s = 0", "plies BETWEEN 10 AND 60"
PAPER_FILTER = f"{PAPER_SETTING} AND {PAPER_LENGTH} AND result != '1/2-1/2'"
FIRST_PAPER_FILTER = f"{_WITH_EVALS} AND clocks_s IS NOT NULL AND plies >= 10"


@dataclass(frozen=True)
class Source:
    name: str
    library: Library
    fingerprint: str  # Of its games, to tell whether a model has met them.
    cuts: tuple[int, int]
    biases: Biases
    omissions: list[str]

    @classmethod
    def of(cls, name: str, library: Library) -> "Source":
        cut = f"quantile_disc({_WHEN}, [{TRAINING_UNTIL}, {VALIDATION_UNTIL}])"
        [cuts] = library.read(f"SELECT {cut} FROM games WHERE {_SCORABLE}")[0].to_pylist()
        if not cuts:
            raise InputError(
                f"{name} has no finished game of standard chess with both ratings, "
                "so there is nothing to learn from or to score."
            )
        biases = Biases.of(library, f"{_SCORABLE} AND {_WHEN} <= {cuts[0]}")
        omissions = library.omissions() + library.left_out(UNLESS_RATED | {_SCORABLE: "no result"})
        return cls(name, library, library.fingerprint(_SCORABLE), tuple(cuts), biases, omissions)

    def cautions(self, as_is: bool = False) -> list[str]:
        named = (f"{self.name}: {each}" for each in self.omissions)
        return [*named, *self.biases.cautions(not as_is)]

    def met(self) -> NDArray[np.uint32]:
        """Give a digest of each game that training learns from or is stopped by."""
        query = f"SELECT {DIGEST} FROM games WHERE {_SCORABLE} AND {_WHEN} <= {self.cuts[1]}"
        return np.asarray(self.library.read(f"{query} LIMIT {MOST_DIGESTS}")[0])

    def pile(self, part: DatePart, where: str = "true", as_is: bool = False) -> Pile:
        """The games gain the column `fair_from`, which is 0 if they are taken `as_is`."""
        spans = {
            "training": f"{_WHEN} <= {self.cuts[0]}",
            "validation": f"{_WHEN} > {self.cuts[0]} AND {_WHEN} <= {self.cuts[1]}",
            "test": f"{_WHEN} > {self.cuts[1]}",
            "all": "true",
        }
        columns = f"*, {SITE} AS site, {0 if as_is else self.biases.fair_from} AS fair_from"
        return Pile(self.library, f"{_SCORABLE} AND {spans[part]} AND {where}", columns)


@contextmanager
def open_sources(games: PathName | Iterable[PathName]) -> Iterator[list[Source]]:
    paths = as_paths(games)
    with ExitStack() as stack:
        sources = [Source.of(path.name, stack.enter_context(open_games(path))) for path in paths]
        if len({source.fingerprint for source in sources}) != len(sources) or not sources:
            raise InputError("Give one or more files or libraries of games, each only once.")
        yield sources
