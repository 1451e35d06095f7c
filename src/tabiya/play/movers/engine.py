"""The moves that a UCI engine makes in a game."""

from dataclasses import replace
from random import Random

import chess

from tabiya.engines.limits import Clocks
from tabiya.engines.uci import Engine
from tabiya.play.game import Game
from tabiya.play.movers.choice import Choice, legal_uci, pick_by_softmax
from tabiya.play.players import Player
from tabiya.rules.scores import for_mover


class EngineMover:
    """An engine that plays one side of one game. What is said is added to `log`, if given."""

    def __init__(
        self, player: Player, engine: Engine, random: Random, log: list[str] | None
    ) -> None:
        self._player, self._engine, self._random, self._log = player, engine, random, log
        self._limit = limit = player.spec.limit
        if skill := player.skill:
            self._limit = replace(limit, depth=min(skill.depth, limit.depth or skill.depth))
        self._go = self._limit.go_command()
        self._timeout_s = player.spec.timeout_s or limit.patience_s()
        # Stockfish looks back only for repetitions, and at depth 1 would spend a third of its time
        # reading old moves. Other engines, such as Lc0, may see more in them.
        self._whole_history = not player.engine_name.startswith("Stockfish")
        engine.process.log = log
        engine.new_game(player.options)

    def choose(self, game: Game, clocks: Clocks | None) -> Choice:
        board, go, timeout_s, player = game.board, self._go, self._timeout_s, self._player
        if clocks:
            go = self._limit.go_command(clocks)
            timeout_s += clocks.white_s if board.turn == chess.WHITE else clocks.black_s
            timeout_s += (player.spec.time_margin_ms or 0) / 1000
        opening = player.spec.opening_at(game.free_plies)
        # A process that plays both sides may have just played at the other's strength.
        self._engine.process.log = self._log
        self._engine.configure(player.opening_options if opening else player.options)
        search = self._engine.search(game.position(self._whole_history), board.turn, go, timeout_s)
        move = self._legal(search.best_move, board)
        if opening and (lines := search.lines()[: opening.best]):
            scores = [for_mover(line.score) for line in lines]
            drawn = lines[pick_by_softmax(scores, opening.temperature_cp, self._random)]
            move = self._legal(drawn.move or move, board)
        elif player.skill:
            move = self._legal(player.skill.choose(search, self._random), board)
        return Choice(move, search.seconds, search)

    def _legal(self, text: str, board: chess.Board) -> str:
        if move := legal_uci(text, board):
            return move
        cause = f"played {text[:20]!r}, which is not a legal move in {board.fen()}"
        raise self._engine.process.fault("illegal move", cause)
