"""Say what a person would play in a position, or all along a game."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import chess
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tabiya.engines.analysis import analyst
from tabiya.engines.query import Query
from tabiya.games.positions import unfolded
from tabiya.games.ratings import USUAL_RATING, checked_rating
from tabiya.games.typed import choice_cautions, one_game, open_given
from tabiya.human.builtin import RATINGS
from tabiya.human.decisions import (
    BALANCED_CP,
    DEFAULT_DEPTH,
    FIRST_PLY,
    LAST_PLY,
    prepare_method,
    probe,
    with_lines,
)
from tabiya.human.display import LIKELY_MOVES, engines_first, move_table
from tabiya.human.model import MoveModel, Setting
from tabiya.human.prediction_page import Position, prediction_page
from tabiya.human.registry import load_model, load_regan
from tabiya.human.turns import Turns
from tabiya.report.result import Report
from tabiya.rules.replay import NO_MOVE
from tabiya.runtime.errors import InputError, check_count
from tabiya.runtime.files import PathName
from tabiya.runtime.progress import progress
from tabiya.stats.intervals import with_interval

CHART_RATINGS = np.arange(800, 2601, 100)
MOST_PLIES, LEAST_FOR_INTRINSIC = 600, 10


def predict_moves(
    games: PathName | None = None,
    out: PathName | None = None,
    *,
    moves: str | None = None,
    fen: str | None = None,
    game: int | None = None,
    ply: int | None = None,
    rating: int | None = None,
    model: str = "blend",
    engine: str | Sequence[str] = "stockfish",
    depth: int = DEFAULT_DEPTH,
    workers: int | None = None,
) -> Report:
    """Give every legal move's probability beside the engine's lines, after each ply of one game.

    That is the `game`th of `games`, or the typed `moves` from `fen`. The answer is for the position
    after `ply` plies, by default the last. A `rating` replaces both players' own.
    """
    check_count("game", game)
    rating = checked_rating("rating", rating)
    check_count("workers", workers)
    loaded, method = load_model(str(model)), prepare_method(engine, depth)
    with open_given(games, moves, fen, workers) as library:
        batch = one_game(library, game)
        cautions = loaded.cautions(method) + choice_cautions(library, game)
    about = batch.to_pylist()[0]
    boards, ratings = _boards(about), _ratings(about, rating, cautions)
    if ply is not None and not 0 <= ply < len(boards):
        raise InputError(f"--ply must be from 0 to {len(boards) - 1}: later, no one is to move.")
    plies, focus = np.arange(len(boards)), len(boards) - 1 if ply is None else ply
    pairs = np.array([ratings if board.turn else ratings[::-1] for board in boards], np.float32)
    with (
        analyst(method, workers) as running,
        progress("Analysing", len(boards), "positions") as advance,
    ):
        queries = list(map(Query.of, boards))
        analyses = running.analyse(queries, advance), probe(queries, running)
    turns = with_lines(Turns.at(unfolded(batch), 0 * plies, plies, pairs), *analyses)
    turns = replace(turns, unrecorded=min(boards[0].ply(), MOST_PLIES))
    if about["start_fen"] != chess.STARTING_FEN and focus < 2:
        cautions.append("The models also read the last moves. Give the game, for a better answer.")

    chances, was_played = loaded(turns), turns.games.moves[turns.rows] != NO_MOVE
    positions = [
        Position(
            board,
            move_table(turns, turn, board, chances[turn]),
            int(pairs[turn, 0]),
            played if was_played[turn] else None,
        )
        for turn, (board, played) in enumerate(zip(boards, turns.played().tolist(), strict=True))
    ]
    each = [
        p.table.assign(ply=turn, played=p.table.index == p.played)
        for turn, p in enumerate(positions)
    ]
    tables = {
        "moves": positions[focus].table.reset_index(drop=True),
        "by_rating": _by_rating(loaded, turns, focus, positions[focus].table),
        "plies": pd.concat(each, ignore_index=True),
        "players": _players(turns, was_played, about),
    }
    if len(tables["players"]):
        cautions += [f"For intrinsic ratings, {each}" for each in load_regan().cautions(method)]
    page = prediction_page(
        about,
        positions,
        focus,
        tables,
        f"Model: {loaded.name}. Engine: {Setting.of(method)}.",
        cautions,
    )
    return Report.write(page, tables, out, ["moves", "by_rating", "players"])


def _boards(about: dict[str, Any]) -> list[chess.Board]:
    """Give each position in which someone is to move."""
    board = chess.Board(about["start_fen"])
    if about["chess960"] or not board.is_valid():
        kind = "Chess960" if about["chess960"] else "a position that no game can reach"
        raise InputError(f"This is {kind}, and the models know standard chess alone.")
    if about["plies"] > MOST_PLIES:
        raise InputError(f"This game has {about['plies']:,} plies, and the limit is {MOST_PLIES}.")
    boards = [board.copy()]
    for move in about["moves"]:
        board.push_uci(move)
        boards.append(board.copy())
    if not (boards := [each for each in boards if any(each.legal_moves)]):
        raise InputError("There is no legal move in this position.")
    return boards


def _ratings(about: dict[str, Any], rating: int | None, cautions: list[str]) -> list[int]:
    own = [rating or about["white_elo"], rating or about["black_elo"]]
    ratings = [each or own[0] or own[1] or USUAL_RATING for each in own]
    if not all(own):
        cautions.append(f"A rating is missing, and is taken to be {ratings[0]}. Give --rating.")
    if not all(RATINGS[0] <= each <= RATINGS[1] for each in ratings):
        cautions.append("The models saw few players outside {} to {}.".format(*RATINGS))
    return ratings


def _by_rating(model: MoveModel, turns: Turns, focus: int, table: pd.DataFrame) -> pd.DataFrame:
    """Follow the moves that are likeliest at any rating, and the engine's first."""
    copies = turns[np.full(len(CHART_RATINGS), focus)]
    chances = model(replace(copies, ratings=np.tile(CHART_RATINGS[:, None].astype("f4"), 2)))
    likeliest = np.argsort(-chances.max(0)[: len(table)])[:LIKELY_MOVES]
    return pd.concat(
        pd.DataFrame(
            {
                "move": table["move"][column],
                "rating": CHART_RATINGS,
                "probability": chances[:, column],
            }
        )
        for column in dict.fromkeys([*likeliest, engines_first(table)])
    )


def _players(turns: Turns, was_played: NDArray[np.bool_], about: dict[str, Any]) -> pd.DataFrame:
    """Give the intrinsic rating of each side that made enough decisions."""
    is_balanced = abs(turns.analysis.values[:, 0]) <= BALANCED_CP
    counts = (
        was_played
        & is_balanced
        & np.isin(turns.age, range(FIRST_PLY, LAST_PLY + 1))
        & (turns.is_legal.sum(1) > 1)
    )
    rows, regan = [], load_regan()
    for colour, side in enumerate(("white", "black")):
        own = turns[counts & (turns.positions["turn"] == colour)]
        if len(own) >= LEAST_FOR_INTRINSIC:
            [estimate] = regan.intrinsic_ratings(own, own.played(), 0 * own.ply)
            head = {"player": about[side] or side.title(), "decisions": len(own)}
            rows.append(head | with_interval("intrinsic_rating", estimate))
    return pd.DataFrame(rows)
