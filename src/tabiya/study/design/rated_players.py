"""Two models of people whose games are about as uneven as their ratings say.

Maia imitates single moves, and its whole games make less of a rating than people's do. So each
player gets the Maia nearest to its rating, and temperatures make up the rest of the gap. The
figures are from `python -m bench.rated_players ladder`.
"""

from typing import Any

import numpy as np

from tabiya.runtime.errors import InputError

LOWEST_RATING, HIGHEST_RATING = 800, 2200  # Within 300 of a network.
LOWEST_MAIA, HIGHEST_MAIA = 1100, 1900
ELO_PER_MAIA_POINT = 0.28
USUAL_TEMPERATURE = 0.8  # Both players have it if their ratings are equal.
# Below the first, the same game would be played too often.
ELO_BY_TEMPERATURE = {0.3: 198, 0.55: 98, 0.8: 0, 1.05: -131, 1.3: -308, 1.6: -453, 2.0: -618}


def rated_players(stronger: int, weaker: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """Give the keys of both players, for a spec."""
    if stronger < weaker:
        raise InputError("The stronger player gives the odds. Give the higher one first.")
    if weaker < LOWEST_RATING or stronger > HIGHEST_RATING:
        raise InputError(
            f"Give two ratings from {LOWEST_RATING} to {HIGHEST_RATING}. "
            "Beyond them there is no model of people: try engines, as stockfish,elo=2400."
        )
    networks = [min(max(round(each, -2), LOWEST_MAIA), HIGHEST_MAIA) for each in (stronger, weaker)]
    missing = stronger - weaker - ELO_PER_MAIA_POINT * (networks[0] - networks[1])
    temperatures, elos = np.array(list(ELO_BY_TEMPERATURE.items()))[::-1].T
    if missing > np.ptp(elos):
        raise InputError(
            f"The models of people cannot be set {stronger - weaker} points apart. "
            "Give nearer ratings, or two engines."
        )
    higher = np.clip(missing / 2, elos[0] + missing, elos[-1])
    first, second = np.interp([higher, higher - missing], elos, temperatures).round(2).tolist()
    return (
        {"net": f"maia-{networks[0]}", "temperature": first},
        {"net": f"maia-{networks[1]}", "temperature": second},
    )
