"""The handicaps among which `study even` searches, as the starts of a spec."""

import re
from collections.abc import Sequence
from typing import Any

import chess

from tabiya.play.handicaps import Handicap
from tabiya.runtime.errors import InputError, errors_at
from tabiya.runtime.progress import note

NO_ODDS, THE_MOVE = "no odds", "the move"
# By custom the pawn is the f-pawn, whose absence opens the king and develops nothing.
_PAWNS = ("", "f2", "c2 f2")
_PIECES = ("", "b1", "a1", "a1 b1", "d1", "d1 b1", "d1 a1", "d1 a1 b1", "d1 a1 h1 b1")
_AND_MOVE = re.compile(r"(?:^|[\s+]+(?:and )?)(?:the )?move$")


def ladder_starts(handicaps: Sequence[str] | None) -> list[dict[str, Any]]:
    """List the starts. The giver has White, unless the odds include the move."""
    if handicaps is None:
        starts = []
        rungs = (Handicap.parse(f"{pieces} {pawns}") for pieces in _PIECES for pawns in _PAWNS)
        for handicap in sorted(rungs, key=lambda each: each.points_given):
            name = NO_ODDS if handicap.is_empty else handicap.name
            with_move = THE_MOVE if handicap.is_empty else f"{name} and move"
            starts += [
                _start(name, handicap, chess.WHITE),
                _start(with_move, handicap, chess.BLACK),
            ]
        return starts
    by_position: dict[tuple[Handicap, chess.Color], str] = {}
    for name in [] if isinstance(handicaps, str) else handicaps:
        if (position := _read(name)) in by_position:
            note(
                f'Note: "{name}" is the same handicap as "{by_position[position]}", '
                "and is played once."
            )
        by_position.setdefault(position, name)
    if len(by_position) < 2:
        raise InputError('Give two or more different handicaps, such as "N" and "R".')
    return [_start(name, *position) for position, name in by_position.items()]


def _read(text: str) -> tuple[Handicap, chess.Color]:
    """Read "N", "N+move" or squares. With Black's squares, as in "f7", the giver has Black."""
    pieces, gives_move = _AND_MOVE.subn("", text.strip())
    with errors_at(f'the handicap "{text}"'):
        handicap = Handicap.parse("" if pieces == NO_ODDS else pieces)
    if handicap.other.squares and not handicap.own.squares:
        return handicap.reversed(), chess.BLACK
    return handicap, chess.BLACK if gives_move else chess.WHITE


def _start(name: str, handicap: Handicap, giver: chess.Color) -> dict[str, Any]:
    removed = {} if handicap.is_empty else {"remove": handicap.square_names(giver)}
    return {"name": name, **removed, "side": chess.COLOR_NAMES[giver], "both_colours": False}
