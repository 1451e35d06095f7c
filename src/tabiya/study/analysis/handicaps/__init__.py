"""What handicaps cost, what the pieces are worth, and whether different players agree."""
