"""Who played: join the spellings of one name, and give each side a rating."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import pandas as pd

from tabiya.games.ratings import MAX_RATING
from tabiya.runtime.errors import InputError
from tabiya.runtime.files import PathName
from tabiya.runtime.sheets import Row, Sheet, read_sheet
from tabiya.runtime.words import listed
from tabiya.training.splits import part_of

RATINGS = range(100, MAX_RATING + 1)
_NOBODY = {"nn", "n.n.", "n.n", "n. n.", "anonymous", "unknown", "-"}
_HEADERS = (
    dict.fromkeys(("player", "name"), "player")
    | dict.fromkeys(("rating", "elo", "rtg"), "rating")
    | dict.fromkeys(("spellings", "spelling", "aliases", "alias", "also"), "spellings")
)


@dataclass
class Roster:
    """What a ratings file says. It may be empty."""

    players: dict[str, str] = field(default_factory=dict)  # By each spelling's `plain` form.
    ratings: dict[str, int] = field(default_factory=dict)

    @classmethod
    def read(cls, path: PathName | None) -> Self:
        if not path:
            return cls()
        sheet, roster = read_sheet(Path(path), _HEADERS, ["player"]), cls()
        if not {"rating", "spellings"} & set(sheet.columns):
            raise InputError(
                f"{path}: beside player, a column named rating or spellings is needed."
            )
        for row in sheet.rows:
            roster._add(sheet, row)
        return roster

    def _add(self, sheet: Sheet, row: Row) -> None:
        name = sheet.name(row, "player")
        player = self.players.get(plain(name), name)
        for spelling in filter(
            None, map(plain, [name, *re.split("[;|]", row.values.get("spellings", ""))])
        ):
            if (other := self.players.setdefault(spelling, player)) != player:
                raise sheet.error(row, f'"{spelling}" is a spelling of {other} already. Keep one.')
        if rating := sheet.count(row, "rating"):  # Pairing programs write 0 for unrated.
            if rating not in RATINGS:
                raise sheet.error(row, f"the rating is {rating}. It must be from 100 to 4000.")
            if self.ratings.setdefault(player, rating) != rating:
                raise sheet.error(row, f"{player} has the rating {self.ratings[player]} already.")

    def identify(self, names: Iterable[str]) -> dict[str, str]:
        """Give each name its player. Against the file, accents and word order may differ."""
        loosely: dict[tuple[str, ...], set[str]] = {}
        for spelling, player in self.players.items():
            loosely.setdefault(words_of(spelling), set()).add(player)
        known, players = dict(self.players), {}
        for name in names:
            near = loosely.get(words_of(name), set())
            players[name] = known.setdefault(
                plain(name), next(iter(near)) if len(near) == 1 else name
            )
        return players

    def applied(self, sides: pd.DataFrame) -> pd.DataFrame:
        """A file's rating replaces the games'. A missing one is the player's usual, if any.

        A game that a player has twice, move for move, is kept once: it is no further evidence.
        """
        players = self.identify(_real(sides["player"].dropna()))
        sides = sides.assign(
            **{role: sides[role].map(players).astype("str") for role in ("player", "opponent")}
        )
        given = sides["player"].map(self.ratings).astype(float)
        sides["site"] = sides["site"].mask(given.notna() & given.ne(sides["rating"]), "unknown")
        rating = given.fillna(sides["rating"])
        sides["part"] = sides["player"].fillna("").map(part_of)
        rating = rating.where(rating.between(RATINGS[0], RATINGS[-1]))
        sides["rating"] = rating.fillna(rating.groupby(sides["player"]).transform("median"))
        others = sides.assign(is_white=~sides["is_white"]).set_index(["game", "is_white"])["rating"]
        opposed = others.reindex(pd.MultiIndex.from_frame(sides[["game", "is_white"]])).to_numpy()
        sides["opponent_rating"] = pd.Series(opposed, sides.index).fillna(sides["rating"])
        return sides[~sides.duplicated(["player", "is_white", "line"]) | sides["player"].isna()]

    def doubts(self, names: Iterable[str], with_names: bool) -> list[str]:
        """Give cautions on names that may be one player's or two, and on the file's unused ones."""
        identified = self.identify(_real(names))
        players, spellings = set(identified.values()), {plain(n): n for n in identified}.values()
        joined = _groups(spellings, identified.__getitem__)
        doubts = {
            "Names that may be one player's, which --ratings can join": [
                " / ".join(group) for group in _groups(filter(words_of, players), words_of)
            ],
            "Names that were joined although the ratings file does not list each": [
                " / ".join(group) for group in joined if set(map(plain, group)) - set(self.players)
            ],
            "Names in the ratings file that match no game": sorted(
                set(self.players.values()) - players
            ),
        }
        return [
            f"{doubt}: {listed(names) if with_names else len(names)}."
            for doubt, names in doubts.items()
            if names
        ]


def _real(names: Iterable[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if plain(name) not in _NOBODY]


def _groups(names: Iterable[str], key: Callable[[str], Hashable]) -> list[list[str]]:
    """Give the names that share their `key` with another."""
    groups: dict[Hashable, list[str]] = {}
    for name in sorted(names):
        groups.setdefault(key(name), []).append(name)
    return [group for group in groups.values() if len(group) > 1]


def plain(name: str) -> str:
    """
    >>> plain(" Tal,  Mikhail") == plain("TAL,Mikhail")
    True
    """
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace(",", ", ").split())


def words_of(name: str) -> tuple[str, ...]:
    """
    >>> words_of("Réti, Richard") == words_of("Richard Reti")
    True
    """
    letters = (
        c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c)
    )
    return tuple(sorted(re.findall(r"[^\s,.]+", "".join(letters))))
