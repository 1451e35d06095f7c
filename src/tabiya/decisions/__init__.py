"""Who played which moves, and what the engine makes of them."""
