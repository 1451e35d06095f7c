"""A game of Connect Four, and its two bots. The first player counts as White.

>>> ConnectFour(parse_columns("4 3 4 3 4 3"), Rules()).choices("greedy")
['4']
"""

import chess

from tabiya.play.game import Ending, at_cap, loss_for
from tabiya.play.settings import Rules
from tabiya.play.starts import Opening
from tabiya.rules.connect_four import COLUMNS, ROWS, has_four, landing, square_name
from tabiya.rules.results import GameResult
from tabiya.runtime.errors import InputError

_COLUMN_NAMES = [str(column + 1) for column in range(COLUMNS)]


def parse_columns(text: str) -> Opening:
    """Read forced moves, which are the numbers of columns."""
    columns = tuple("".join(text.replace(",", " ").split()))
    for column in columns:
        if column not in _COLUMN_NAMES:
            raise InputError(f'"{column}" is not a column. Write numbers from 1 to {COLUMNS}.')
        if columns.count(column) > ROWS:
            raise InputError(f"column {column} holds only {ROWS} discs. Remove the others.")
    return Opening("", columns)


class ConnectFour:
    """Holds the discs and the moves so far: as columns in `moves`, and as squares in `san`."""

    def __init__(self, opening: Opening, rules: Rules) -> None:
        self.moves: list[str] = []
        self.san: list[str] = []
        self.turn = chess.WHITE
        self._rules = rules
        self._discs = dict.fromkeys(chess.COLORS, 0)
        self.free_plies = -len(opening.moves)  # The plies since the last forced move.
        for column in opening.moves:
            self.play(column)

    def play(self, column: str) -> None:
        self.free_plies += 1
        disc = self._landings()[column]
        self._discs[self.turn] |= disc
        self.moves.append(column)
        self.san.append(square_name(disc))
        self.turn = not self.turn

    def ending(self) -> Ending | None:
        for colour, discs in self._discs.items():
            if has_four(discs):
                return loss_for(not colour, "four in a row")
        if len(self.moves) == COLUMNS * ROWS:
            return Ending(GameResult.DRAW, "full board")
        return at_cap(len(self.moves), self._rules)

    def choices(self, bot: str | None) -> list[str]:
        """List the columns from which a bot picks. The greedy one wins at once if it can."""
        landings, discs = self._landings(), self._discs[self.turn]
        wins = [column for column, disc in landings.items() if has_four(discs | disc)]
        return wins if wins and bot == "greedy" else list(landings)

    def _landings(self) -> dict[str, int]:
        occupied = sum(self._discs.values())
        discs = {name: landing(occupied, column) for column, name in enumerate(_COLUMN_NAMES)}
        return {name: disc for name, disc in discs.items() if disc}
