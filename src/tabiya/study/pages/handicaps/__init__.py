"""The sections on handicaps, piece values and the agreement between players."""
