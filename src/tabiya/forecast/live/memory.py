"""Keep the last good copy of each board, so that a bad reading of the source blanks none."""

from dataclasses import dataclass, field, replace

from tabiya.forecast.live.boards import Board, Pairing
from tabiya.forecast.live.numbering import board_numbers

GRACE_S = 10.0  # A board that has been missing for so long was taken out of the source.


@dataclass
class BoardMemory:
    boards: dict[Pairing, Board] = field(default_factory=dict)
    numbers: dict[Pairing, int] = field(default_factory=dict)  # Each board's, within its round.
    missing_since: dict[Pairing, float] = field(default_factory=dict)
    is_whole: bool = False  # Whether the last text ended as a game does.

    def update(self, read: dict[Pairing, Board], is_whole: bool, now: float) -> None:
        """Take in the boards of a new text, in its order."""
        fresh = {pairing: self._better_copy(pairing, board) for pairing, board in read.items()}
        if read and not is_whole and self._is_half_written(*list(read.items())[-1]):
            fresh.popitem()
        new = [board for pairing, board in fresh.items() if pairing not in self.boards]
        kept = {
            pairing: board
            for pairing, board in self.boards.items()
            if pairing in fresh or not any(_is_correction(board, each) for each in new)
        }
        missing = [pairing for pairing in kept if pairing not in fresh]
        self.missing_since = {each: self.missing_since.get(each, now) for each in missing}
        self.boards = kept | fresh if missing else fresh
        self.numbers = board_numbers(self.boards, self.numbers)
        self.is_whole = is_whole

    def forget_removed(self, now: float) -> bool:
        """Drop the boards that were taken out, and tell whether there were any."""
        pairings = list(self.boards)
        # However long a text stays half written, the boards after the cut were not taken out.
        while pairings and not self.is_whole and pairings[-1] in self.missing_since:
            pairings.pop()
        overdue = {each for each, since in self.missing_since.items() if now - since > GRACE_S}
        removed = overdue.intersection(pairings)
        for pairing in removed:
            del self.boards[pairing], self.numbers[pairing], self.missing_since[pairing]
        return bool(removed)

    def _better_copy(self, pairing: Pairing, board: Board) -> Board:
        """A fault among the moves that were read before does not take the game back to it."""
        known = self.boards.get(pairing)
        if known and board.fault and known.row["result"] == board.row["result"]:
            return replace(max(board, known, key=_extent), fault=board.fault)
        return board

    def _is_half_written(self, pairing: Pairing, board: Board) -> bool:
        """Judge a text's last game, which has no result after it. Some programs never write one."""
        known = self.boards.get(pairing)
        return not board.game["moves"] or (known is not None and _extent(board) < _extent(known))


def _extent(board: Board) -> tuple[int, int]:
    """Count a game's plies, and then the clocks and evals that come with them."""
    annotations = (board.game[name] or [] for name in ("clocks_s", "evals_cp", "mates"))
    return board.game["plies"], sum(each is not None for values in annotations for each in values)


def _is_correction(missing: Board, new: Board) -> bool:
    """Tell whether a new board is a missing one under other names, colours or round.

    Any of the three signs may be what was corrected, and one alone may be chance.
    """
    before, after = missing.game, new.game
    same_round = before["round"] == after["round"]
    shared_players = {before["white"], before["black"]} & {after["white"], after["black"]} - {None}
    same_moves = before["moves"] == after["moves"][: before["plies"]]
    return sum([same_round, bool(shared_players), same_moves]) >= 2
