"""Start a game at odds of moves, such as `1. e4 -- 2. d4`, from the position after its passes."""

from tabiya.games.pgn.spellings import NULL_MOVES, UnreadableError, in_english
from tabiya.games.pgn.starts import start_of


def count_free_plies(words: list[str]) -> int:
    """Count the plies up to the last pass of a side that has not yet moved.

    >>> count_free_plies(["e4", "--", "d4", "e6"]), count_free_plies(["e4", "e5", "--"])
    (2, 0)
    """
    ply = int(bool(words) and words[0] not in NULL_MOVES)
    first = ply
    while ply < len(words) and words[ply] in NULL_MOVES:
        ply += 2
    return ply - 1 if ply > first else 0


def fen_after(words: list[str], fen: str, variant: str) -> str:
    """Play moves and passes from the position that a game's tags give."""
    import chess  # Here, as few games need it.

    if (start := start_of(fen, variant)).refusal:
        raise UnreadableError(start.refusal)
    board = chess.Board(start.fen, chess960=start.chess960)
    for ply, word in enumerate(words, 1):
        if word in NULL_MOVES and board.is_check():
            raise UnreadableError(f"ply {ply}: a side in check cannot pass. Check the free moves")
        try:
            board.push_san("--" if word in NULL_MOVES else in_english([word])[0][0])
        except (ValueError, UnreadableError):
            raise UnreadableError(f"ply {ply}: a free move is illegal. Check it") from None
    return board.fen()
