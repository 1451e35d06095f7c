"""Who played: join the spellings of one name, and give each side a rating."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Self

import pandas as pd

from tabiya.decisions.rating_lists import ListedPlayer, read_rating_list
from tabiya.games.splits import part_of
from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import parameter
from tabiya.runtime.storage.files import PathName
from tabiya.runtime.words import listed

_PLACEHOLDER_NAMES = {"nn", "n.n.", "n.n", "n. n.", "anonymous", "unknown", "-"}


@dataclass
class Roster:
    """The players, spellings and ratings in a user's ratings file. It may be empty."""

    players: dict[str, str] = field(default_factory=dict)  # By each `normalised` spelling.
    ratings: dict[str, int] = field(default_factory=dict)

    @classmethod
    def read(cls, path: PathName | None, encoding: str | None = None) -> Self:
        roster = cls()
        for entry in read_rating_list(Path(path), encoding) if path else []:
            roster._add(entry)
        return roster

    def _add(self, entry: ListedPlayer) -> None:
        player = self.players.get(normalised(entry.name), entry.name)
        for spelling in filter(None, map(normalised, [entry.name, *entry.spellings])):
            if (other := self.players.setdefault(spelling, player)) != player:
                raise InputError(
                    f'{entry.place}: "{spelling}" is a spelling of {other} already. Keep one.'
                )
        if entry.rating and self.ratings.setdefault(player, entry.rating) != entry.rating:
            raise InputError(
                f"{entry.place}: {player} has the rating {self.ratings[player]} already. Keep one."
            )

    def identify(self, names: Iterable[str]) -> dict[str, str]:
        """Map each name to its player. Its accents and word order may differ from the file's."""
        loosely: dict[tuple[str, ...], set[str]] = {}
        for spelling, player in self.players.items():
            loosely.setdefault(words_of(spelling), set()).add(player)
        known, players = dict(self.players), {}
        for name in names:
            near = loosely.get(words_of(name), set())
            players[name] = known.setdefault(
                normalised(name), next(iter(near)) if len(near) == 1 else name
            )
        return players

    def find(self, player: str, names: Iterable[str], suggest: bool = True) -> str:
        """Give the one of these players whom the user means."""
        names = list(names)
        if (name := self.identify([*names, player])[player]) in names:
            return name
        near = [each for each in names if {*words_of(player)} <= {*words_of(each)}]
        near = (near if words_of(player) else []) or get_close_matches(player, names, 3)
        offer = listed([f'"{each}"' for each in near], "or")
        hint = f" Did you mean {offer}?" if near and suggest else ""
        raise InputError(f'no game here is by "{player}".{hint}')

    def applied(self, sides: pd.DataFrame) -> pd.DataFrame:
        """Give each side its player and rating, and drop a player's repeated games.

        The file's rating replaces the game's, and a missing one becomes the player's median.
        A game that a player has twice, move for move, is kept once: it is no further evidence.
        """
        players = self.identify(real_names(sides["player"].dropna()))
        sides = sides.assign(
            **{role: sides[role].map(players).astype("str") for role in ("player", "opponent")}
        )
        given = sides["player"].map(self.ratings).astype(float)
        # A list may be of any federation or site, unless the user has said which.
        is_replaced = given.notna() & given.ne(sides["rating"]) & ~sides["is_pool_given"]
        sides["site"] = sides["site"].mask(is_replaced, "unknown")
        sides["names_no_place"] = sides["names_no_place"] & ~is_replaced
        rating = given.fillna(sides["rating"])
        sides["part"] = sides["player"].fillna("").map(part_of)
        sides["rating"] = rating.fillna(rating.groupby(sides["player"]).transform("median"))
        others = sides.assign(is_white=~sides["is_white"]).set_index(["game", "is_white"])["rating"]
        opposed = others.reindex(pd.MultiIndex.from_frame(sides[["game", "is_white"]])).to_numpy()
        sides["opponent_rating"] = pd.Series(opposed, sides.index).fillna(sides["rating"])
        return sides[
            ~sides.duplicated(["player", "is_white", "moves_hash"]) | sides["player"].isna()
        ]

    def cautions(self, names: Iterable[str], with_names: bool) -> list[str]:
        """Give cautions on names that may be one player's or two, and on the file's unused ones."""
        identified = self.identify(real_names(names))
        players, spellings = (
            set(identified.values()),
            {normalised(n): n for n in identified}.values(),
        )
        joined = _groups(spellings, identified.__getitem__)
        doubts = {
            f"Names that may be one player's, which {parameter('ratings')} can join": [
                " / ".join(group) for group in _groups(filter(words_of, players), words_of)
            ],
            "Names that were joined although the ratings file does not list each": [
                " / ".join(group)
                for group in joined
                if set(map(normalised, group)) - set(self.players)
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


def real_names(names: Iterable[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if normalised(name) not in _PLACEHOLDER_NAMES]


def _groups(names: Iterable[str], key: Callable[[str], Hashable]) -> list[list[str]]:
    """Give the names that share their `key` with another."""
    groups: dict[Hashable, list[str]] = {}
    for name in sorted(names):
        groups.setdefault(key(name), []).append(name)
    return [group for group in groups.values() if len(group) > 1]


def normalised(name: str) -> str:
    """Ignore case and spacing in a name.

    >>> normalised(" Tal,  Mikhail") == normalised("TAL,Mikhail")
    True
    """
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace(",", ", ").split())


def words_of(name: str) -> tuple[str, ...]:
    """Ignore accents, punctuation and word order too.

    >>> words_of("Réti, Richard") == words_of("Richard Reti")
    True
    """
    letters = (
        c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c)
    )
    return tuple(sorted(re.findall(r"[^\s,.]+", "".join(letters))))
