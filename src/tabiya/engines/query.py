"""What an engine is asked about: a position, and perhaps one move in it.

>>> board = chess.Board()
>>> for move in ["Nf3", "Nf6", "Ng1"]:
...     _ = board.push_san(move)
>>> str(Query.of(board)._replace(only="f6g8"))
'rnbqkb1r/pppppppp/5n2/8/8/8/PPPPPPPP/RNBQKBNR b KQkq - 3 1 searchmoves f6g8'
>>> _ = board.push_san("Ng8")
>>> str(Query.of(board))
'rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1 moves g1f3 g8f6 f3g1 f6g8'
"""

from typing import NamedTuple

import chess

_SHORTEST_CYCLE = 4  # In plies.


class Query(NamedTuple):
    fen: str
    moves: tuple[str, ...] = ()  # From `fen` to the position.
    only: str = ""  # The one move to search, if not all.

    @staticmethod
    def of(board: chess.Board) -> "Query":
        """Ask about a board, with its recent moves only if a position has occurred twice in them.

        Otherwise the moves do not affect the search, and without them games share their analysis.
        """
        if board.halfmove_clock < _SHORTEST_CYCLE:
            return Query(_fen_of(board))
        recent = board.copy(stack=board.halfmove_clock)
        moves = tuple(move.uci() for move in recent.move_stack)
        while recent.move_stack:
            if recent.is_repetition(2):
                return Query(_fen_of(recent.root()), moves)
            recent.pop()
        return Query(_fen_of(board))

    def __str__(self) -> str:
        return self.position + self.restriction

    @property
    def position(self) -> str:
        return f"{self.fen} moves {' '.join(self.moves)}" if self.moves else self.fen

    @property
    def restriction(self) -> str:
        return f" searchmoves {self.only}" if self.only else ""

    @property
    def turn(self) -> chess.Color:
        return (self.fen.split()[1] == "w") == (len(self.moves) % 2 == 0)

    def board(self, chess960: bool = False) -> chess.Board:
        board = chess.Board(self.fen, chess960=chess960)
        for move in self.moves:
            board.push_uci(move)
        return board


def _fen_of(board: chess.Board) -> str:
    """Write a FEN whose move number is 1, since that number does not affect the analysis."""
    return f"{board.epd()} {board.halfmove_clock} 1"
