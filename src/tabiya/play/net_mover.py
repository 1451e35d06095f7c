"""The moves that a network makes, in many games at once."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np

from tabiya.nets.line import Line
from tabiya.nets.network import load_network
from tabiya.nets.search import Method, Verdict, centipawns, search
from tabiya.play.connect_four import ConnectFour
from tabiya.play.game import Game
from tabiya.play.movers import Choice, pick_by_softmax
from tabiya.play.players import Player
from tabiya.play.settings import Rules
from tabiya.play.starts import Opening
from tabiya.rules.endings import AUTOMATIC_DRAWS, CLAIMED_DRAWS


class NetMover:
    """A network that is seated for one game."""

    def __init__(self, player: Player, opening: Opening, rules: Rules, seed: int) -> None:
        spec, draws = player.spec, CLAIMED_DRAWS if rules.draws == "claimed" else AUTOMATIC_DRAWS
        self.network = load_network(Path(player.command[0]))
        self.method = Method((spec.nodes or 1) - 1, spec.search or "gumbel", draws)
        self._spec, self._rules = spec, rules
        self._line = Line.of(opening.fen, chess960=opening.chess960)
        self._noise, self._random = np.random.default_rng(seed), Random(seed)

    @staticmethod
    def choose_together(
        movers: Sequence["NetMover"], games: Sequence[Game | ConnectFour]
    ) -> list[Choice]:
        """Move in each game. The movers all have one network and one method."""
        lines = [mover._follow(game) for mover, game in zip(movers, games, strict=True)]
        noises = [mover._noise for mover in movers]
        verdicts = search(movers[0].network, movers[0].method, lines, noises)
        return [
            Choice(line.name_of(verdict.children["move"][mover._index(verdict, game.free_plies)]))
            for mover, game, line, verdict in zip(movers, games, lines, verdicts, strict=True)
        ]

    def _follow(self, game: Game | ConnectFour) -> Line:
        if self._rules.position == "fen" and isinstance(game, Game):
            return Line.of(game.board.fen(), chess960=game.board.chess960)
        for name in game.moves[self._line.plies :]:
            self._line.push(self._line.move_named(name))
        return self._line

    def _index(self, verdict: Verdict, free_plies: int) -> int:
        if not (opening := self._spec.opening_at(free_plies)):
            return verdict.choice
        best = verdict.best(opening.best)
        if not self.method.simulations:  # No move has a value yet, so the policy weighs them.
            logits = np.log(verdict.children["prior"][best]).tolist()
            return best[pick_by_softmax(logits, 1, self._random)]
        scores = [centipawns(verdict.value(index)) for index in best]
        return best[pick_by_softmax(scores, opening.temperature_cp, self._random)]
