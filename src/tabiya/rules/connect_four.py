"""Connect Four on bitboards.

A side's discs are one integer, with seven bits for each column, from the bottom up. The top bit
stays empty, so that no line runs on from one column into the next. Compiled code reads these
functions too, but this file does not load the compiler.

>>> has_four(0b1111), has_four(0b11_0110000)
(True, False)
"""

COLUMNS, ROWS = 7, 6
_STRIDE = ROWS + 1


def disc_at(column: int, row: int) -> int:
    return 1 << _STRIDE * column + row


def landing(occupied: int, column: int) -> int:
    """Give the bit on which a disc would land in a column, counted from 0. A full one gives 0."""
    bottom = 1 << _STRIDE * column
    return (occupied + bottom) & ((bottom << ROWS) - bottom)


def has_four(discs: int) -> bool:
    for step in (1, _STRIDE - 1, _STRIDE, _STRIDE + 1):
        twos = discs & discs >> step
        if twos & twos >> 2 * step:
            return True
    return False


def square_name(disc: int) -> str:
    """Name a disc's place as on a chessboard: `d1` is the bottom of the centre column."""
    column, row = divmod(disc.bit_length() - 1, _STRIDE)
    return f"{'abcdefg'[column]}{row + 1}"
