"""What is assumed of people's ratings."""

from numbers import Integral

from tabiya.runtime.errors import check_count

USUAL_RATING = 1500  # Where Lichess starts a new player.
MAX_RATING = 4000


def checked_rating(name: str, rating: int | None) -> int | None:
    """Also take NumPy's integers, as from a frame or a range of ratings."""
    whole = int(rating) if isinstance(rating, Integral) else rating
    check_count(name, whole, MAX_RATING)
    return whole
