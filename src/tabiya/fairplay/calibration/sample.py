"""The games on which a screen is calibrated and tested."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args

import pandas as pd
import pyarrow as pa

from tabiya.decisions.roster import Roster
from tabiya.decisions.sides import (
    MOVELENS,
    SamplingProtocol,
    list_sides,
    one_game_each,
    regulars,
    shuffled,
    with_moves,
)
from tabiya.fairplay.scoring.predicted_decisions import (
    MIN_GAME_DECISIONS,
    PredictedDecisions,
)
from tabiya.games.library.reader import HAS_BOT, ORDINARY, Library
from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import check_choice
from tabiya.runtime.progress import note

GAMES_OF_A_REGULAR = 12


@dataclass(frozen=True)
class PlayerSample:
    """The sides of games drawn at random, `singles`, and the latest games of some `regulars`."""

    library: Library
    singles: pd.DataFrame
    regulars: pd.DataFrame

    @staticmethod
    def draw(
        library: Library,
        protocol: SamplingProtocol,
        roster: Roster,
        games: int,
        players: int,
        seed: int,
    ) -> "PlayerSample":
        """Draw `games`, and in each part up to `players` regulars with their latest games."""
        check_choice("protocol", protocol, get_args(SamplingProtocol))
        where = MOVELENS if protocol == "movelens" else f"{ORDINARY} AND NOT {HAS_BOT}"
        pool = roster.applied(list_sides(library, where, seed)).dropna(subset=["player", "rating"])
        singles = (one_game_each if protocol == "movelens" else shuffled)(pool)[: 2 * games]
        latest = (
            regulars(pool, GAMES_OF_A_REGULAR, seed)
            .groupby("part")
            .head(players * GAMES_OF_A_REGULAR)
        )
        return PlayerSample(library, singles, latest)

    @staticmethod
    def sides(part: str, *samples: pd.DataFrame) -> pd.DataFrame:
        """Join samples, and keep the sides whose players are in that part."""
        sides: pd.DataFrame = pd.concat(samples).drop_duplicates(["game", "is_white"])
        return sides[(sides["part"] == part) | (part == "all")]

    def predicted(
        self,
        sides: pd.DataFrame,
        group: str,
        min_sides: int,
        predict: Callable[[pa.RecordBatch], PredictedDecisions],
    ) -> PredictedDecisions:
        """Analyse and predict a group's sides, and refuse if too few have enough decisions."""
        note(f"The {group}:")
        predicted = predict(with_moves(self.library, sides)).at_least(MIN_GAME_DECISIONS)
        if len(predicted.sides) < min_sides:
            raise InputError(
                f"The {group} have {len(predicted.sides)} games with enough decisions, and "
                f"{min_sides} are the least to work with. Give more rated games of standard chess, "
                "by more players."
            )
        return predicted
