"""Answer quickly about one position after another, with the models and the engine kept open."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, Self

import chess
import numpy as np
import pandas as pd
from chess.engine import PovScore

from tabiya.decisions.examine import prepare_analysis
from tabiya.decisions.turns import FloatArray, GameTurns
from tabiya.engines.analysis import MAX_DEPTH, Analyst
from tabiya.engines.analysis_cache import AnalysisCache
from tabiya.engines.limits import Limit
from tabiya.engines.query import Query
from tabiya.explore.practical import analysed_turns, practical_scores
from tabiya.explore.situation import Situation
from tabiya.forecast.model import load_forecast_model
from tabiya.forecast.prediction import coverage
from tabiya.games.ratings import USUAL_RATING
from tabiya.human.predicted_position import LIKELY_MOVES
from tabiya.human.registry import load_move_model
from tabiya.report.tables import PERCENT, WHOLE, Column, plain_table
from tabiya.runtime import defaults
from tabiya.runtime.answer import Answer, json_rows
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.local import thread_pool
from tabiya.runtime.parameters import check_count, parameter, takes_numpy_numbers

ENGINES = 2  # So that a new position need not wait for a deep search of the last one.
_MOVE_COLUMNS = ["move", "uci", "fen", "probability", "engine_rank", "eval_cp", "mate"]
_MOVE_COLUMNS += ["practical_score", "likely_reply", "reply_probability"]


@dataclass(frozen=True, repr=False, eq=False)
class ExploredPosition(Answer):
    """One position between two people. Its frame has a row for each legal move, likeliest first.

    Each has its `probability` among people, and the `fen` after it. With a depth, the candidates
    also have an `eval_cp` or a `mate` from White's side, an `engine_rank`, the mover's
    `practical_score` and the opponent's `likely_reply`.

    Attributes:
        fen: The position.
        ending: How the game has ended, such as "checkmate", or None.
        result: The result of that ending, such as "1-0", or None.
        draw_claim: "threefold repetition" or "fifty moves", if a draw can be claimed.
        chances: Those of a win for White, a draw and a win for Black.
        depth: That of the engine's lines, or None.
        cautions: How the game differs from those that the models learnt from.
    """

    fen: str
    ending: str | None
    result: str | None
    draw_claim: str | None
    chances: list[float]
    depth: int | None
    cautions: list[str]
    _moves: pd.DataFrame

    def draw_move(self, seed: int) -> str | None:
        """Draw a move, in UCI, as people would choose it. There is none once the game is over."""
        if self.ending:
            return None
        return str(
            self._moves["uci"].sample(weights=self._moves["probability"], random_state=seed).item()
        )

    def __str__(self) -> str:
        columns = [
            Column("Move", "move"),
            Column("People %", "probability", PERCENT),
            Column("Centipawns", "eval_cp", WHOLE),
            Column("Practical %", "practical_score", PERCENT),
        ]
        lines = ["White {:.0%}, a draw {:.0%}, Black {:.0%}.".format(*self.chances)]
        lines += [self.ending or plain_table(self._moves.head(LIKELY_MOVES), columns)]
        return "\n".join(lines + [f"Caution: {caution}" for caution in self.cautions])

    def to_frame(self) -> pd.DataFrame:
        return self._moves.copy()

    def to_dict(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return fields | {"moves": json_rows(self._moves)}


class Explorer:
    """Looks at one position after another, quickly. Several threads may share one.

    Use it in a `with` block, which keeps its engine running.

    Args:
        engine: The UCI engine's name, its path, or its command as a list. With None, there is none.

    Example:
        >>> import tabiya
        >>> with tabiya.Explorer(engine=None) as explorer:
        ...     position = explorer.explore(["e4", "e5", "Nf3"], white_elo=1900, black_elo=1400)
        >>> position.to_frame()["move"][0], position.chances[0] > position.chances[2]
        ('Nc6', True)
    """

    def __init__(self, engine: str | Sequence[str] | None = defaults.ENGINE) -> None:
        self._settings = prepare_analysis(engine, defaults.ANALYSIS_DEPTH) if engine else None
        self._people, self._blend = map(load_move_model, ("builtin", "blend:builtin"))
        self._forecaster, self._closer = load_forecast_model(), ExitStack()
        self._pool = self._closer.enter_context(thread_pool(ENGINES))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._closer.close()

    @takes_numpy_numbers
    def explore(
        self,
        moves: Sequence[str] = (),
        *,
        fen: str | None = None,
        white_elo: int = USUAL_RATING,
        black_elo: int = USUAL_RATING,
        pool: str = "lichess",
        time_control: str | None = None,
        clocks_s: Sequence[float | None] = (),
        white_clock_s: float | None = None,
        black_clock_s: float | None = None,
        depth: int | None = None,
    ) -> ExploredPosition:
        """Give the chances, and what people play, after these `moves` in SAN or UCI from `fen`.

        `clocks_s` has the mover's seconds left after each move, or None. `white_clock_s` and
        `black_clock_s` give the seconds left now, also for a bare `fen`. Beside one of those, a
        clock that is not known is taken to be full. With a `depth`, the engine informs both
        answers, and the candidate moves get its evaluations and practical scores.
        """
        check_count("depth", depth, MAX_DEPTH)
        if depth and not self._settings:
            raise InputError(f"{parameter('depth')} is for an engine, and there is none.")
        moves = moves.split() if isinstance(moves, str) else moves
        ratings, clocks_now = (white_elo, black_elo), (white_clock_s, black_clock_s)
        situation = Situation.of(fen, moves, ratings, pool, time_control, clocks_s, clocks_now)
        ending, table, score = situation.board.outcome(), pd.DataFrame(), None
        if not ending and depth and self._settings:
            with AnalysisCache.open() as cache:
                analyst = Analyst(self._settings, cache, self._pool)
                table, score = self._with_engine(situation, analyst, depth)
        elif not ending:
            turns = situation.turns_after([()])
            table = _legal_moves(situation.board, turns, self._people(turns))
        seen = self._forecaster.card.coverage
        cautions = coverage.cautions(coverage.outside(situation.game, seen), seen)
        return ExploredPosition(
            fen=situation.board.fen(),
            ending=ending.termination.name.lower().replace("_", " ") if ending else None,
            result=ending.result() if ending else None,
            draw_claim=None if ending else _draw_claim(situation.board),
            chances=situation.chances_after([()], [score], self._forecaster)[0].tolist(),
            depth=depth,
            cautions=[each.replace("In 1 game", "This game") for each in cautions],
            _moves=table.reindex(columns=_MOVE_COLUMNS),
        )

    def _with_engine(
        self, situation: Situation, analyst: Analyst, depth: int
    ) -> tuple[pd.DataFrame, PovScore]:
        """The blend reads the lines of its own depth, whatever the depth of those shown."""
        query = Query.of(situation.board)
        turns = analysed_turns(situation, [()], analyst)
        table = _legal_moves(situation.board, turns, self._blend(turns))
        deeper = analyst.using(replace(analyst.method, limit=Limit(depth=depth)))
        [best] = deeper.analyse([query])
        listed = [str(line.move) for line in best]
        others = [move for move in table["uci"][:LIKELY_MOVES] if move not in listed]
        lines = best + [
            each[0] for each in deeper.analyse([query._replace(only=m) for m in others])
        ]
        evals = pd.DataFrame(
            {
                "engine_rank": [*range(1, len(best) + 1), *[np.nan] * len(others)],
                "eval_cp": [line.score.white().score() for line in lines],
                "mate": [line.score.white().mate() for line in lines],
            },
            index=listed + others,
            dtype="Int64",
        )
        candidates = listed + others
        practical = practical_scores(situation, candidates, self._blend, self._forecaster, analyst)
        return table.join(evals, on="uci").join(practical, on="uci"), best[0].score


def _draw_claim(board: chess.Board) -> str | None:
    if board.is_repetition(3):
        return "threefold repetition"
    return "fifty moves" if board.is_fifty_moves() else None


def _legal_moves(board: chess.Board, turns: GameTurns, chances: FloatArray) -> pd.DataFrame:
    board, rows = board.copy(stack=False), []
    for move, chance in zip(turns.moves_on(board, 0), chances[0], strict=False):
        name = board.san_and_push(move)
        rows.append({"move": name, "uci": move.uci(), "fen": board.fen(), "probability": chance})
        board.pop()
    table = pd.DataFrame(rows)
    return table.sort_values("probability", ascending=False, kind="stable", ignore_index=True)
