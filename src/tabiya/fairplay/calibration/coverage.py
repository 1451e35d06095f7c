"""Which games a calibration holds for. Its p-values say nothing about any others."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from tabiya.fairplay.calibration.card import site_names, stockfish_version
from tabiya.fairplay.calibration.procedure import Calibration
from tabiya.fairplay.calibration.reference import MAX_EXCESS
from tabiya.games.pools import Venue
from tabiya.runtime.parameters import parameter
from tabiya.runtime.words import counted, listed


class Gap(NamedTuple):
    """A way in which some sides differ from the calibration's games, and which sides do."""

    reason: str
    sides: pd.Series


def coverage_gaps(
    calibration: Calibration, engine: str, sides: pd.DataFrame, field_median: float
) -> list[Gap]:
    """List what keeps a calibration from holding for these sides, if anything does."""
    gaps = _possible_gaps(calibration, engine, sides, field_median)
    return [gap for gap in gaps if gap.sides.any()]


def site_assumption(calibration: Calibration, sides: pd.DataFrame) -> Iterator[str]:
    """Say which games are taken to be from the calibration's site, for want of any tag."""
    sites, assumed = calibration.card.covered_sites, sides["names_no_place"]
    if assumed.any() and "unknown" not in sites:
        yield (
            f"In {_games(sides, assumed)} no site or round is named, so the ratings are taken to "
            f"be from {site_names(sites)}. Over-the-board ratings run lower for the same play: "
            f"if these are such, give {parameter('pool')} fide."
        )


def _possible_gaps(
    calibration: Calibration, engine: str, sides: pd.DataFrame, field_median: float
) -> Iterator[Gap]:
    card, everyone = calibration.card, pd.Series(True, sides.index)
    speeds, sites = card.covered_speeds, card.covered_sites

    # Calibrations from before Tabiya knew pools list the site and speed at a board as unknown.
    is_at_board = sides["site"] == Venue.BOARD
    other_speed = ~sides["speed"].isin(speeds) & ~(is_at_board & ("unknown" in speeds))
    found = listed(sorted(set(sides.loc[other_speed, "speed"])), "or")
    yield Gap(
        f"In {_games(sides, other_speed)} the speed is {found}, and the calibration's is "
        f"{listed(speeds)}.",
        other_speed,
    )
    other_site = ~sides["site"].isin(sites) & ~sides["names_no_place"]
    other_site &= ~(is_at_board & ("unknown" in sites))
    is_unknown = (sides.loc[other_site, "site"] == "unknown").any()
    cure = f" Say whose ratings they are with {parameter('pool')}, such as fide." * bool(is_unknown)
    yield Gap(
        f"The calibration's ratings are from {site_names(sites)}, and those in "
        f"{_games(sides, other_site)} seem not to be. The same play has other ratings in other "
        f"pools, which can make a player look strong for their rating.{cure}",
        other_site,
    )
    # A weaker player is compared with the calibration's weakest, which errs on the safe side.
    highest = calibration.reference.ratings[1]
    stronger = sides["rating"] > highest
    yield Gap(
        f"In {_games(sides, stronger)} a rating is above the calibration's highest, {highest:.0f}.",
        stronger,
    )
    if bool(stockfish_version(engine)) != bool(stockfish_version(card.engine)):
        yield Gap(f"The engine is {engine}, and the calibration's is {card.engine}.", everyone)
    if field_median > MAX_EXCESS:
        yield Gap(
            "The whole field plays more like the engine than the calibration's players of the same "
            f"ratings, by {field_median:.2f} standard deviations a game, which is more than the "
            "screen can correct for. Check the ratings.",
            everyone,
        )


def _games(sides: pd.DataFrame, chosen: pd.Series) -> str:
    return counted(sides.loc[chosen, "game"].nunique(), "game")
