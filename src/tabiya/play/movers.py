"""The move that a bot or an engine makes in a game."""

import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random
from typing import NamedTuple, TypeVar

import chess

from tabiya.engines.limits import Clocks
from tabiya.engines.search import Search
from tabiya.engines.uci import Engine
from tabiya.play.adjudication import MATE_CP
from tabiya.play.game import Game
from tabiya.play.players import Player

Item = TypeVar("Item")


def pick(items: Sequence[Item], random: Random) -> Item:
    """Choose at random. Unlike `Random.choice`, `random()` is promised to stay the same."""
    return items[int(random.random() * len(items))]


def pick_by_softmax(scores: Sequence[float], temperature: float, random: Random) -> int:
    """Choose an index, with the weight exp((score − best) / temperature)."""
    bounds = list(accumulate(math.exp((score - max(scores)) / temperature) for score in scores))
    return bisect(bounds, random.random() * bounds[-1], hi=len(bounds) - 1)


class Choice(NamedTuple):
    move: str  # In UCI, or the number of a column.
    seconds: float = 0.0
    search: Search | None = None


class EngineMover:
    """An engine that is seated for one game."""

    def __init__(self, player: Player, engine: Engine, random: Random) -> None:
        self._player, self._engine, self._random = player, engine, random
        self._limit = limit = player.spec.limit
        if skill := player.skill:
            self._limit = replace(limit, depth=min(skill.depth, limit.depth or skill.depth))
        self._go = self._limit.go_command()
        self._timeout_s = player.spec.timeout_s or limit.patience_s()
        # Stockfish looks back only for repetitions, and at depth 1 would spend a third of its time
        # reading old moves. Other engines, such as Lc0, may see more in them.
        self._whole_history = not player.engine_name.startswith("Stockfish")
        engine.new_game(player.options)

    def choose(self, game: Game, clocks: Clocks | None) -> Choice:
        board, go, timeout_s, player = game.board, self._go, self._timeout_s, self._player
        if clocks:
            go = self._limit.go_command(clocks)
            timeout_s += clocks.white_s if board.turn == chess.WHITE else clocks.black_s
        opening = player.spec.opening_at(game.free_plies)
        # A process that plays both sides may have just played at the other's strength.
        self._engine.configure(player.opening_options if opening else player.options)
        search = self._engine.search(game.position(self._whole_history), board.turn, go, timeout_s)
        move = self._legal(search.best_move, board)
        if opening and (lines := search.lines()[: opening.best]):
            scores = [line.score.relative.score(mate_score=MATE_CP) for line in lines]
            drawn = lines[pick_by_softmax(scores, opening.temperature_cp, self._random)]
            move = self._legal(drawn.move or move, board)
        elif player.skill:
            move = self._legal(player.skill.choose(search, self._random), board)
        return Choice(move, search.seconds, search)

    def _legal(self, text: str, board: chess.Board) -> str:
        try:
            if move := board.parse_uci(text):
                return move.uci()
        except ValueError:
            pass
        cause = f"played {text[:20]!r}, which is not a legal move in {board.fen()}"
        raise self._engine.process.fault("illegal move", cause)
