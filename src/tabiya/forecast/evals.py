"""Give an engine's evals to the positions that have none."""

import chess
import numpy as np
import pyarrow as pa

from tabiya.engines.analysis import Analyst
from tabiya.engines.query import Query
from tabiya.forecast.timelines import MATE_CP, MAX_EVAL_CP, TO_OLD_SCALE, Timelines, rescaled
from tabiya.rules.endings import IN_PLAY

DEFAULT_DEPTH = 10


def with_evals(games: Timelines, batch: pa.RecordBatch, analyst: Analyst) -> Timelines:
    """Games from an impossible position or of Chess960 stay as they are."""
    wanted = np.isnan(games.evals) & (games.ply > 0) & (games.glance.endings == IN_PLAY)
    queries = {}
    for number, game in enumerate(batch.select(["start_fen", "chess960", "moves"]).to_pylist()):
        first, end = games.games.offsets[number : number + 2]
        board = chess.Board(game["start_fen"])
        if wanted[first:end].any() and board.is_valid() and not game["chess960"]:
            for row, move in enumerate(game["moves"], first + 1):
                board.push(chess.Move.from_uci(move))
                if wanted[row]:
                    queries[row] = Query.of(board)
    added = np.full_like(games.evals, np.nan)
    for row, lines in zip(queries, analyst.analyse(list(queries.values())), strict=True):
        score = lines[0].score.white()
        limit = MATE_CP if score.is_mate() else MAX_EVAL_CP
        added[row] = np.clip(score.score(mate_score=MATE_CP), -limit, limit)
    # The engine is of today, whatever the game's year.
    added = rescaled(added, TO_OLD_SCALE / games.eval_scales[games.game])
    return games.changed(evals=np.where(wanted, added, games.evals))
