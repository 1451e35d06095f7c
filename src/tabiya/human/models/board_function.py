"""Use a plain function of a board and a rating as a model of people's moves."""

from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import chess
import numpy as np

from tabiya.decisions.turns import FloatArray, Turns
from tabiya.human.model import MoveModel
from tabiya.runtime.errors import InputError

MoveFunction = Callable[[chess.Board, int], Mapping[Any, float]]


class BoardFunction(MoveModel):
    """Calls the function for each turn. It names moves as `chess.Move` or in UCI."""

    def __init__(self, function: MoveFunction) -> None:
        self.name, self._function = getattr(function, "__name__", type(function).__name__), function

    def predict(self, turns: Turns) -> FloatArray:
        chances = np.zeros(turns.legal.shape)
        for turn, row in enumerate(chances):
            board = turns.board(turn)
            legal = [board.uci(move) for move in turns.moves_on(board, turn)]
            returned = self._function(board.copy(), round(float(turns.ratings[turn, 0])))
            if not isinstance(returned, Mapping):
                raise self._error(f"a {type(returned).__name__}", board)
            for move, chance in returned.items():
                uci = board.uci(move) if isinstance(move, chess.Move) else move
                if uci not in legal or not isinstance(chance, Real):
                    raise self._error(f"{uci!r}: {chance!r}", board)
                row[legal.index(uci)] += float(chance)
        return chances

    def _error(self, found: str, board: chess.Board) -> InputError:
        return InputError(
            f"The model {self} gave {found} in {board.fen()}. It must return a dict from legal "
            "moves, as `chess.Move` or in UCI, to their probabilities."
        )
