"""The limits of the PGN reader, all far above what real files need.

Compiled code reads them, so this file is among `COMPILED_SOURCES`.
"""

MIB = 1 << 20

# A game past one of these is set aside.
MAX_GAME_BYTES = 4 * MIB
MAX_TAGS = 256
MAX_PLIES = 20_000  # The seventy-five-move rule ends every game by ply 17,697.
MAX_VARIATION_DEPTH = 500

# A file past one of these is refused.
MAX_UNBROKEN_BYTES = 16 * MIB  # Text in which no new game begins.
MAX_COMPRESSION_RATIO = 1_000  # Real PGN compresses by a factor of 3 to 20.
COMPRESSION_RATIO_FROM_BYTES = 32 * MIB  # The ratio is not checked for less text than this.
MAX_COMPRESSION_LAYERS = 2

# Larger values are not read.
MAX_CLOCK_HOURS = 500
MAX_EVAL = 99_999  # In pawns, or in moves to mate.
