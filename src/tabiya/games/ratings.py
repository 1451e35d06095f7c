"""Read a rating as tags and lists write it, and what is assumed of people's ratings."""

import re

from tabiya.runtime.errors import InputError

USUAL_RATING = 1500  # Where Lichess starts a new player.
MIN_RATING, MAX_RATING = 100, 4000

_UNRATED = re.compile(
    r"[-–—?*\s]*|0+(?:[.,]0+)?|-1|\(?(?:unr|unrated|not rated|nr|ur|none|null|nan|n/?a)\.?\)?"
)
_RATING = re.compile(
    r"""(?:[a-z]{2,8}[ ]?[=:]?[ ]?)?\(?                   # The list, as in DWZ=1634.
    (?P<digits>[0-9][,.' ]?[0-9]{3}|[0-9]{3})(?P<fraction>[.,][0-9]+)?\)?
    [ ]?(?:[?*]|\(?[p/][0-9]{1,2}\)?|\(?[a-z.]{1,12}\)?)?  # Provisional, or the list.
    (?:[ ,;/]+[a-z]{2,8}[ ]?[=:][ ]?[0-9]{1,4})*           # Other lists, which are passed over.
    """,
    re.VERBOSE,
)


def parse_rating(text: str) -> int | None:
    """Read a rating, or return None if the text says that there is none.

    >>> [parse_rating(text) for text in ("1820 (FIDE)", "DWZ=1634", "1850P12", "unr.", "0")]
    [1820, 1634, 1850, None, None]

    Raises:
        InputError: With a message that quotes the text. The caller adds the place.
    """
    folded = " ".join(text.casefold().split())
    if _UNRATED.fullmatch(folded):
        return None
    if match := _RATING.fullmatch(folded):
        fraction = (match["fraction"] or "").replace(",", ".")
        rating = round(float(re.sub("[^0-9]", "", match["digits"]) + fraction))
        if MIN_RATING <= rating <= MAX_RATING:
            return rating
    raise InputError(f'"{text[:40]}" is not a rating from {MIN_RATING} to {MAX_RATING}.')
