"""A player's clock."""

from collections.abc import Mapping

import chess

from tabiya.engines.limits import Clocks
from tabiya.play.settings import parse_clock


class Clock:
    """One side's time. Only its own moves count towards a period, and not the forced ones."""

    def __init__(self, control: str, margin_ms: int = 0) -> None:
        self._control, self._margin_s, self._periods_over = (
            parse_clock(control),
            margin_ms / 1000,
            0,
        )
        self.period = self._control.period(0)
        self.left_s, self.moves_to_go = self.period.seconds, self.period.moves

    def press(self, seconds: float) -> float | None:
        """Charge a move's time. If the flag fell, return how far the move overran the clock."""
        if (overrun_s := seconds - self.left_s) > self._margin_s:
            return overrun_s
        self.left_s = max(-overrun_s, 0) + self.period.increment_s
        if self.moves_to_go == 1:
            self._periods_over += 1
            self.period = self._control.period(self._periods_over)
            self.left_s, self.moves_to_go = self.left_s + self.period.seconds, self.period.moves
        elif self.moves_to_go:
            self.moves_to_go -= 1
        return None


def shown_to(mover: chess.Color, clocks: Mapping[chess.Color, Clock]) -> Clocks | None:
    """Give the clocks as an engine is told them, if the mover has one."""
    if not (own := clocks.get(mover)):
        return None
    # UCI cannot say that the opponent has no clock, so it is then shown the mover's own.
    white, black = (clocks.get(side, own) for side in chess.COLORS)
    increments = white.period.increment_s, black.period.increment_s
    return Clocks(white.left_s, black.left_s, *increments, own.moves_to_go)
