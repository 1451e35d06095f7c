"""End a game early when both engines agree on how it will end."""

import chess

from tabiya.engines.search import Search
from tabiya.play.game import DRAW, Ending, loss_for
from tabiya.play.settings import Rules

ADJUDICATED_WIN, ADJUDICATED_DRAW = "adjudicated win", "adjudicated draw"
MATE_CP = 1_000_000


class Adjudicator:
    """Counts the plies in a row for which the scores have told the same story."""

    def __init__(self, rules: Rules) -> None:
        self._win, self._draw = rules.adjudicate_win, rules.adjudicate_draw
        self._plies_behind = dict.fromkeys(chess.COLORS, 0)
        self._plies_level = 0

    def judge(self, search: Search | None, plies: int) -> Ending | None:
        """Hear the search behind the latest of the game's `plies`. No score breaks every run."""
        if not (self._win or self._draw):
            return None
        lines = search.lines() if search else []
        for_white = lines[0].score.white().score(mate_score=MATE_CP) if lines else None
        if win := self._win:
            for colour, sign in ((chess.WHITE, -1), (chess.BLACK, 1)):
                is_behind = for_white is not None and sign * for_white >= win.cp
                self._plies_behind[colour] = self._plies_behind[colour] + 1 if is_behind else 0
                if self._plies_behind[colour] >= 2 * win.moves:
                    return loss_for(colour, ADJUDICATED_WIN)
        if draw := self._draw:
            is_level = for_white is not None and abs(for_white) <= draw.cp
            self._plies_level = self._plies_level + 1 if is_level else 0
            if self._plies_level >= 2 * draw.moves and plies >= 2 * draw.from_move:
                return Ending(DRAW, ADJUDICATED_DRAW)
        return None
