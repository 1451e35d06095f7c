"""From the moves of a game to its features, and from those to a raw score."""
