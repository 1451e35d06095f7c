"""Turn a start that removes pieces, or asks for random bundles, into starts with positions."""

from collections.abc import Callable, Hashable, Iterator
from random import Random

import chess

from tabiya.play.handicaps import Handicap
from tabiya.play.starts import Opening
from tabiya.rules.colours import colour_named
from tabiya.runtime.errors import InputError, errors_at
from tabiya.runtime.progress import note
from tabiya.runtime.seeds import seed_from
from tabiya.study.design.spec import Spec, Start

# Wider gaps are nearly always won, and so say little of what each piece is worth.
MOST_POINTS_APART = 4
PLACEMENTS_OF_A_BUNDLE = 20
_DRAWS_FOR_EACH = 30  # Enough to find all of a few possibilities.


def handicap_starts(start: Start, spec: Spec, playable: Callable[[str], Opening]) -> list[Start]:
    """Return the starts that a handicap stands for. `playable` adds the forced moves to a FEN."""
    side = colour_named(start.side)
    random = Random(seed_from(spec.seed, "handicaps", start.family, start.name))
    if "both_colours" not in start.model_fields_set:
        # If each colour has its own player, a mirror would give the handicap to the other one.
        has_fixed_colours = any(each.white != each.black for each in spec.conditions)
        if has_fixed_colours:
            note(
                f'Note: "{start.name}" is played with one colour, as a condition gives White and '
                'Black to different players. For both, write it as odds = ["giver", "taker"].'
            )
        start = start.model_copy(update={"both_colours": not has_fixed_colours})

    def placements(handicap: Handicap, count: int) -> list[Handicap]:
        return list(_distinct(lambda: handicap.shuffled(random), count, lambda each: each))

    def start_from(name: str, handicaps: list[Handicap]) -> Start:
        lines = tuple(playable(handicap.fen(side)) for handicap in handicaps)
        return start.model_copy(update={"name": name, "lines": lines})

    if start.bundles:
        drawn = _distinct(
            lambda: Handicap.draw(random, MOST_POINTS_APART), start.bundles, lambda each: each.name
        )
        count = start.placements or PLACEMENTS_OF_A_BUNDLE
        return [start_from(handicap.name, placements(handicap, count)) for handicap in drawn]
    with errors_at("remove"):
        handicap = _removed(start, side)
    handicaps = placements(handicap, start.placements) if start.placements else [handicap]
    if start.separate:
        return [start_from(each.square_names(side), [each]) for each in handicaps]
    return [start_from(start.name, handicaps)]


def _removed(start: Start, side: chess.Color) -> Handicap:
    if isinstance(start.remove, dict):
        white, black = start.remove.get("white", ""), start.remove.get("black", "")
        handicap = Handicap.parse(*((white, black) if side else (black, white)), side)
    else:
        handicap = Handicap.parse(start.remove or "", side=side)
    if handicap.is_empty:
        raise InputError('it names nothing. Give squares, as "a1 d8", or pieces, as "B+N+3P".')
    return handicap


def _distinct(
    draw: Callable[[], Handicap], count: int, key: Callable[[Handicap], Hashable]
) -> Iterator[Handicap]:
    seen = set()
    for _ in range(count * _DRAWS_FOR_EACH):
        if key(handicap := draw()) not in seen:
            seen.add(key(handicap))
            yield handicap
        if len(seen) == count:
            return
