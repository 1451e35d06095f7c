"""The sides that a screen takes from the games, and what it must leave out."""

from dataclasses import dataclass
from typing import Self

import pandas as pd
import pyarrow as pa

from tabiya.decisions.roster import Roster
from tabiya.decisions.sides import MAX_CANDIDATES, list_sides, with_moves
from tabiya.games.library.reader import ORDINARY, ROUND, Library
from tabiya.runtime.errors import InputError
from tabiya.runtime.words import counted

MAX_GAMES = 20_000


@dataclass(frozen=True)
class Field:
    """The players who are screened together. With one `player`, the others are their opponents."""

    sides: pd.DataFrame  # With each game's `event` and `round`.
    rated: pa.RecordBatch  # Those that have a rating, with their moves.
    skipped: pd.DataFrame
    player: str | None
    players_in_all: int  # In all the games, whether they met the `player` or not.
    cautions: list[str]

    @classmethod
    def of(cls, library: Library, roster: Roster, player: str | None, anonymise: bool) -> Self:
        if len(library) > (most := MAX_CANDIDATES if player else MAX_GAMES):
            raise InputError(
                f"it has {len(library):,} games, and this screen takes up to {most:,}. "
                "Choose some with `tabiya games export`."
            )
        listed, skipped = list_sides(library, ORDINARY), _skipped(library, anonymise)
        distinct = roster.applied(listed)
        sides = named = distinct.dropna(subset="player")
        if player is not None:
            player = roster.find(player, named["player"].unique(), suggest=not anonymise)
            sides = named[(named["player"] == player) | (named["opponent"] == player)]
        if sides.empty:
            reason = f" The first was skipped: {skipped['reason'].iloc[0]}." if len(skipped) else ""
            raise InputError(f"there is no game of standard chess by a named player.{reason}")
        left_out = " ".join(library.omissions() + _left_out(listed, distinct, skipped))
        cautions = library.control_cautions()
        cautions += roster.cautions(listed["player"].dropna(), not anonymise)
        return cls(
            sides.join(_rounds(library), on="game"),
            with_moves(library, sides.dropna(subset="rating")),
            skipped,
            player,
            named["player"].nunique(),
            cautions + [left_out] * bool(left_out),
        )


def _left_out(listed: pd.DataFrame, distinct: pd.DataFrame, skipped: pd.DataFrame) -> list[str]:
    notes = []
    if copies := listed["game"].drop(distinct.index).nunique():
        notes.append(f"{counted(copies, 'game')} came twice, move for move, and counted once.")
    if unnamed := distinct["player"].isna().sum():
        notes.append(f"{counted(unnamed, 'side')} without a real name had to be left out.")
    if unread := skipped["game"].count():
        notes.append(f"{counted(unread, 'game')} skipped: Chess960, odds or a set-up position.")
    return notes


def _rounds(library: Library) -> pd.DataFrame:
    rounds = library.query(f"SELECT game, event, {ROUND} AS round FROM games")
    return rounds.set_index("game").astype({"round": "Int64"})


def _skipped(library: Library, anonymise: bool) -> pd.DataFrame:
    """List the games that cannot be read or screened, each with the reason."""
    # The reader's own reason quotes the file, where any word may be a name.
    reason = "'it cannot be read'" if anonymise else "reason"
    file = "''" if anonymise else "parse_filename(source)"
    frame: pd.DataFrame = library.read(
        f"""SELECT NULL::BIGINT AS game, line, {reason} AS reason, {file} AS file FROM set_aside
        UNION ALL SELECT {library.numbering}, line, CASE
            WHEN chess960 THEN 'it is Chess960'
            ELSE 'it is an odds game, or starts from a set-up position' END, {file}
        FROM games WHERE NOT ({ORDINARY}) ORDER BY file, line"""
    ).to_pandas()
    return frame.astype({"game": "Int64"})
