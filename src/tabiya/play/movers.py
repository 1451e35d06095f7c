"""The move that a player makes in a game."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple, Protocol, TypeVar

import chess

from tabiya.engines.limits import Clocks
from tabiya.engines.search import Search
from tabiya.engines.uci import Engine
from tabiya.play.game import Game
from tabiya.play.players import Player

Item = TypeVar("Item")


def pick(items: Sequence[Item], random: Random) -> Item:
    """Choose at random. Unlike `Random.choice`, `random()` is promised to stay the same."""
    return items[int(random.random() * len(items))]


class Choice(NamedTuple):
    move: chess.Move
    seconds: float
    search: Search | None = None


class Mover(Protocol):
    """A player seated for one game."""

    def choose(self, game: Game, clocks: Clocks | None) -> Choice: ...


class RandomMover:
    def __init__(self, random: Random) -> None:
        self._random = random

    def choose(self, game: Game, clocks: Clocks | None) -> Choice:
        # The library's own order of moves is not promised to stay the same.
        return Choice(pick(sorted(game.board.legal_moves, key=chess.Move.uci), self._random), 0.0)


class EngineMover:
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
        board, go, timeout_s = game.board, self._go, self._timeout_s
        if clocks:
            go = self._limit.go_command(clocks)
            timeout_s += clocks.white_s if board.turn == chess.WHITE else clocks.black_s
        # A process that plays both sides may have just played at the other's strength.
        self._engine.configure(self._player.options)
        search = self._engine.search(game.position(self._whole_history), board.turn, go, timeout_s)
        move = self._legal(search.best_move, board)
        if skill := self._player.skill:
            move = self._legal(skill.choose(search, self._random), board)
        return Choice(move, search.seconds, search)

    def _legal(self, text: str, board: chess.Board) -> chess.Move:
        try:
            if move := board.parse_uci(text):
                return move
        except ValueError:
            pass
        cause = f"played {text[:20]!r}, which is not a legal move in {board.fen()}"
        raise self._engine.process.fault("illegal move", cause)


class SlippingMover:
    """A player with a known handicap: a share of its moves are random."""

    def __init__(self, mover: Mover, share: float, random: Random) -> None:
        self._mover, self._share, self._random = mover, share, random

    def choose(self, game: Game, clocks: Clocks | None) -> Choice:
        slips = self._random.random() < self._share
        return (RandomMover(self._random) if slips else self._mover).choose(game, clocks)
