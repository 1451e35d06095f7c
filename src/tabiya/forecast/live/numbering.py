"""Number the boards of each round. An overlay picks its game by the number, so none changes."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, count

from tabiya.forecast.live.boards import Pairing


def board_numbers(pairings: Iterable[Pairing], before: dict[Pairing, int]) -> dict[Pairing, int]:
    """Number pairings that come in the source's order, given the last reading's numbers."""
    rounds = defaultdict(list)
    for pairing in pairings:
        rounds[pairing.round].append(pairing)
    numbers: dict[Pairing, int] = {}
    for number, own in rounds.items():
        numbers |= _in_round(own, {each: before[each] for each in before if each.round == number})
    return numbers


def _in_round(pairings: list[Pairing], before: dict[Pairing, int]) -> dict[Pairing, int]:
    numbers = {each: before[each] for each in pairings if each in before}
    stated = {each: each.stated_board for each in pairings if each.stated_board is not None}
    # Where they repeat, they count the boards of each team match, or the games of a knockout.
    if len(set(stated.values())) == len(stated):
        taken = set(numbers.values())
        numbers = {each: board for each, board in stated.items() if board not in taken} | numbers
    # The earlier numbers come first, so that a corrected pairing gets that of the one it replaces.
    candidates = chain(sorted(before.values()), count(1))
    for pairing in pairings:
        if pairing not in numbers:
            numbers[pairing] = next(each for each in candidates if each not in numbers.values())
    return numbers
