"""Keep the last good copy of each board, so that a bad reading of the source blanks none."""

from dataclasses import dataclass, field

from tabiya.forecast.live.boards import Board, Pairing, Reading

GRACE_S = 10.0  # A board that has been missing from a sound text for so long was taken out of it.


@dataclass
class BoardMemory:
    boards: dict[Pairing, Board] = field(default_factory=dict)
    missing_since: dict[Pairing, float] = field(default_factory=dict)
    is_sound: bool = False  # Whether the last text was whole, and all of it could be read.

    def update(self, reading: Reading, now: float) -> None:
        fresh = dict(reading.boards)
        if fresh and not reading.is_whole and self._is_half_written(*list(fresh.items())[-1]):
            fresh.popitem()
        missing = [pairing for pairing in self.boards if pairing not in fresh]
        self.missing_since = {each: self.missing_since.get(each, now) for each in missing}
        self.boards = self.boards | fresh if missing else fresh
        self.is_sound = reading.is_whole and not reading.unread

    def lose_all(self, now: float) -> None:
        """Note a text in which nothing could be read."""
        self.update(Reading({}, [], is_whole=False, cautions=[]), now)

    def forget_removed(self, now: float) -> bool:
        """Drop the boards that were taken out, and tell whether there were any."""
        overdue = [each for each, since in self.missing_since.items() if now - since > GRACE_S]
        for pairing in (removed := overdue if self.is_sound else []):
            del self.boards[pairing], self.missing_since[pairing]
        return bool(removed)

    def _is_half_written(self, pairing: Pairing, board: Board) -> bool:
        """Judge a text's last game, which has no result after it. Some programs never write one."""
        known = self.boards.get(pairing)
        return bool(board.row["ply"] < max(known.row["ply"] if known else 0, 1))
