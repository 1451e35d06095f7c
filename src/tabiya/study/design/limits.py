"""The largest study that is accepted, from a spec or from counts.

The models and the rank simulations grow with the square or the cube of these sizes.
"""

from collections.abc import Iterable

from tabiya.runtime.errors import InputError

MAX_STARTS_PER_FAMILY = 500
MAX_STARTS_IN_PAIRS = 20
MAX_CONDITIONS = 50
MAX_CELLS = 5_000
MAX_GAMES_PER_CELL = 1_000_000
MAX_POOL_LINES = 50_000
MAX_ATTRIBUTES = 10
MAX_NAME_LENGTH = 200


def check_size(cells: Iterable[tuple[str, str, str]]) -> None:
    """Refuse a design, given as (family, start, condition), that is too large to analyse."""
    starts: dict[str, set[str]] = {}
    conditions: set[str] = set()
    for count, (family, start, condition) in enumerate(cells, 1):
        starts.setdefault(family, set()).add(start)
        conditions.add(condition)
        if count > MAX_CELLS:
            excess = f"more than {MAX_CELLS:,} cells"
        elif len(conditions) > MAX_CONDITIONS:
            excess = f"more than {MAX_CONDITIONS} conditions"
        elif len(starts[family]) > MAX_STARTS_PER_FAMILY:
            excess = f'more than {MAX_STARTS_PER_FAMILY} starts in the family "{family}"'
        else:
            continue
        raise InputError(f"there are {excess}, which is the limit. Split the study.")
