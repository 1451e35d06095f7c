"""Forecast the games of one reading of a live source. Only those that changed are forecast anew."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import chess
import pyarrow as pa

from tabiya.engines.analysis import Analyst
from tabiya.forecast.inputs.engine_evals import with_evals
from tabiya.forecast.inputs.timelines import Timelines
from tabiya.forecast.live.mending import FAULT_TAG
from tabiya.forecast.model import ForecastModel
from tabiya.forecast.prediction import coverage
from tabiya.forecast.prediction.batches import CHANCE_COLUMNS, rounded
from tabiya.forecast.prediction.turning_points import turning_points
from tabiya.games.filters import UNPLAYED
from tabiya.games.importing.tag_values import NO_OPPONENT
from tabiya.games.library.pool_notes import pool_assumptions
from tabiya.games.library.reader import HAS_BOT, ROUND, Library
from tabiya.games.pgn.spellings import awarded_result, is_forfeit
from tabiya.report.tables import Row
from tabiya.rules.colours import WHITE
from tabiya.rules.position import to_board
from tabiya.rules.results import RESULTS, UNDECIDED, GameResult
from tabiya.runtime.answer import json_rows

_TEAM = "nullif(nullif(trim(tags['{}Team']), ''), '?')"
# The tag Board, or else the 12 of the round "3.12".
_STATED_BOARD = r"""coalesce(try_cast(tags['Board'] AS USMALLINT),
    try_cast(regexp_extract(tags['Round'], '^\d+\.(\d+)$', 1) AS USMALLINT))"""
_GAMES = f"""SELECT * EXCLUDE (game, tags, source, line, place), {HAS_BOT} AS has_bot,
    {ROUND} AS round, tags['Round'] AS round_tag, {_STATED_BOARD} AS stated_board,
    tags['Result'] AS result_tag, tags['{FAULT_TAG}'] AS fault,
    {_TEAM.format("White")} AS white_team, {_TEAM.format("Black")} AS black_team
    FROM games ORDER BY place"""
_SHOWN = ["white", "black", "white_elo", "black_elo", "round", "result", "white_team", "black_team"]


class Pairing(NamedTuple):
    """What tells a board from the others, whatever its moves and its place in the file."""

    round: int | None
    round_tag: str | None
    stated_board: int | None
    white: str | None
    black: str | None
    repeat: int  # How many earlier games have all of these the same.


@dataclass(frozen=True)
class Board:
    game: dict[str, Any]  # As it was read.
    row: Row
    swings: list[Row]
    fault: str | None  # Why the source's later moves could not be read.

    @property
    def is_over(self) -> bool:
        return bool(self.game["result"] != GameResult.UNFINISHED)

    @property
    def is_void(self) -> bool:
        """Whether nobody scores by it, as after a double forfeit. It only holds its number."""
        return not self.is_over and _is_awarded(self.game)

    @property
    def is_stuck(self) -> bool:
        """Whether its chances are out of date. Those of a finished game never are."""
        return self.fault is not None and not self.is_over


@dataclass(frozen=True)
class Reading:
    boards: dict[Pairing, Board]
    cautions: list[str]


@dataclass(frozen=True)
class BoardReader:
    model: ForecastModel
    analyst: Analyst | None

    def read(self, library: Library, known: dict[Pairing, Board]) -> Reading:
        """Read the library that was made of a mended text."""
        batch = _with_forfeits(library.read(_GAMES))
        games = batch.to_pylist()
        pairings = _pairings(games)
        is_new = [
            p not in known or known[p].game != g for p, g in zip(pairings, games, strict=True)
        ]
        new = iter(self._forecast(batch.filter(is_new)) if any(is_new) else [])
        boards = {
            pairing: next(new) if changed else replace(known[pairing], fault=game["fault"])
            for pairing, game, changed in zip(pairings, games, is_new, strict=True)
        }
        seen = self.model.card.coverage
        gaps = coverage.cautions(coverage.outside(batch, seen), seen) if games else []
        return Reading(boards, pool_assumptions(library) + gaps)

    def _forecast(self, batch: pa.RecordBatch) -> list[Board]:
        games, checks_swings = Timelines.of(batch), self.model.card.checks_swings
        if self.analyst:
            games = with_evals(games, batch, self.analyst, rechecks=checks_swings)
        chances = rounded(self.model.run(games))
        numbered = batch.append_column("game", pa.array(range(len(batch))))
        swings = json_rows(turning_points(numbered, games, chances, checks_swings).round(3))
        boards = []
        for number, game in enumerate(batch.to_pylist()):
            last = games.games.offsets[number + 1] - 1
            is_going = game["result"] == GameResult.UNFINISHED
            now = chances[last].tolist() if is_going else _certain(game["result"])
            board = to_board(games.games.positions[last])
            row = {name: game[name] for name in _SHOWN} | {
                "ply": game["plies"],
                **dict(zip(CHANCE_COLUMNS, now, strict=True)),
                "position": board.epd(),
                "last_move": game["moves"][-1] if game["moves"] else None,
                **_clocks(game, board.turn),
            }
            own = [_labelled(each, game) for each in swings if each["game"] == number]
            boards.append(Board(game, row, own, game["fault"]))
        return boards


def _is_awarded(game: dict[str, Any]) -> bool:
    """Tell whether it is a bye or a forfeit, which may come after any number of moves."""
    return game["termination"] == UNPLAYED or is_forfeit(game["result_tag"] or "")


def _with_forfeits(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Give byes and forfeits the results that they count as."""
    games = batch.to_pylist()
    for game in filter(_is_awarded, games):
        game["result"] = awarded_result(game["result_tag"] or "") or game["result"]
        for side in ("white", "black"):
            if NO_OPPONENT.fullmatch(game[side] or ""):
                game[side] = None
    return pa.RecordBatch.from_pylist(games, batch.schema)


def _pairings(games: list[dict[str, Any]]) -> list[Pairing]:
    seen, pairings = Counter[Pairing](), []
    for game in games:
        first = Pairing(
            game["round"], game["round_tag"], game["stated_board"], game["white"], game["black"], 0
        )
        pairings.append(first._replace(repeat=seen[first]))
        seen[first] += 1
    return pairings


def _certain(result: str) -> list[float]:
    """Give the chances of a finished game."""
    return [float(result == each) for each in RESULTS[:UNDECIDED]]


def _labelled(swing: Row, game: dict[str, Any]) -> Row:
    number, by_black = divmod(chess.Board(game["start_fen"]).ply() + swing["ply"] + 1, 2)
    return swing | {"label": f"{number}{'…' if by_black else '.'}{swing['move']}"}


def _clocks(game: dict[str, Any], turn: int) -> Row:
    """Give each side's clock after its last move that has one."""
    latest_first = (game["clocks_s"] or [])[::-1]
    of_last_mover, of_next_mover = (
        next((seconds for seconds in own if seconds is not None), None)
        for own in (latest_first[0::2], latest_first[1::2])
    )
    if turn == WHITE:
        return {"white_clock_s": of_next_mover, "black_clock_s": of_last_mover}
    return {"white_clock_s": of_last_mover, "black_clock_s": of_next_mover}
