"""Give an engine's evals to the positions that have none."""

import chess
import numpy as np
import pyarrow as pa

from tabiya.engines.analysis import Analyst
from tabiya.engines.query import Query
from tabiya.forecast.inputs.timelines import TO_OLD_SCALE, Timelines, encoded_evals, rescaled
from tabiya.rules.endings import IN_PLAY
from tabiya.rules.scores import for_white


def with_evals(games: Timelines, batch: pa.RecordBatch, analyst: Analyst) -> Timelines:
    """Fill in the missing evals. Chess960 and games from an illegal position stay as they are."""
    wanted = np.isnan(games.evals) & (games.ply > 0) & (games.static.endings == IN_PLAY)
    queries = {}
    for number, game in enumerate(batch.select(["start_fen", "chess960", "moves"]).to_pylist()):
        first, end = games.games.offsets[number : number + 2]
        board = chess.Board(game["start_fen"])
        if wanted[first:end].any() and board.is_valid() and not game["chess960"]:
            for row, move in enumerate(game["moves"], first + 1):
                board.push(chess.Move.from_uci(move))
                if wanted[row]:
                    queries[row] = Query.of(board)
    centipawns, mates = np.zeros_like(games.evals), np.zeros_like(games.evals)
    for row, lines in zip(queries, analyst.analyse(list(queries.values())), strict=True):
        centipawns[row], mates[row] = for_white(lines[0].score), lines[0].score.white().mate() or 0
    # The engine is a recent one, so its evals need rescaling whatever the game's year.
    added = rescaled(encoded_evals(centipawns, mates), TO_OLD_SCALE / games.eval_scales[games.game])
    return games.changed(evals=np.where(wanted, added, games.evals))
