"""Which data a model may learn from, be chosen on, be calibrated on and be tested on."""

from typing import Literal

from tabiya.runtime.seeds import seed_from

DataPart = Literal["training", "validation", "calibration", "test"]

PLAYER_PERCENTS: dict[DataPart, int] = {
    "training": 60,
    "validation": 10,
    "calibration": 15,
    "test": 15,
}
_PART_BY_PERCENT = [part for part, percent in PLAYER_PERCENTS.items() for _ in range(percent)]


def part_of(player: str) -> DataPart:
    """Give the part of a player, which is the same for every model of people's moves.

    >>> part_of("Tal, Mikhail") == part_of("TAL, MIKHAIL")
    True
    """
    return _PART_BY_PERCENT[seed_from("player", player.casefold()) % len(_PART_BY_PERCENT)]
