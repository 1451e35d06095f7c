"""A game in progress, and the laws that end it.

>>> game = Game(Opening.parse(moves="f3 e5 g4"), Rules())
>>> game.play("d8h4")
>>> game.ending()
Ending(result=<GameResult.BLACK_WINS: '0-1'>, termination='checkmate')
"""

from collections import Counter
from typing import NamedTuple

import chess

from tabiya.play.settings import Rules
from tabiya.play.starts import Opening
from tabiya.rules.results import GameResult

PLIES_PER_ROOT = 12  # Writing a FEN costs about as much as an engine spends on reading 12 moves.


class Ending(NamedTuple):
    result: GameResult
    termination: str


class _Root(NamedTuple):
    """A position from which an engine is sent the moves, and the ply at which it stood."""

    position: str
    ply: int


class _DrawRule(NamedTuple):
    repetitions: int
    by_repetition: str
    quiet_plies: int
    by_quiet_plies: str


_DRAW_RULES = {
    "claimed": _DrawRule(3, "threefold repetition", 100, "fifty moves"),
    "automatic": _DrawRule(5, "fivefold repetition", 150, "seventy-five moves"),
}


def loss_for(colour: chess.Color, termination: str) -> Ending:
    return Ending(GameResult.loss_for(colour), termination)


def at_cap(plies: int, rules: Rules) -> Ending | None:
    if plies < rules.max_plies:
        return None
    return Ending(GameResult.DRAW if rules.at_cap == "draw" else GameResult.UNFINISHED, "ply cap")


class Game:
    """Holds the board and the moves so far, the forced ones included."""

    def __init__(self, opening: Opening, rules: Rules) -> None:
        self.board = opening.root()
        self.moves: list[str] = []
        self.san: list[str] = []
        self._rules = rules
        self._draw_rule = _DRAW_RULES[rules.draws]
        root = "startpos" if opening.fen == chess.STARTING_FEN else f"fen {opening.fen}"
        self._root = self._recent_root = _Root(root, ply=0)
        self._layouts = Counter([self._layout()])
        self.free_plies = -len(opening.moves)  # The plies since the last forced move.
        for move in opening.moves:
            self.play(move)

    @property
    def turn(self) -> chess.Color:
        return self.board.turn

    def choices(self, bot: str | None) -> list[str]:
        """List the moves from which a bot picks, sorted, as python-chess may change its order."""
        return sorted(move.uci() for move in self.board.legal_moves)

    def play(self, uci: str) -> None:
        ply, move = len(self.moves), chess.Move.from_uci(uci)
        self.free_plies += 1
        if ply - self._recent_root.ply >= PLIES_PER_ROOT and self.board.is_zeroing(move):
            self._recent_root = _Root(f"fen {self.board.fen()}", ply)
        self.moves.append(uci)
        self.san.append(self.board.san_and_push(move))
        self._layouts[self._layout()] += 1

    def position(self, whole_history: bool = True) -> str:
        """Return the text that follows UCI's `position`.

        Without `whole_history`, it may leave out moves before a capture or a pawn move, since no
        position from before one can recur.
        """
        if self._rules.position == "fen":
            return f"fen {self.board.fen()}"
        root, ply = self._root if whole_history else self._recent_root
        return f"{root} moves {' '.join(self.moves[ply:])}" if self.moves else root

    def ending(self) -> Ending | None:
        """Say how the game has ended, if it has.

        A draw counts once it is on the board, not a move before, when it could first be claimed.
        """
        board, rule = self.board, self._draw_rule
        if not any(board.generate_legal_moves()):
            in_check = board.is_check()
            return (
                loss_for(board.turn, "checkmate")
                if in_check
                else Ending(GameResult.DRAW, "stalemate")
            )
        if board.is_insufficient_material():
            return Ending(GameResult.DRAW, "insufficient material")
        if board.halfmove_clock >= rule.quiet_plies:
            return Ending(GameResult.DRAW, rule.by_quiet_plies)
        might_repeat = self._layouts[self._layout()] >= rule.repetitions
        if might_repeat and board.is_repetition(rule.repetitions):
            return Ending(GameResult.DRAW, rule.by_repetition)
        return at_cap(len(self.moves), self._rules)

    def flag_fall(self) -> Ending:
        """End the game on the mover's time. It is a draw if the other side could never mate."""
        if self.board.has_insufficient_material(not self.board.turn):
            return Ending(GameResult.DRAW, "time")
        return loss_for(self.board.turn, "time")

    def _layout(self) -> tuple[int, bool]:
        # Equal positions have equal layouts, so the slow test for repetition seldom has to run.
        return self.board.occupied, self.board.turn
