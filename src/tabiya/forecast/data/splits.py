"""Split each library by date into training, validation and test games."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tabiya.forecast.data.selection_bias import DECISIVE, SelectionBias
from tabiya.games.library.reader import RATED, SITE, UNLESS_RATED, Library, open_games
from tabiya.rules.results import GameResult
from tabiya.runtime.errors import InputError
from tabiya.runtime.storage.files import PathName, as_paths
from tabiya.training.stream import GameSet

DatePart = Literal["training", "validation", "test", "all"]
ProtocolName = Literal["all", "paper"]

TRAINING_UNTIL, VALIDATION_UNTIL = 0.7, 0.8  # As shares of a library's games.
MOST_DIGESTS = 1_000_000
# A sort key in SQL: the date, and then the game's place in the library. Undated games come first.
_WHEN = (
    "(coalesce(coalesce(date, make_date(year, 1, 1)) - DATE '0001-01-01', 0)::BIGINT << 40) + game"
)

# A 32-bit hash of a game, by which a model's training games are recognised in other files.
DIGEST = "(md5_number_lower(concat(white_elo, black_elo, moves::VARCHAR)) % 4294967296)::UINTEGER"
_SCORABLE = f"{RATED} AND result != '{GameResult.UNFINISHED}'"
_WITH_EVALS = "list_count(evals_cp) > 0 AND coalesce(termination, 'normal') = 'normal'"
# The filters of the outcome-prediction paper: for its final model, the RNN, and then for its first.
PAPER_SETTING, PAPER_LENGTH = f"{_WITH_EVALS} AND increment_s = 0", "plies BETWEEN 10 AND 60"
PAPER_FILTER = f"{PAPER_SETTING} AND {PAPER_LENGTH} AND {DECISIVE}"
FIRST_PAPER_FILTER = f"{_WITH_EVALS} AND clocks_s IS NOT NULL AND plies >= 10"


@dataclass(frozen=True)
class DateSplit:
    """A library, with the two dates that split it and the selection biases found in it."""

    name: str
    library: Library
    fingerprint: str  # Of its games, to tell whether a model was trained on them.
    cuts: tuple[int, int]  # The `_WHEN` of the last training game, and of the last validation game.
    bias: SelectionBias
    omissions: list[str]

    @classmethod
    def of(cls, name: str, library: Library) -> "DateSplit":
        cut = f"quantile_disc({_WHEN}, [{TRAINING_UNTIL}, {VALIDATION_UNTIL}])"
        [cuts] = library.read(f"SELECT {cut} FROM games WHERE {_SCORABLE}")[0].to_pylist()
        if not cuts:
            raise InputError(
                f"{name} has no finished game of standard chess with both ratings, "
                "so there is nothing to learn from or to score."
            )
        bias = SelectionBias.of(library, f"{_SCORABLE} AND {_WHEN} <= {cuts[0]}")
        omissions = library.omissions() + library.left_out(UNLESS_RATED | {_SCORABLE: "no result"})
        omissions += library.control_cautions()
        return cls(name, library, library.fingerprint(_SCORABLE), tuple(cuts), bias, omissions)

    def cautions(self, as_is: bool = False) -> list[str]:
        """Say which games were left out, and which files look biased."""
        named = (f"{self.name}: {each}" for each in self.omissions)
        return [*named, *self.bias.cautions(not as_is)]

    def seen_games(self) -> NDArray[np.uint32]:
        """Return the `DIGEST` of each training and validation game."""
        query = f"SELECT {DIGEST} FROM games WHERE {_SCORABLE} AND {_WHEN} <= {self.cuts[1]}"
        return np.asarray(self.library.read(f"{query} LIMIT {MOST_DIGESTS}")[0])

    def game_set(self, part: DatePart, where: str = "true", as_is: bool = False) -> GameSet:
        """Select the games of a part that meet an SQL condition.

        They gain the columns `site` and `unbiased_from`. With `as_is` the latter is always 0.
        """
        spans = {
            "training": f"{_WHEN} <= {self.cuts[0]}",
            "validation": f"{_WHEN} > {self.cuts[0]} AND {_WHEN} <= {self.cuts[1]}",
            "test": f"{_WHEN} > {self.cuts[1]}",
            "all": "true",
        }
        columns = f"*, {SITE} AS site, {0 if as_is else self.bias.unbiased_from} AS unbiased_from"
        return GameSet(self.library, f"{_SCORABLE} AND {spans[part]} AND {where}", columns)


@contextmanager
def open_splits(
    games: PathName | Iterable[PathName],
    encoding: str | None = None,
    time_control: str | None = None,
) -> Iterator[list[DateSplit]]:
    """Open and split each file or library, for as long as the `with` block lasts."""
    paths = as_paths(games)
    with ExitStack() as stack:
        opened = (open_games(path, None, encoding, time_control) for path in paths)
        splits = [
            DateSplit.of(path.name, stack.enter_context(each))
            for path, each in zip(paths, opened, strict=True)
        ]
        if len({split.fingerprint for split in splits}) != len(splits) or not splits:
            raise InputError("Give one or more files or libraries of games, each only once.")
        yield splits
