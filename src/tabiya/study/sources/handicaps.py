"""Find the handicaps in imported games, where a FEN and its mirror are one start."""

import re
from collections import Counter

import chess
import pandas as pd

from tabiya.play.handicaps import Handicap
from tabiya.runtime.errors import InputError, suggestion
from tabiya.study.design.limits import MAX_STARTS_PER_FAMILY

FAMILY = "handicaps"
MAX_POSITIONS = 20_000
MAX_PLACED_BUNDLES = 20  # With more, the placements of each are one start.

_ARMY_NOTE = re.compile(r" \(No[QRBNP]\)$")  # As in "Lc0 (NoQ)", which is no other player.
_EMPTY_MIDDLE = "/8/8/8/8/"
_OTHER_RESULT = {"1-0": "0-1", "0-1": "1-0"}


def as_handicaps(games: pd.DataFrame, side: str | None) -> pd.DataFrame | None:
    """Read games as handicap games, or give None unless pieces are missing in most of them.

    Only games from a part of the initial array are kept. They get the columns `start`, `counts_for`
    (the colour whose result counts) and `whose` (that side in words).
    """
    # A cheap look first, since building a board for each position of a large book takes seconds.
    may_be_at_home = games["fen"].str.contains(_EMPTY_MIDDLE)
    if games["fen"].nunique() > MAX_POSITIONS or 2 * may_be_at_home.sum() <= len(games):
        return None
    if side not in ("white", "black"):
        games = _white_first(games)
    fens = games.loc[~games["chess960"], "fen"].unique()
    known = {fen: each for fen in fens if (each := Handicap.of(fen, chess.WHITE))}
    kept = games[games["fen"].isin(list(known)) & ~games["chess960"]]
    for_white = [known[fen] for fen in kept["fen"]]
    if 2 * sum(not each.is_empty for each in for_white) <= len(games):
        return None
    colours, whose = _counted_colours(kept, for_white, side)
    counted = [h if white else h.reversed() for h, white in zip(for_white, colours, strict=True)]
    names = _names(set(counted))
    return kept.assign(
        **{seat: kept[seat].str.replace(_ARMY_NOTE, "", regex=True) for seat in ("white", "black")},
        start=[names[each] for each in counted],
        counts_for=["white" if white else "black" for white in colours],
        whose=whose,
    )


def is_part_of_array(fen: str) -> bool:
    """Tell whether every piece stands where it does in the initial position."""
    return chess.Board(fen).piece_map().items() <= chess.Board().piece_map().items()


def _white_first(games: pd.DataFrame) -> pd.DataFrame:
    """Mirror the games that Black opens, so that White always stands for the first move."""
    turned = games["fen"].str.contains(" b ")
    fens = games.loc[turned & ~games["chess960"], "fen"].unique()
    mirrors = {fen: chess.Board(fen).mirror().fen() for fen in fens}
    return games.assign(
        fen=[mirrors.get(fen, fen) for fen in games["fen"]],
        white=games["white"].mask(turned, games["black"]),
        black=games["black"].mask(turned, games["white"]),
        result=games["result"].mask(turned, games["result"].replace(_OTHER_RESULT)),
    )


def _counted_colours(
    games: pd.DataFrame, for_white: list[Handicap], side: str | None
) -> tuple[list[bool], str]:
    """Tell for each game whether White's result counts, and describe the side that counts."""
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
    """As `_counted_colours`, for a `side` that is a player or what one side lacks in each game."""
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
    """Name each handicap by its missing pieces, with their squares if two would share a name.

    What the other side lacks is left out if it is the same in all.
    """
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
