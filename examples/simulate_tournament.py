"""Write `simulated-tournament.pgn`: a round robin among models of people, one of them with help.

Run it as `python examples/simulate_tournament.py > examples/simulated-tournament.pgn`, with Maia-1.
It uses Tabiya's inner modules, which may change.
"""

from itertools import combinations

import chess.pgn
import numpy as np

from tabiya.engines.analysis import analyst
from tabiya.human.decisions import prepare_method
from tabiya.human.imitation import play_on
from tabiya.human.maia1 import Maia1

RATINGS = dict(zip("ABCDEFGH", range(1850, 1100, -100), strict=True))
HELPED, HELP_RATE = "F", 0.6
PLIES, SEED = 160, 0


def main() -> None:
    pairs = [pair[:: (-1) ** n] for n, pair in enumerate(combinations(RATINGS, 2))]
    boards = [chess.Board() for _ in pairs]
    ratings = np.float32([[RATINGS[name] for name in pair] for pair in pairs])
    help_rates = HELP_RATE * (np.array(pairs) == HELPED)
    with analyst(prepare_method("stockfish", 8)) as engine:
        play_on(boards, ratings, help_rates, Maia1(), engine, PLIES, SEED)
    for pair, board in zip(pairs, boards, strict=True):
        game = chess.pgn.Game.from_board(board)
        game.headers.update(Event="Simulated tournament: no people played", TimeControl="600+0")
        for side, name in zip(("White", "Black"), pair, strict=True):
            game.headers.update({side: f"Simulated {name}", f"{side}Elo": str(RATINGS[name])})
        if board.is_repetition():
            game.headers["Result"] = "1/2-1/2"
        print(game.accept(chess.pgn.StringExporter()), end="\n\n")


if __name__ == "__main__":
    main()
