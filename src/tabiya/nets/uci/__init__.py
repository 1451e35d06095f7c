"""Let a network play in a chess GUI, as a UCI engine."""
