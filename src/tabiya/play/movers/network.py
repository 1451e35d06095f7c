"""The moves that a network makes, in many games at once."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from tabiya.nets.network import load_network
from tabiya.nets.search.batched import SearchResult, SearchSettings, centipawns, search
from tabiya.nets.search.history import GameHistory
from tabiya.play.connect_four import ConnectFour
from tabiya.play.game import Game
from tabiya.play.movers.choice import Choice, pick_by_softmax
from tabiya.play.players import Player
from tabiya.play.settings import Rules
from tabiya.play.starts import Opening
from tabiya.rules.endings import AUTOMATIC_DRAWS, CLAIMED_DRAWS


class NetMover:
    """A network that plays one side of one game."""

    def __init__(self, player: Player, opening: Opening, rules: Rules, seed: int) -> None:
        spec, draws = player.spec, CLAIMED_DRAWS if rules.draws == "claimed" else AUTOMATIC_DRAWS
        self.network = load_network(Path(player.command[0]))
        self.settings = SearchSettings((spec.nodes or 1) - 1, spec.search or "gumbel", draws)
        self._spec, self._rules = spec, rules
        self._history = GameHistory.of(opening.fen, chess960=opening.chess960)
        self._noise, self._random = np.random.default_rng(seed), Random(seed)

    @staticmethod
    def choose_together(
        movers: Sequence["NetMover"], games: Sequence[Game | ConnectFour]
    ) -> list[Choice]:
        """Choose a move in each game, in one search. All movers share a network and settings."""
        histories = [
            mover._updated_history(game) for mover, game in zip(movers, games, strict=True)
        ]
        noises = [mover._noise for mover in movers]
        results = search(movers[0].network, movers[0].settings, histories, noises)
        return [
            Choice(history.name_of(result.children["move"][mover._index(result, game.free_plies)]))
            for mover, game, history, result in zip(movers, games, histories, results, strict=True)
        ]

    def _updated_history(self, game: Game | ConnectFour) -> GameHistory:
        if self._rules.position == "fen" and isinstance(game, Game):
            return GameHistory.of(game.board.fen(), chess960=game.board.chess960)
        for name in game.moves[self._history.plies :]:
            self._history.push(self._history.move_named(name))
        return self._history

    def _index(self, result: SearchResult, free_plies: int) -> int:
        if not (opening := self._spec.opening_at(free_plies)):
            temperature = self._spec.temperature
            return (
                self._drawn(result.children["prior"], temperature) if temperature else result.choice
            )
        best = result.best(opening.best)
        if not self.settings.simulations:  # No move has a value yet, so the policy weighs them.
            return best[self._drawn(result.children["prior"][best], 1)]
        scores = [centipawns(result.value(index)) for index in best]
        return best[pick_by_softmax(scores, opening.temperature_cp, self._random)]

    def _drawn(self, priors: NDArray[np.float32], temperature: float) -> int:
        with np.errstate(divide="ignore"):  # A prior may have been rounded to 0.
            return pick_by_softmax(np.log(priors).tolist(), temperature, self._random)
