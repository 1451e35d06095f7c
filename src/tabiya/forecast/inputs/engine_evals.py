"""Give an engine's evals to the positions that have none."""

from collections.abc import Mapping
from dataclasses import replace

import chess
import numpy as np
import pyarrow as pa

from tabiya.engines.analysis import MAX_DEPTH, Analyst
from tabiya.engines.limits import Limit
from tabiya.engines.query import Query
from tabiya.forecast.inputs.running_means import earlier
from tabiya.forecast.inputs.timelines import (
    TO_OLD_SCALE,
    Timelines,
    encoded_evals,
    rescaled,
    win_chance,
)
from tabiya.rules.endings import IN_PLAY
from tabiya.rules.scores import for_white

SUSPECT_JUMP = 0.07  # In winning chance, from one ply to the next.
RECHECK_PLIES = 4


def with_evals(
    games: Timelines, batch: pa.RecordBatch, analyst: Analyst, rechecks: bool
) -> Timelines:
    """Fill in the missing evals. Chess960 and games from an illegal position stay as they are.

    With `rechecks`, an eval that jumps from the one before is searched again, deeper. Many such
    jumps come from the search's horizon, and not from the move. No later move has a say in this.
    """
    queries = _queries(games, batch)
    games = _analysed(games, queries, analyst)
    if not rechecks:
        return games
    chances = win_chance(games.scaled_evals)
    jumps = abs(chances - earlier(chances, games.ply, 1)) >= SUSPECT_JUMP
    depth = min((analyst.method.limit.depth or 0) + RECHECK_PLIES, MAX_DEPTH)
    deeper = analyst.using(replace(analyst.method, limit=Limit(depth=depth)))
    return _analysed(games, {row: query for row, query in queries.items() if jumps[row]}, deeper)


def _queries(games: Timelines, batch: pa.RecordBatch) -> dict[int, Query]:
    """Ask about each position that needs an eval, by its row."""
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
    return queries


def _analysed(games: Timelines, queries: Mapping[int, Query], analyst: Analyst) -> Timelines:
    centipawns, mates = np.full_like(games.evals, np.nan), np.zeros_like(games.evals)
    for row, lines in zip(queries, analyst.analyse(list(queries.values())), strict=True):
        centipawns[row], mates[row] = for_white(lines[0].score), lines[0].score.white().mate() or 0
    # The engine is a recent one, so its evals need rescaling whatever the game's year.
    added = rescaled(encoded_evals(centipawns, mates), TO_OLD_SCALE / games.eval_scales[games.game])
    return games.changed(evals=np.where(np.isnan(added), games.evals, added))
