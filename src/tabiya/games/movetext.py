"""Read one game's regular movetext, in compiled code."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tabiya.games.boundaries import (
    CLOSE_COMMENT,
    CLOSE_TAG,
    CLOSE_VARIATION,
    DOT,
    NEWLINE,
    OPEN_COMMENT,
    OPEN_TAG,
    OPEN_VARIATION,
    SPACE,
    all_but,
)
from tabiya.games.limits import MAX_CLOCK_HOURS, MAX_EVAL, MAX_PLIES, MAX_VARIATION_DEPTH
from tabiya.rules.notation import NOT_A_MOVE, read_pattern
from tabiya.rules.text import END, Text, as_text, byte_at, byte_set, read_number, skip, starts_with
from tabiya.runtime.compiled import inlined, subroutine

DECLINED = -1
ABSENT = np.iinfo(np.int32).min

RESULTS = ["*", "1-0", "0-1", "1/2-1/2"]
UNFINISHED, WHITE_WON, BLACK_WON, DRAWN = range(len(RESULTS))


class Ply(Protocol):
    """The fields of a `PLY` record. The last three may be `ABSENT`."""

    pattern: int
    eval_cp: int
    mate: int
    clock_ms: int


class Entry(Protocol):
    """The fields of an `ENTRY` record."""

    result: int  # The mark that ends the movetext.
    regular: bool
    has_evals: bool
    has_clocks: bool
    has_variations: bool
    has_prose: bool


PLY = np.dtype([(name, np.int32) for name in Ply.__annotations__], align=True)
ENTRY = np.dtype(list(Entry.__annotations__.items()), align=True)

_UNFINISHED, _WHITE_WON, _BLACK_WON, _DRAWN = (as_text(result.encode()) for result in RESULTS)
_COMMAND, _EVAL, _CLOCK = as_text(b"[%"), as_text(b"[%eval"), as_text(b"[%clk")
_MINUS, _PLUS, _HASH, _COMMA, _COLON, _DOLLAR = b"-+#,:$"
_DIGIT, _DOTS, _SUFFIX = byte_set(b"0123456789"), byte_set(b"."), byte_set(b"+#!?")
_AFTER_WORD = byte_set(b" \t\n{$")  # Not a bracket, which may hold a promotion: e8(Q).
_IN_COMMENT, _IN_COMMAND, _IN_PROSE = all_but(b"}"), all_but(b"[]}"), all_but(b"[{}")
_IN_VARIATION = all_but(b"{}();%[")
_EVAL_DECIMALS, _CLOCK_DECIMALS = 2, 3
_SIXTY = 60


@inlined
def _read_decimal(text: Text, at: int, decimals: int) -> tuple[int, int]:
    """Read a number in units of its last allowed decimal. The place after it may be `DECLINED`."""
    value, end = read_number(text, at)
    if end == at:
        return 0, DECLINED
    fraction, digits = 0, 0
    if byte_at(text, end) == DOT:
        fraction, after = read_number(text, end + 1)
        digits, end = after - end - 1, after
    for place in range(decimals):
        value *= 10
        fraction *= 10 if place >= digits else 1
    return value + fraction, end if digits <= decimals else DECLINED


@inlined
def _scan_eval(text: Text, at: int, ply: Ply) -> int:
    """Read `0.31`, `#-3` or `0.31,22`. Return the place after it, or `DECLINED`."""
    is_mate = byte_at(text, at) == _HASH
    sign = byte_at(text, at + is_mate)
    at += is_mate + (sign in (_MINUS, _PLUS))
    whole, after_whole = read_number(text, at)
    value, at = _read_decimal(text, at, 0 if is_mate else _EVAL_DECIMALS)
    if byte_at(text, at) == _COMMA:
        if at == after_whole and not is_mate:
            return DECLINED  # ChessBase writes centipawns this way.
        at = skip(text, at + 1, _DIGIT)
    if ply.eval_cp == ABSENT and ply.mate == ABSENT:
        value = -value if sign == _MINUS else value
        ply.eval_cp, ply.mate = (ABSENT, value) if is_mate else (value, ABSENT)
    return at if whole <= MAX_EVAL else DECLINED


@inlined
def _scan_clock(text: Text, start: int, ply: Ply) -> int:
    """Read `0:02:59.9`. Return the place after it, or `DECLINED`."""
    hours, after_hours = read_number(text, start)
    minutes, after_minutes = read_number(text, after_hours + 1)
    milliseconds, at = _read_decimal(text, after_minutes + 1, _CLOCK_DECIMALS)
    colons = byte_at(text, after_hours) == _COLON and byte_at(text, after_minutes) == _COLON
    if not (colons and start < after_hours < after_minutes - 1):
        return DECLINED
    if hours > MAX_CLOCK_HOURS or minutes >= _SIXTY or milliseconds >= _SIXTY * 1000:
        return DECLINED
    if ply.clock_ms == ABSENT:
        ply.clock_ms = (hours * _SIXTY + minutes) * _SIXTY * 1000 + milliseconds
    return at


@inlined
def _scan_command(text: Text, at: int, ply: Ply) -> int:
    """Read a `[%name value]`. Return the place after it, or `DECLINED`."""
    if starts_with(text, at, _EVAL):
        at = _scan_eval(text, skip(text, at + len(_EVAL), SPACE), ply)
    elif starts_with(text, at, _CLOCK):
        at = _scan_clock(text, skip(text, at + len(_CLOCK), SPACE), ply)
    else:
        at = skip(text, at + 1, _IN_COMMAND)
    return at + 1 if byte_at(text, at) == CLOSE_TAG else DECLINED


@subroutine
def _scan_comment(text: Text, at: int, entry: Entry, ply: Ply) -> int:
    """Read the comment that opens at `at`. Return the place after it, or `DECLINED`."""
    at += 1
    while at != DECLINED:
        at = skip(text, at, SPACE)
        byte = byte_at(text, at)
        if byte in (CLOSE_COMMENT, END):
            return at + 1 if byte == CLOSE_COMMENT else DECLINED
        if byte == OPEN_TAG and starts_with(text, at, _COMMAND):
            at = _scan_command(text, at, ply)
        elif byte == OPEN_COMMENT or (byte == OPEN_TAG and byte_at(text, at - 1) == NEWLINE):
            return DECLINED  # The comment's own } may be missing.
        else:
            entry.has_prose = True
            at = skip(text, at + 1, _IN_PROSE)
    return DECLINED


@subroutine
def _pass_variation(text: Text, at: int) -> int:
    """Return the place after the variation that opens at `at`, or `DECLINED`."""
    depth = 1
    while 0 < depth <= MAX_VARIATION_DEPTH:
        at = skip(text, at + 1, _IN_VARIATION)
        byte = byte_at(text, at)
        if byte == OPEN_COMMENT:
            at = skip(text, at, _IN_COMMENT)
        elif byte in (OPEN_VARIATION, CLOSE_VARIATION):
            depth += 1 if byte == OPEN_VARIATION else -1
        else:
            return DECLINED
    return at + 1 if depth == 0 else DECLINED


@subroutine
def _scan_result(text: Text, at: int, entry: Entry) -> bool:
    """Read the mark at `at`, and tell whether it is a result with nothing after it."""
    marks = (_UNFINISHED, _WHITE_WON, _BLACK_WON, _DRAWN)
    for result in range(len(marks)):
        if starts_with(text, at, marks[result]):
            entry.result = result
            return skip(text, at + len(marks[result]), SPACE) == len(text)
    return False


@inlined
def _scan_move(text: Text, at: int, ply: Ply) -> int:
    """Read a move with its marks. Return the place after it, or `DECLINED`."""
    ply.pattern, at = read_pattern(text, at)
    ply.eval_cp = ply.mate = ply.clock_ms = ABSENT
    at = skip(text, at, _SUFFIX)
    return at if ply.pattern != NOT_A_MOVE and _AFTER_WORD[byte_at(text, at)] else DECLINED


@inlined
def is_in_step(number: int, ply: int, first_number: int, first_ply: int) -> bool:
    """Tell whether a move number follows from the first one, whichever side moved first."""
    return abs(2 * (number - first_number) - (ply - first_ply)) <= 1


@inlined
def _note_annotations(entry: Entry, plies: NDArray[Any]) -> None:
    for index in range(len(plies)):
        ply: Ply = plies[index]
        entry.has_evals |= ply.eval_cp != ABSENT or ply.mate != ABSENT
        entry.has_clocks |= ply.clock_ms != ABSENT


@subroutine
def scan_movetext(text: Text, at: int, entry: Entry, plies: NDArray[Any]) -> int:
    """Fill `entry` and the start of `plies`. Return how many plies there are, or `DECLINED`."""
    count, first_number, first_ply = 0, DECLINED, 0
    while at != DECLINED and count <= MAX_PLIES:
        at = skip(text, at, SPACE)
        byte = byte_at(text, at)
        number, after_number = read_number(text, at)
        if byte == OPEN_COMMENT:
            # What stands before the first move goes to its record, which that move then clears.
            at = _scan_comment(text, at, entry, plies[max(count - 1, 0)])
        elif after_number > at and byte_at(text, after_number) == DOT:
            if first_number == DECLINED:
                first_number, first_ply = number, count
            in_step = is_in_step(number, count, first_number, first_ply)
            at = skip(text, after_number, _DOTS) if in_step else DECLINED
        elif byte == OPEN_VARIATION:
            entry.has_variations = True
            at = _pass_variation(text, at)
        elif byte == _DOLLAR:
            at = skip(text, at + 1, _DIGIT)
        elif after_number > at or byte == _UNFINISHED[0]:
            _note_annotations(entry, plies[:count])
            return count if _scan_result(text, at, entry) else DECLINED
        else:
            at = _scan_move(text, at, plies[count])
            count += 1
    return DECLINED
