"""Split each library by date and event into training, validation and test games."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tabiya.forecast.data.events import WHEN, when_by_event
from tabiya.forecast.data.selection_bias import DECISIVE, SelectionBias
from tabiya.forecast.inputs.history import KEY_COLUMN, Histories
from tabiya.games.library.pool_notes import pool_assumptions
from tabiya.games.library.reader import RATED, UNLESS_RATED, Library, open_games
from tabiya.rules.results import GameResult
from tabiya.runtime.errors import InputError
from tabiya.runtime.storage.files import PathName, as_paths
from tabiya.training.stream import GameSet

DatePart = Literal["training", "validation", "test", "all"]
ProtocolName = Literal["all", "paper"]

TRAINING_UNTIL, VALIDATION_UNTIL = 0.7, 0.8  # As shares of a library's games.
MOST_DIGESTS = 1_000_000

# A 32-bit hash of a game, by which a model's training games are recognised in other files.
DIGEST = "(md5_number_lower(concat(white_elo, black_elo, moves::VARCHAR)) % 4294967296)::UINTEGER"
SCORABLE = f"{RATED} AND result != '{GameResult.UNFINISHED}'"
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
    key: str  # In SQL: a number for each game, which no game of another library has.
    when: str  # In SQL: the sort key by which the games are split.
    cuts: tuple[int, int]  # Its value for the last training game, and the last validation game.
    bias: SelectionBias
    omissions: list[str]
    cuts_events: bool  # Whether its events were too few to be kept whole.

    @classmethod
    def of(cls, name: str, library: Library, number: int, by_event: bool) -> "DateSplit":
        cut = f"quantile_disc({WHEN}, [{TRAINING_UNTIL}, {VALIDATION_UNTIL}])"
        [cuts] = library.read(f"SELECT {cut} FROM games WHERE {SCORABLE}")[0].to_pylist()
        if not cuts:
            raise InputError(
                f"{name} has no finished game of standard chess with both ratings, "
                "so there is nothing to learn from or to score."
            )
        omissions = library.omissions() + library.left_out(UNLESS_RATED | {SCORABLE: "no result"})
        when, cuts_events = when_by_event(library, cuts) if by_event else WHEN, False
        parts = (f"{when} > {cuts[0]} AND {when} <= {cuts[1]}", f"{when} > {cuts[1]}")
        if when != WHEN and not all(library.count(f"{SCORABLE} AND {each}") for each in parts):
            when, cuts_events = WHEN, True
        bias = SelectionBias.of(library, f"{SCORABLE} AND {when} <= {cuts[0]}")
        fingerprint, key = library.fingerprint(SCORABLE), f"({number}::BIGINT << 40) + game"
        return cls(name, library, fingerprint, key, when, tuple(cuts), bias, omissions, cuts_events)

    def cautions(self, reads_pools: bool, part: DatePart, as_is: bool = False) -> list[str]:
        """Say which games were left out, what was assumed, and which files look biased."""
        library = self.library
        assumed = pool_assumptions(library, SCORABLE) if reads_pools else library.control_cautions()
        if self.cuts_events and part != "all":
            assumed.append("it has too few events to keep each whole, and is split by date.")
        named = (f"{self.name}: {each}" for each in self.omissions + assumed)
        return [*named, *self.bias.cautions(not as_is)]

    def seen_games(self) -> NDArray[np.uint32]:
        """Return the `DIGEST` of each training and validation game."""
        query = f"SELECT {DIGEST} FROM games WHERE {SCORABLE} AND NOT ({self._span('test')})"
        return np.asarray(self.library.read(f"{query} LIMIT {MOST_DIGESTS}")[0])

    def game_set(self, part: DatePart, where: str = "true", as_is: bool = False) -> GameSet:
        """Select the games of a part that meet an SQL condition.

        They gain the `KEY_COLUMN`, and `unbiased_from`, which with `as_is` is always 0.
        """
        unbiased_from = 0 if as_is else self.bias.unbiased_from
        columns = f"*, {self.key} AS {KEY_COLUMN}, {unbiased_from} AS unbiased_from"
        return GameSet(self.library, f"{SCORABLE} AND {self._span(part)} AND {where}", columns)

    def histories(self, part: DatePart, history: Library) -> Histories:
        """Look up the players of a part's games in another library, or in this one."""
        return Histories.of(self.library, self.key, self._span(part), history)

    def training_histories(self) -> Histories:
        """Give each game its players' earlier games in this library, but none of the test games."""
        seen = f"NOT ({self._span('test')})"
        return Histories.of(self.library, self.key, seen, self.library, seen)

    def _span(self, part: DatePart) -> str:
        return {
            "training": f"{self.when} <= {self.cuts[0]}",
            "validation": f"{self.when} > {self.cuts[0]} AND {self.when} <= {self.cuts[1]}",
            "test": f"{self.when} > {self.cuts[1]}",
            "all": "true",
        }[part]


@contextmanager
def open_splits(
    games: PathName | Iterable[PathName],
    encoding: str | None = None,
    time_control: str | None = None,
    pool: str | None = None,
    by_event: bool = True,
) -> Iterator[list[DateSplit]]:
    """Open and split each file or library, for as long as the `with` block lasts."""
    with ExitStack() as stack:
        splits = []
        for number, path in enumerate(as_paths(games)):
            library = stack.enter_context(open_games(path, None, encoding, time_control, pool))
            splits.append(DateSplit.of(path.name, library, number, by_event))
        if len({split.fingerprint for split in splits}) != len(splits) or not splits:
            raise InputError("Give one or more files or libraries of games, each only once.")
        yield splits
