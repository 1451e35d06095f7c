"""End a game early when both engines agree on how it will end."""

import chess

from tabiya.engines.search import SearchOutput
from tabiya.play.game import Ending, loss_for
from tabiya.play.settings import Rules
from tabiya.rules.results import GameResult
from tabiya.rules.scores import for_white

ADJUDICATED_WIN, ADJUDICATED_DRAW = "adjudicated win", "adjudicated draw"


class Adjudicator:
    """Counts the plies in a row in which the scores have shown a win, or a level game."""

    def __init__(self, rules: Rules) -> None:
        self._win, self._draw = rules.adjudicate_win, rules.adjudicate_draw
        self._plies_behind = dict.fromkeys(chess.COLORS, 0)
        self._plies_level = 0

    def judge(self, search: SearchOutput | None, plies: int) -> Ending | None:
        """Count the search for the game's last ply. A move without a score resets the counts."""
        if not (self._win or self._draw):
            return None
        lines = search.lines() if search else []
        white_cp = for_white(lines[0].score) if lines else None
        if win := self._win:
            for colour, sign in ((chess.WHITE, -1), (chess.BLACK, 1)):
                is_behind = white_cp is not None and sign * white_cp >= win.cp
                self._plies_behind[colour] = self._plies_behind[colour] + 1 if is_behind else 0
                if self._plies_behind[colour] >= 2 * win.moves:
                    return loss_for(colour, ADJUDICATED_WIN)
        if draw := self._draw:
            is_level = white_cp is not None and abs(white_cp) <= draw.cp
            self._plies_level = self._plies_level + 1 if is_level else 0
            if self._plies_level >= 2 * draw.moves and plies >= 2 * draw.from_move:
                return Ending(GameResult.DRAW, ADJUDICATED_DRAW)
        return None
