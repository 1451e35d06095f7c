"""How each kind of player finds its move."""
