"""Read a user's name or an event's id, given alone or as the address of one of its pages.

>>> LICHESS_USER.read("https://lichess.org/@/Ann/all?page=2")
'Ann'
>>> CHESS_COM_USER.read("www.chess.com/de/member/ann/stats")
'ann'
"""

import re
from typing import NamedTuple

from tabiya.runtime.errors import InputError

_NAME = r"([A-Za-z0-9_-]{1,64})"
_ADDRESS = re.compile(r"(?:https?://)?((?:[\w-]+\.)+[a-z]+)(/[^?#]*).*", re.IGNORECASE)
_LANGUAGE = r"(?:/[a-z]{2}(?:-[A-Za-z]{2})?)?"


class Pages(NamedTuple):
    """Where a site's addresses have one kind of name."""

    host: str
    paths: list[str]  # Regular expressions, with NAME in the name's place. Any path may follow.
    example: str

    def find(self, text: str) -> str | None:
        """Return the name, or None if the text is neither a name nor such an address."""
        if bare := re.fullmatch(f"@?{_NAME}", text.strip()):
            return bare[1]
        address = _ADDRESS.fullmatch(text.strip())
        if not (address and f".{address[1].lower()}".endswith(f".{self.host}")):
            return None
        patterns = (f"{_LANGUAGE}/{path.replace('NAME', _NAME)}(?:/|$)" for path in self.paths)
        return next((found[1] for each in patterns if (found := re.match(each, address[2]))), None)

    def read(self, text: str) -> str:
        if (name := self.find(text)) is None:
            raise InputError(
                f'"{text}" is not a name or an id, which has letters, digits, _ and -, '
                f"nor an address like https://{self.host}/{self.example}."
            )
        return name


LICHESS_USER = Pages("lichess.org", ["(?:@|%40|api/user|api/games/user)/NAME"], "@/NAME")
LICHESS_TOURNAMENT = Pages("lichess.org", ["(?:api/)?(?:tournament|swiss)/NAME"], "tournament/ID")
# A round's address has the titles of its tournament and of itself, and a tournament's has one.
BROADCAST_ROUND = Pages(
    "lichess.org",
    [r"broadcast/[^/]+/[^/]+/NAME(?:\.pgn)?", r"api/broadcast/round/NAME\.pgn"],
    "broadcast/TITLE/ROUND/ID",
)
BROADCAST_TOURNAMENT = Pages(
    "lichess.org", ["broadcast/[^/]+/NAME/?$", r"api/broadcast/NAME\.pgn"], "broadcast/TITLE/ID"
)
CHESS_COM_USER = Pages(
    "chess.com",
    [
        "(?:member|members/view|pub/player|games/archive)/NAME",
        "stats/(?:overview|puzzles|(?:live|daily)/[^/]+)/NAME",
    ],
    "member/NAME",
)
