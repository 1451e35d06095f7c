"""The games on which a screen is built and tried: one of many players, and many of a few."""

from dataclasses import dataclass
from typing import get_args

import pandas as pd

from tabiya.engines.analysis import Analyst
from tabiya.fairplay.evidence import LEAST_DECISIONS, Evidence, People
from tabiya.fairplay.roster import Roster
from tabiya.games.library import HAS_BOT, ORDINARY, Library
from tabiya.human.decisions import examine
from tabiya.human.sides import (
    MOVELENS,
    Protocol,
    list_sides,
    one_game_each,
    regulars,
    shuffled,
    with_moves,
)
from tabiya.runtime.errors import InputError, check_choice
from tabiya.runtime.progress import note

GAMES_OF_A_REGULAR = 12


@dataclass(frozen=True)
class Sample:
    library: Library
    singles: pd.DataFrame
    regulars: pd.DataFrame

    @staticmethod
    def draw(
        library: Library, protocol: Protocol, roster: Roster, games: int, players: int, seed: int
    ) -> "Sample":
        """Draw `games`, and in each part up to `players` regulars with their latest games."""
        check_choice("protocol", protocol, get_args(Protocol))
        where = MOVELENS if protocol == "movelens" else f"{ORDINARY} AND NOT {HAS_BOT}"
        pool = roster.applied(list_sides(library, where, seed)).dropna(subset=["player", "rating"])
        singles = (one_game_each if protocol == "movelens" else shuffled)(pool)[: 2 * games]
        latest = (
            regulars(pool, GAMES_OF_A_REGULAR, seed)
            .groupby("part")
            .head(players * GAMES_OF_A_REGULAR)
        )
        return Sample(library, singles, latest)

    def sides(self, part: str, *kinds: str) -> pd.DataFrame:
        """`kinds` are "singles", "regulars" or both."""
        sides: pd.DataFrame = pd.concat(getattr(self, kind) for kind in kinds).drop_duplicates(
            ["game", "is_white"]
        )
        return sides[(sides["part"] == part) | (part == "all")]

    def evidence(
        self, sides: pd.DataFrame, what: str, least: int, analyst: Analyst, people: People
    ) -> Evidence:
        note(f"The {what}:")
        evidence = Evidence.of(examine(with_moves(self.library, sides), analyst), people)
        evidence = evidence.at_least(LEAST_DECISIONS)
        if len(evidence.sides) < least:
            raise InputError(
                f"The {what} have {len(evidence.sides)} games with enough decisions, and {least} "
                "are the least to work with. Give more rated games of standard chess, by more "
                "players."
            )
        return evidence
