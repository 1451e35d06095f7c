"""Say what a person would play in a position, or all along a game."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import chess
import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.decisions.examine import (
    move_values,
    prepare_analysis,
    probe,
    with_lines,
)
from tabiya.decisions.turns import FloatArray, GameTurns, Turns
from tabiya.engines.analysis import Analyst, open_analyst
from tabiya.engines.query import Query
from tabiya.games.library.arguments import choice_cautions, one_game, open_given
from tabiya.games.library.pool_notes import pool_assumptions, pool_gaps, pools_in_words
from tabiya.games.pools import RatingPool
from tabiya.games.ratings import MAX_RATING, USUAL_RATING
from tabiya.human.continuation import continued
from tabiya.human.decision_filter import MOVELENS_DECISIONS
from tabiya.human.model import FittedAnalysis, MoveModel
from tabiya.human.models.features import FIRST_RATINGS
from tabiya.human.models.think_time import QUANTILE_COLUMNS
from tabiya.human.pages.prediction import prediction_page
from tabiya.human.predicted_position import LIKELY_MOVES, PredictedPosition
from tabiya.human.registry import AnyMoveModel, load_move_model, load_regan
from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.rules.colours import BLACK, WHITE
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import check_count, parameter, takes_numpy_numbers
from tabiya.runtime.progress import progress
from tabiya.runtime.storage.files import PathName
from tabiya.stats.intervals import with_interval

CHART_RATINGS = {
    RatingPool.LICHESS: (800, 2600),
    RatingPool.CHESS_COM: (800, 3000),
    RatingPool.FIDE: (1400, 2800),
    RatingPool.OLD_FIDE: (1000, 2800),
    RatingPool.NATIONAL: (1000, 2800),
}
MAX_PLIES = 600
MIN_FOR_INTRINSIC = 10  # The decisions that a side needs for an intrinsic rating.


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MovePrediction(Report):
    """What a person would play. Its frame has a row for each legal move of one position.

    The tables are `moves`, `by_rating` (the likeliest moves at other ratings), `plies` (the moves
    of every position), `players` (the intrinsic ratings, if there are enough decisions) and
    `think_times` (quantiles of the seconds that a person would take, if the model gives them).

    Attributes:
        positions: Every position of the game, each with its `board` and its table of `moves`.
        ply: Which of those the answer is about.
        players: White's name, and Black's.
        ratings: The ratings that the model was given for White and Black.
        setting: The rating pool and the speed that it was given, in words.
        model: The model's name.
        analysis: The engine and its depth.
        cautions: What limits the result.
    """

    main_tables = ("moves", "by_rating", "players", "think_times")
    other_tables = ("plies",)

    positions: list[PredictedPosition]
    ply: int
    players: list[str]
    ratings: list[int]
    setting: str
    model: str
    analysis: FittedAnalysis
    cautions: list[str]

    def _page(self) -> Page:
        return prediction_page(self)


@takes_numpy_numbers
def predict_moves(
    games: PathName | None = None,
    out: PathName | None = None,
    *,
    moves: str | None = None,
    fen: str | None = None,
    game: int | None = None,
    ply: int | None = None,
    rating: int | None = None,
    model: AnyMoveModel = defaults.MOVE_MODEL,
    engine: str | Sequence[str] = defaults.ENGINE,
    depth: int = defaults.ANALYSIS_DEPTH,
    workers: int | Workers | None = None,
    encoding: str | None = None,
    time_control: str | None = None,
    pool: str | None = None,
) -> MovePrediction:
    """Give every legal move's probability, beside the engine's lines, all along one game.

    Args:
        games: A PGN file or a library. Without it, give `moves` or `fen`.
        out: A folder for the page, its tables and its figures. By default, nothing is written.
        moves: The moves of a game, such as "e4 e5 Nf3". With `games`, they are played from
            that game's `ply` in place of its own, and the answer is for the position after them.
        fen: The position from which `moves` start. By default, the usual one.
        game: Which of the `games` to take, counted from 1. By default, the first.
        ply: The answer is for the position after this many plies. By default, the last.
        rating: A rating for both players, in place of their own.
        model: Anything that `load_move_model` takes.
        engine: The UCI engine's name, its path, or its command as a list.
        depth: How many plies deep the engine searches.
        workers: How many processes analyse, or a `Workers`. By default, one for each core.
        encoding: Of PGN files, such as "cp1251". By default UTF-8, or else Windows-1252.
        time_control: One to use in place of the game's own, such as "600+5" or "90min+30s".
        pool: Whose ratings these are, such as "fide" or "chess.com". By default, the tags say.

    Returns:
        The probabilities in that position, at other ratings, and in every other position.

    Example:
        >>> import tabiya
        >>> result = tabiya.predict_moves(moves="e4 e5 Nf3", rating=1500)  # doctest: +SKIP
        >>> result.to_frame()["move"][0]  # doctest: +SKIP
        'Nc6'
    """
    workers = Workers.of(workers)
    MovePrediction.check_out(out, games)
    check_count("game", game)
    check_count("rating", rating, MAX_RATING)
    loaded, settings = load_move_model(model), prepare_analysis(engine, depth)
    goes_on = games is not None and moves is not None
    typed = None if goes_on else moves
    with open_given(games, typed, fen, workers, encoding, time_control, pool) as library:
        batch = one_game(library, game)
        this_game = f"game = {batch['game'][0]}"
        setting = pools_in_words(library, this_game)
        cautions = loaded.cautions(settings) + choice_cautions(library, game)
        cautions += pool_assumptions(library, this_game) if games or time_control else []
    _check_standard(batch.to_pylist()[0])
    real_plies = ply if goes_on and ply is not None else batch["plies"][0].as_py()
    if goes_on:
        batch, ply = continued(batch, ply, str(moves)), None
    about = batch.to_pylist()[0]
    boards, ratings = _boards(about), _ratings(about, rating, cautions)
    if ply is not None and not 0 <= ply < len(boards):
        raise InputError(
            f"{parameter('ply')} must be from 0 to {len(boards) - 1}: later, no one is to move."
        )
    plies, focus = np.arange(len(boards)), len(boards) - 1 if ply is None else ply
    pairs = np.array([ratings if board.turn else ratings[::-1] for board in boards], np.float32)
    turns = GameTurns.in_batch(batch, 0 * plies, plies, pairs)
    turns = replace(turns, plies_before_start=min(boards[0].ply(), MAX_PLIES))
    with open_analyst(settings, workers, positions=len(boards)) as analyst:
        turns, positions = _analysed(turns, boards, focus, loaded, analyst)
    each = [
        p.moves.assign(ply=turn, played=p.moves.index == p.played)
        for turn, p in enumerate(positions)
    ]
    players = [about[side] or side.title() for side in ("white", "black")]
    tables = {
        "moves": positions[focus].moves.reset_index(drop=True),
        "by_rating": _by_rating(loaded, turns, focus, positions[focus], RatingPool(about["pool"])),
        "plies": pd.concat(each, ignore_index=True),
        "players": _players(turns[turns.ply < real_plies], players),
        "think_times": _think_times(loaded, turns, batch),
    }
    cautions += _model_cautions(loaded, batch, pairs[:1], focus, len(tables["think_times"]) > 0)
    if len(tables["players"]):
        cautions += [f"For intrinsic ratings, {each}" for each in load_regan().cautions(settings)]
    return MovePrediction(
        tables=tables,
        positions=positions,
        ply=focus,
        players=players,
        ratings=ratings,
        setting=setting,
        model=str(loaded),
        analysis=FittedAnalysis.of(settings),
        cautions=cautions,
    ).save(out)


def _model_cautions(
    model: MoveModel, game: pa.RecordBatch, ratings: FloatArray, focus: int, gives_times: bool
) -> Iterator[str]:
    """Say where this game is unlike those that the model learnt from."""
    yield from model.pool_cautions(game, ratings, "game")
    lowest, highest = FIRST_RATINGS
    if not model.coverage and (ratings.min() < lowest or ratings.max() > highest):
        yield f"The models saw few players outside {lowest} to {highest}."
    if game["start_fen"][0].as_py() != chess.STARTING_FEN and focus < 2:
        yield "The models also read the last moves. Give the game, for a better answer."
    if gives_times and pool_gaps(game, ratings, model.timed_coverage)["speed"][0]:
        yield (
            "The model saw no clocks at this speed in this pool, so it scales thinking times from "
            "other games."
        )


def _analysed(
    turns: GameTurns, boards: list[chess.Board], focus: int, model: MoveModel, analyst: Analyst
) -> tuple[GameTurns, list[PredictedPosition]]:
    """Predict each position. Every played move gets a value, as do the likely ones at `focus`."""
    queries = list(map(Query.of, boards))
    with progress("Analysing", len(boards), "positions") as advance:
        analyses = analyst.analyse(queries, advance)
    turns = with_lines(turns, analyses, probe(queries, analyst))
    chances, was_played = model(turns), turns.was_played
    positions = [
        PredictedPosition.of(turns, turn, board, chances, played if was_played[turn] else None)
        for turn, (board, played) in enumerate(zip(boards, turns.played().tolist(), strict=True))
    ]
    wanted = [(turn, p.played) for turn, p in enumerate(positions) if p.played is not None]
    wanted += [(focus, index) for index in positions[focus].moves.index[:LIKELY_MOVES]]
    values = move_values(
        [queries[turn] for turn, _ in wanted],
        [analyses[turn] for turn, _ in wanted],
        [positions[turn].moves["uci"][index] for turn, index in wanted],
        analyst,
    )
    for (turn, index), value in zip(wanted, values, strict=True):
        positions[turn] = positions[turn].with_values({index: value})
    return turns, positions


def _check_standard(about: dict[str, Any]) -> None:
    if about["chess960"] or not chess.Board(about["start_fen"]).is_valid():
        kind = "Chess960" if about["chess960"] else "a position that no game can reach"
        raise InputError(f"This is {kind}, and the models know standard chess alone.")


def _boards(about: dict[str, Any]) -> list[chess.Board]:
    """Give each position in which someone is to move."""
    board = chess.Board(about["start_fen"])
    if about["plies"] > MAX_PLIES:
        raise InputError(f"This game has {about['plies']:,} plies, and the limit is {MAX_PLIES}.")
    boards = [board.copy()]
    for move in about["moves"]:
        board.push_uci(move)
        boards.append(board.copy())
    if not (boards := [each for each in boards if any(each.legal_moves)]):
        raise InputError("There is no legal move in this position.")
    return boards


def _ratings(about: dict[str, Any], rating: int | None, cautions: list[str]) -> list[int]:
    """Return White's rating and Black's, and add to the `cautions` if they are doubtful."""
    own = [rating or about["white_elo"], rating or about["black_elo"]]
    ratings = [each or own[0] or own[1] or USUAL_RATING for each in own]
    if not all(own):
        cautions.append(
            f"A rating is missing, and is taken to be {ratings[0]}. Give {parameter('rating')}."
        )
    return ratings


def _by_rating(
    model: MoveModel, turns: Turns, focus: int, position: PredictedPosition, pool: RatingPool
) -> pd.DataFrame:
    """Predict, at each rating, the moves that are likeliest at any and the engine's first."""
    lowest, highest = CHART_RATINGS[pool]
    ratings = np.arange(lowest, highest + 1, 100)
    copies, names = turns[np.full(len(ratings), focus)], position.moves["move"]
    chances = model(replace(copies, ratings=np.tile(ratings[:, None].astype("f4"), 2)))
    likeliest = np.argsort(-chances.max(0)[: len(names)])[:LIKELY_MOVES]
    return pd.concat(
        pd.DataFrame({"move": names[each], "rating": ratings, "probability": chances[:, each]})
        for each in dict.fromkeys([*likeliest, position.engines_first])
    )


def _think_times(model: MoveModel, turns: GameTurns, game: pa.RecordBatch) -> pd.DataFrame:
    """Give the quantiles of each turn's thinking time, and the time that it took, if known."""
    if (quantiles := model.think_times(turns)) is None or np.isnan(quantiles).any():
        return pd.DataFrame()
    table = pd.DataFrame(quantiles.astype(float), columns=QUANTILE_COLUMNS)
    return table.assign(seconds=turns.seconds_taken(game)).round(1).reset_index(names="ply")


def _players(turns: GameTurns, players: list[str]) -> pd.DataFrame:
    """Give the intrinsic rating of each side that made enough decisions."""
    counts = turns.was_played & MOVELENS_DECISIONS.passes(turns)
    rows, regan = [], load_regan()
    for colour, player in zip((WHITE, BLACK), players, strict=True):
        own = turns[counts & (turns.positions["turn"] == colour)]
        if len(own) >= MIN_FOR_INTRINSIC:
            [estimate] = regan.intrinsic_ratings(own, own.played(), 0 * own.ply)
            head = {"player": player, "decisions": len(own)}
            rows.append(head | with_interval("intrinsic_rating", estimate))
    return pd.DataFrame(rows)
