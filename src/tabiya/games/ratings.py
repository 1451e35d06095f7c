"""What is assumed of people's ratings."""

USUAL_RATING = 1500  # Where Lichess starts a new player.
MAX_RATING = 4000
