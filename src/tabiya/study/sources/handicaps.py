"""Find the handicaps in imported games, where a FEN and its mirror are one start."""

from collections import Counter
from typing import NamedTuple

import chess
import pandas as pd

from tabiya.play.handicaps import Handicap
from tabiya.runtime.errors import InputError, suggestion
from tabiya.study.design.limits import MAX_STARTS_PER_FAMILY

FAMILY = "handicaps"
MAX_POSITIONS = 20_000
MAX_PLACED_BUNDLES = 20  # With more, the placements of each are one start.


class Found(NamedTuple):
    """Each game's start and the colour that it counts for, and who that is in words."""

    starts: list[str]
    sides: list[str]
    whose: str


def find_handicaps(games: pd.DataFrame, side: str | None) -> Found | None:
    """Give None unless every game starts from the initial array, and some from part of it."""
    fens = games["fen"].unique()
    if len(fens) > MAX_POSITIONS or games["chess960"].any():
        return None
    seen: dict[tuple[str, bool], Handicap] = {}
    for fen in fens:
        if (handicap := Handicap.of(fen, chess.WHITE)) is None:
            return None
        seen[fen, chess.WHITE], seen[fen, chess.BLACK] = (
            handicap,
            Handicap(handicap.other, handicap.own),
        )
    if all(handicap.is_empty for handicap in seen.values()):
        return None
    colours, whose = _counted_colours(games, [seen[fen, chess.WHITE] for fen in games["fen"]], side)
    handicaps = [seen[place] for place in zip(games["fen"], colours, strict=True)]
    names = _names(set(handicaps))
    return Found([names[h] for h in handicaps], ["white" if c else "black" for c in colours], whose)


def _counted_colours(
    games: pd.DataFrame, for_white: list[Handicap], side: str | None
) -> tuple[list[bool], str]:
    if side in ("white", "black"):
        return [side == "white"] * len(games), side.title()
    if side is not None:
        return _named_colours(games, for_white, side)
    if all(each.own.pieces["Q"] != each.other.pieces["Q"] for each in set(for_white)):
        return [not each.own.pieces["Q"] for each in for_white], "the side with the queen"

    def gives_more(handicap: Handicap) -> bool:
        # Between equal totals any fixed order will do, so that a mirror counts for the same army.
        own, other = (
            (b.points, -b.pieces["Q"], sorted(b.squares)) for b in (handicap.own, handicap.other)
        )
        return own >= other

    return list(map(gives_more, for_white)), "the side that lacks more"


def _named_colours(
    games: pd.DataFrame, for_white: list[Handicap], side: str
) -> tuple[list[bool], str]:
    """`side` is a player in every game, or else what one side lacks in every game."""
    players = list(zip(games["white"], games["black"], strict=True))
    bundles = [(each.own.name, each.other.name) for each in for_white]
    choices = ["white", "black"]
    for pairs, whose in ((players, side), (bundles, f"the side that lacks {side}")):
        fitting = set.intersection(*({one} ^ {other} for one, other in set(pairs)))
        if side in fitting:
            return [white == side for white, _ in pairs], whose
        choices += sorted(fitting)
    raise InputError(f'"{side}" is not one side of every game. {suggestion(side, choices)}')


def _names(handicaps: set[Handicap]) -> dict[Handicap, str]:
    """Leave out what the other side always lacks, and tell placements apart by their squares."""
    is_plain = len({each.other.name for each in handicaps}) == 1 and all(
        e.own.squares for e in handicaps
    )
    names = {each: each.own.name if is_plain else each.name for each in handicaps}
    uses = Counter(names.values())
    if len(names) > MAX_STARTS_PER_FAMILY or len(uses) > MAX_PLACED_BUNDLES:
        return names
    return {
        h: f"{name} ({h.square_names()})" if uses[name] > 1 else name for h, name in names.items()
    }
