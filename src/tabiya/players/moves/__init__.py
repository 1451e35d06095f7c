"""What a player's moves cost, beside those of peers in the same positions."""
