"""The position from which a game starts: a FEN, and moves that are forced from it.

>>> Opening.parse(moves="1. e4 c5 2. g1f3").moves
('e2e4', 'c7c5', 'g1f3')
"""

import re
from dataclasses import dataclass, replace
from typing import Self

import chess

from tabiya.runtime.errors import InputError

_MOVE_NUMBER = re.compile(r"(?<![\w-])\d+\s*(?:\.[\s.]*|…)|…|\.{3}")


class GameOverError(InputError):
    """A start leaves the players no game to play."""


@dataclass(frozen=True)
class Opening:
    """A position, and the moves that both players must make from it."""

    fen: str = chess.STARTING_FEN
    moves: tuple[str, ...] = ()  # UCI
    chess960: bool = False

    @classmethod
    def parse(
        cls,
        fen: str | None = None,
        moves: str = "",
        chess960: bool = False,
        plies: int | None = None,
    ) -> Self:
        """Check a FEN, and moves in SAN or UCI with or without numbers. The game must go on.

        With `plies`, only so many of the moves are taken.
        """
        board = legal_board(chess.STARTING_FEN if fen is None else fen, chess960)
        root = board.fen()
        if ending := board.outcome():
            raise GameOverError(f"the game is already over in this position: {_named(ending)}.")
        for word in _MOVE_NUMBER.sub(" ", moves.replace(",", " ")).split()[:plies]:
            place = _numbered(board, word)
            board.push(legal_move(board, word))
            if ending := board.outcome():
                raise GameOverError(f"{place} ends the game by {_named(ending)}. Stop before it.")
        return cls(root, tuple(move.uci() for move in board.move_stack), chess960)

    def root(self) -> chess.Board:
        """Return the board before the forced moves."""
        return chess.Board(self.fen, chess960=self.chess960)

    def board(self) -> chess.Board:
        """Return the board after the forced moves."""
        board = self.root()
        for move in self.moves:
            board.push_uci(move)
        return board

    def in_words(self) -> str:
        """Write the forced moves, after the position if it is not the initial one.

        >>> Opening.parse(moves="e4 c5 Nf3").in_words()
        '1.e4 c5 2.Nf3'
        """
        moves = self.root().variation_san(map(chess.Move.from_uci, self.moves)).replace(". ", ".")
        if self.fen == chess.STARTING_FEN:
            return moves or "initial position"
        return f"{self.fen} {moves}".strip()

    def mirrored(self) -> Self:
        """Swap the colours of the two armies.

        The same army stays on move, except in the initial position, whole or with pieces missing.
        There White always moves first, so a handicap is played with and without the first move.
        """
        board = self.root()
        mirror = board.mirror()
        at_home = board.piece_map().items() <= chess.Board().piece_map().items()
        if at_home and board.turn == chess.WHITE and not self.moves:
            mirror.turn = chess.WHITE
        flip_ranks = str.maketrans("12345678", "87654321")
        moves = tuple(move.translate(flip_ranks) for move in self.moves)
        return replace(self, fen=mirror.fen(), moves=moves)


def legal_board(fen: str, chess960: bool = False) -> chess.Board:
    """Read a FEN strictly: Stockfish checks nothing, and can crash on an impossible position."""
    try:
        board = chess.Board(fen, chess960=chess960)
    except ValueError as error:
        raise InputError(f"this is not a FEN: {error}.") from error
    if len(fen.split()) == 1:
        raise InputError(
            'the FEN does not say whose move it is. Add the rest, like "w KQkq - 0 1".'
        )
    status = board.status()
    if status == chess.Status.INVALID_CASTLING_RIGHTS:
        raise InputError(
            "the FEN gives a castling right to a king or rook that is not at home. "
            f'Did you mean "{board.fen()}", or to choose Chess960?'
        )
    if status:
        faults = ", ".join(str(flag.name).lower().replace("_", " ") for flag in status)
        raise InputError(f"the FEN is not a possible position: {faults}.")
    return board


def legal_move(board: chess.Board, word: str) -> chess.Move:
    place = _numbered(board, word)
    try:
        # This reads UCI too.
        move = board.parse_san(word.rstrip("!?"))
    except chess.AmbiguousMoveError:
        raise InputError(f"{place} could be made by two pieces. Add its file or rank.") from None
    except chess.InvalidMoveError:
        raise InputError(f"{place} is not a move in English SAN (Nf3) or UCI (g1f3).") from None
    except chess.IllegalMoveError:
        move = chess.Move.null()
    if not move:
        raise InputError(f"{place} is illegal in {board.fen()}. List both sides' moves in order.")
    return move


def _numbered(board: chess.Board, word: str) -> str:
    return f"{board.fullmove_number}{'.' if board.turn else '...'}{word}"


def _named(ending: chess.Outcome) -> str:
    return ending.termination.name.lower().replace("_", " ")
