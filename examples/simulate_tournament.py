"""Write `simulated-tournament.pgn`: a round robin among models of people, one of them with help.

Run it as `python examples/simulate_tournament.py > examples/simulated-tournament.pgn`. It needs
Maia-1 (`tabiya nets get`), and `stockfish` on the path.
"""

from itertools import combinations

import chess.engine
import chess.pgn
import numpy as np

import tabiya

RATINGS = dict(zip("ABCDEFGH", range(1850, 1100, -100), strict=True))
HELPED, HELP_RATE = "F", 0.6
PLIES, SEED = 160, 0


def human_move(
    model: tabiya.MoveModel, board: chess.Board, ratings: list[int], draw: float
) -> chess.Move:
    """Choose a move by its probability. `draw` is a random number from 0 to 1."""
    turns = tabiya.Turns.of_boards([board], [ratings])
    cumulative = model(turns)[0].cumsum()
    return turns.moves_on(board, 0)[np.searchsorted(cumulative, draw * cumulative[-1])]


def engine_move(engine: chess.engine.SimpleEngine, board: chess.Board) -> chess.Move:
    """Search as a screen does: five lines at depth 8, as if in a new game."""
    position, limit = board.copy(stack=False), chess.engine.Limit(depth=8)
    return engine.analyse(position, limit, multipv=5, game=object())[0]["pv"][0]


def pgn_of(pair: tuple[str, ...], board: chess.Board) -> str:
    game = chess.pgn.Game.from_board(board)
    game.headers.update(Event="Simulated tournament: no people played", TimeControl="600+0")
    for side, name in zip(("White", "Black"), pair, strict=True):
        game.headers.update({side: f"Simulated {name}", f"{side}Elo": str(RATINGS[name])})
    if board.is_repetition():
        game.headers["Result"] = "1/2-1/2"
    return game.accept(chess.pgn.StringExporter())


def main() -> None:
    pairs = [pair[:: (-1) ** n] for n, pair in enumerate(combinations(RATINGS, 2))]
    model = tabiya.load_move_model("maia1")
    draws = np.random.default_rng(SEED).random((PLIES, 2, len(pairs)))
    with chess.engine.SimpleEngine.popen_uci("stockfish") as engine:
        engine.configure({"Hash": 2})
        for number, pair in enumerate(pairs):
            board = chess.Board()
            for move_draw, help_draw in draws[:, :, number]:
                if board.is_game_over() or board.is_repetition():
                    break
                mover, opponent = pair if board.turn == chess.WHITE else pair[::-1]
                if mover == HELPED and help_draw < HELP_RATE:
                    board.push(engine_move(engine, board))
                else:
                    ratings = [RATINGS[mover], RATINGS[opponent]]
                    board.push(human_move(model, board, ratings, move_draw))
            print(pgn_of(pair, board), end="\n\n")


if __name__ == "__main__":
    main()
