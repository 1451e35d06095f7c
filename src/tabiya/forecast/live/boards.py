"""Forecast the games of one reading of a live source. Only those that changed are forecast anew."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import chess
import numpy as np
import pyarrow as pa

from tabiya.engines.analysis import Analyst
from tabiya.forecast.inputs.engine_evals import with_evals
from tabiya.forecast.inputs.timelines import Timelines
from tabiya.forecast.model import ForecastModel
from tabiya.forecast.prediction import coverage
from tabiya.forecast.prediction.batches import CHANCE_COLUMNS, rounded
from tabiya.forecast.prediction.turning_points import turning_points
from tabiya.games.filters import UNPLAYED
from tabiya.games.importing.tag_values import NO_OPPONENT
from tabiya.games.library.pool_notes import pool_assumptions
from tabiya.games.library.reader import HAS_BOT, ROUND, Library
from tabiya.games.pgn.spellings import awarded_result
from tabiya.report.tables import Row
from tabiya.rules.colours import BLACK, WHITE
from tabiya.rules.position import to_board
from tabiya.rules.results import RESULTS, UNDECIDED
from tabiya.runtime.answer import json_rows

_GAMES = f"""SELECT * EXCLUDE (game, tags, source, line, place), {HAS_BOT} AS has_bot,
    {ROUND} AS round, tags['Round'] AS round_tag, tags['Result'] AS result_tag,
    tags['WhiteTeam'] AS white_team, tags['BlackTeam'] AS black_team
    FROM games ORDER BY place"""
_SHOWN = ["white", "black", "white_elo", "black_elo", "round", "result", "white_team", "black_team"]
_ENDS_WITH_A_RESULT = re.compile(rb"(\*|1-0|0-1|1/2-1/2)\s*$")


class Pairing(NamedTuple):
    """What tells a board from the others, whatever its moves and its place in the file."""

    round: str | None
    white: str | None
    black: str | None
    repeat: int  # How many earlier games have the same round and names.


@dataclass(frozen=True)
class Board:
    game: dict[str, Any]  # As it was read.
    row: Row
    swings: list[Row]


@dataclass(frozen=True)
class Reading:
    boards: dict[Pairing, Board]
    unread: list[str]  # Why each game that was set aside was.
    is_whole: bool  # Whether the text ends as a game does.
    cautions: list[str]


@dataclass(frozen=True)
class BoardReader:
    model: ForecastModel
    analyst: Analyst | None

    def read(self, library: Library, text: bytes, known: dict[Pairing, Board]) -> Reading:
        """Read the library that was made of `text`."""
        batch = _with_forfeits(library.read(_GAMES))
        games = batch.to_pylist()
        pairings = _pairings(games)
        is_new = [
            p not in known or known[p].game != g for p, g in zip(pairings, games, strict=True)
        ]
        new = iter(self._forecast(batch.filter(is_new)) if any(is_new) else [])
        boards = {p: next(new) if n else known[p] for p, n in zip(pairings, is_new, strict=True)}
        unread = library.read("SELECT line, reason FROM set_aside").to_pylist()
        seen = self.model.card.coverage
        gaps = coverage.cautions(coverage.outside(batch, seen), seen) if games else []
        return Reading(
            boards,
            [f"line {each['line']}: {each['reason']}" for each in unread],
            bool(_ENDS_WITH_A_RESULT.search(text.replace(b"\0", b"")[-200:])),
            pool_assumptions(library) + gaps,
        )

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
            outcome = RESULTS.index(game["result"])
            now = chances[last] if outcome == UNDECIDED else np.eye(len(CHANCE_COLUMNS))[outcome]
            board = to_board(games.games.positions[last])
            row = {name: game[name] for name in _SHOWN} | {
                "ply": game["plies"],
                **dict(zip(CHANCE_COLUMNS, now.tolist(), strict=True)),
                "position": board.epd(),
                "last_move": game["moves"][-1] if game["moves"] else None,
                **_clocks(game, board.turn),
            }
            own = [_labelled(each, game) for each in swings if each["game"] == number]
            boards.append(Board(game, row, own))
        return boards


def _with_forfeits(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Give unplayed games the results that they count as. A double forfeit is left out."""
    games = []
    for game in batch.to_pylist():
        if game["termination"] != UNPLAYED:
            games.append(game)
        elif result := awarded_result(game["result_tag"] or ""):
            nobody = [s for s in ("white", "black") if NO_OPPONENT.fullmatch(game[s] or "")]
            games.append(game | {"result": result} | dict.fromkeys(nobody))
    return pa.RecordBatch.from_pylist(games, batch.schema)


def _pairings(games: list[dict[str, Any]]) -> list[Pairing]:
    seen, pairings = Counter[Any](), []
    for game in games:
        names = (game["round_tag"], game["white"], game["black"])
        pairings.append(Pairing(*names, seen[names]))
        seen[names] += 1
    return pairings


def _labelled(swing: Row, game: dict[str, Any]) -> Row:
    number, by_black = divmod(chess.Board(game["start_fen"]).ply() + swing["ply"] + 1, 2)
    return swing | {"label": f"{number}{'…' if by_black else '.'}{swing['move']}"}


def _clocks(game: dict[str, Any], turn: int) -> Row:
    """Give each side's clock after its last move that has one."""
    latest_first = (game["clocks_s"] or [])[::-1]
    own = {colour: latest_first[colour == turn :: 2] for colour in (WHITE, BLACK)}
    return {
        name: next((seconds for seconds in own[colour] if seconds is not None), None)
        for name, colour in (("white_clock_s", WHITE), ("black_clock_s", BLACK))
    }
