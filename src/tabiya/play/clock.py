"""A game's clock."""

from collections.abc import Mapping

import chess

from tabiya.engines.limits import Clocks
from tabiya.play.settings import parse_clock


class GameClock:
    """The time left for each side that has a clock."""

    def __init__(self, texts: Mapping[chess.Color, str | None]) -> None:
        controls = {colour: parse_clock(text) for colour, text in texts.items() if text}
        self._left_s = {colour: base for colour, (base, _) in controls.items()}
        self._increment_s = {colour: increment for colour, (_, increment) in controls.items()}

    def shown_to(self, mover: chess.Color) -> Clocks | None:
        if mover not in self._left_s:
            return None
        # UCI cannot say that the opponent has no clock, so it is then shown the mover's own.
        white, black = (side if side in self._left_s else mover for side in chess.COLORS)
        left, increment = self._left_s, self._increment_s
        return Clocks(left[white], left[black], increment[white], increment[black])

    def press(self, mover: chess.Color, seconds: float) -> bool:
        """Charge a move's time, and say whether it was made before the flag fell."""
        if mover not in self._left_s:
            return True
        in_time = seconds <= self._left_s[mover]
        self._left_s[mover] += self._increment_s[mover] - seconds
        return in_time
