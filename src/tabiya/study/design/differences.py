"""Say in a spec's own terms how it differs from an earlier one."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from tabiya.study.design.spec import Spec


def positions_digests(spec: Spec) -> list[str]:
    """Hash each start's positions, so that a changed book is noticed whatever its path."""
    lines = ([(line.fen, line.moves) for line in start.lines] for start in spec.starts)
    return [hashlib.sha256(json.dumps(each).encode()).hexdigest() for each in lines]


def differences(old: Spec, new: Spec, old_positions: Sequence[str] | None = None) -> list[str]:
    """List every change but that of the study's size.

    Both specs were upgraded when they were read, so a new version of the format is no change.
    """
    if changes := list(_differences("", _design(old), _design(new))):
        return changes
    both = zip(old_positions or positions_digests(old), positions_digests(new), strict=True)
    return [
        f'the positions of start "{start.name}" have changed'
        for start, (before, now) in zip(new.starts, both, strict=True)
        if before != now
    ]


def _design(spec: Spec) -> dict[str, Any]:
    design = spec.model_dump(exclude={"about": True, "starts": {"__all__": {"lines", "book"}}})
    design["rules"]["syzygy"] = design["rules"]["syzygy"] and "given"  # The folder may move.
    # Cells with their own size are scaled by the spec's, so for them it is part of the design.
    if not any(part["games_per_cell"] for part in chain(design["starts"], design["conditions"])):
        del design["games_per_cell"]
    return design


def _differences(place: str, old: Any, new: Any) -> Iterator[str]:
    if isinstance(old, list) and isinstance(new, list):
        old, new = dict(enumerate(old, 1)), dict(enumerate(new, 1))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(f"{place}.{key}".lstrip("."), old.get(key), new.get(key))
    elif old is None and new is not None:
        yield f"{place} was added"
    elif new is None and old is not None:
        yield f"{place} was removed"
    elif old != new:
        yield f"{place} was {old!r} and is now {new!r}"
