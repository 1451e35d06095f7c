"""A move's practical score: what it can expect against the replies that the opponent would find."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from chess.engine import PovScore

from tabiya.decisions.examine import probe, with_lines
from tabiya.decisions.turns import GameTurns
from tabiya.engines.analysis import Analyst
from tabiya.engines.query import Query
from tabiya.explore.situation import Line, Situation
from tabiya.forecast.model import ForecastModel
from tabiya.human.model import MoveModel
from tabiya.rules.results import POINTS
from tabiya.runtime import defaults

MOST_REPLIES = 6  # The likeliest, with the engine's best, stand for all.


def practical_scores(
    situation: Situation,
    moves: Sequence[str],
    people: MoveModel,
    forecaster: ForecastModel,
    analyst: Analyst,
) -> pd.DataFrame:
    """Give the mover's expected score after each move, and the likeliest reply with its chance."""
    replies = _likely_replies(situation, moves, people, analyst)
    lines: list[Line] = replies["line"].tolist()
    chances = situation.chances_after(lines, _scores(situation, lines, analyst), forecaster)
    for_mover = (chances if situation.board.turn else chances[:, ::-1]) @ POINTS
    by_move = replies.assign(weighted=for_mover * replies["chance"]).groupby("uci")
    return pd.DataFrame(
        {
            "practical_score": by_move["weighted"].sum() / by_move["chance"].sum(),
            "likely_reply": by_move["reply"].first(),
            "reply_probability": by_move["chance"].first(),
        }
    )


def analysed_turns(situation: Situation, lines: Sequence[Line], analyst: Analyst) -> GameTurns:
    """Take the turn after each line, with the engine's lines, which a blend reads."""
    queries = [Query.of(situation.board_after(line)) for line in lines]
    return with_lines(
        situation.turns_after(lines), analyst.analyse(queries), probe(queries, analyst)
    )


def _likely_replies(
    situation: Situation, moves: Sequence[str], people: MoveModel, analyst: Analyst
) -> pd.DataFrame:
    boards = {move: situation.board_after((move,)) for move in moves}
    going = [move for move in moves if not boards[move].is_game_over()]
    rows: list[tuple[str, Line, str | None, float]]
    rows = [(move, (move,), None, 1.0) for move in moves if move not in going]
    if going:
        turns = analysed_turns(situation, [(move,) for move in going], analyst)
        for turn, (move, chances) in enumerate(zip(going, people(turns), strict=True)):
            legal = turns.moves_on(boards[move], turn)
            likeliest = np.argsort(-chances[: len(legal)])[:MOST_REPLIES]
            for column in dict.fromkeys([*likeliest, turns.analysis.ranks[turn].argmin()]):
                reply = legal[column]
                rows.append((move, (move, reply.uci()), boards[move].san(reply), chances[column]))
    return pd.DataFrame(rows, columns=["uci", "line", "reply", "chance"])


def _scores(situation: Situation, lines: list[Line], analyst: Analyst) -> list[PovScore | None]:
    best_line = analyst.using(analyst.method.probe(defaults.ANALYSIS_DEPTH))
    found = best_line.analyse([Query.of(situation.board_after(line)) for line in lines])
    return [best[0].score if best else None for best in found]
