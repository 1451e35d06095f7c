"""Let a causal language model score every legal move as the next word of the game's PGN."""

from collections.abc import Sequence

import chess
import numpy as np

from tabiya.decisions.turns import FloatArray, Turns, probabilities_from
from tabiya.human.model import LoadedModel
from tabiya.human.models.prediction_cache import cached_predictions
from tabiya.runtime.extras import require


class LanguageModel(LoadedModel):
    """`source` is a name on Hugging Face, or a folder."""

    chunk_size = 8

    def __init__(self, source: str) -> None:
        require("llm")
        from tabiya.human.models.word_scorer import WordScorer

        self.name, self._scorer = f"llm:{source}", WordScorer(source)

    def predict(self, turns: Turns) -> FloatArray:
        key = f"{self.name} {self._scorer.fingerprint}"
        return np.concatenate(
            [cached_predictions(key, self._run, c) for c in turns.chunks(self.chunk_size)]
        )

    def _run(self, turns: Turns) -> FloatArray:
        scores: list[float] = []
        for turn in range(len(turns)):
            board = turns.board(turn)
            words = [board.san(move) for move in turns.moves_on(board, turn)]
            scores += self._scorer.log_chances(prompt(board, turns.ratings[turn].tolist()), words)
        return probabilities_from(np.array(scores), turns.is_legal)


def prompt(board: chess.Board, ratings: Sequence[float]) -> str:
    """Write the game so far, without its result. `ratings` are the mover's and the opponent's.

    >>> print(prompt(chess.Board(), [1500, 1620]))
    [Event "Rated game"]
    [WhiteElo "1500"]
    [BlackElo "1620"]
    <BLANKLINE>
    1.
    """
    root, (white, black) = board.root(), ratings if board.turn else ratings[::-1]
    tags = {"Event": "Rated game", "WhiteElo": f"{white:.0f}", "BlackElo": f"{black:.0f}"}
    tags |= {} if root.fen() == chess.STARTING_FEN else {"FEN": root.fen()}
    number = f"{board.fullmove_number}." if board.turn else "" if board.move_stack else "1..."
    moves = f"{root.variation_san(board.move_stack)} {number}".strip()
    return "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{moves}"
