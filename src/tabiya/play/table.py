"""Games in progress, with their players seated, and played move by move side by side."""

import time
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TYPE_CHECKING

import chess

from tabiya.engines.running import EnginePool
from tabiya.play.adjudication import Adjudicator
from tabiya.play.clock import GameClock
from tabiya.play.connect_four import ConnectFour
from tabiya.play.game import Game
from tabiya.play.movers import Choice, EngineMover, pick
from tabiya.play.players import Player
from tabiya.play.settings import Rules
from tabiya.play.starts import Opening

if TYPE_CHECKING:
    from tabiya.play.net_mover import NetMover


@dataclass(frozen=True)
class Pairing:
    """One game to be played. A side makes its share of `random_moves` at random."""

    number: int
    opening: Opening
    white: Player
    black: Player
    rules: Rules
    seed: int
    random_moves: Mapping[chess.Color, float] = field(default_factory=dict)

    def player(self, colour: chess.Color) -> Player:
        return self.white if colour == chess.WHITE else self.black


class Table:
    def __init__(self, pairing: Pairing) -> None:
        self.pairing, rules = pairing, pairing.rules
        is_chess = rules.game != "connect4"
        self.game = (Game if is_chess else ConnectFour)(pairing.opening, rules)
        self.ending, self.seconds = self.game.ending(), 0.0
        self._seeds = {colour: 2 * pairing.seed + colour for colour in chess.COLORS}
        self._randoms = {colour: Random(seed) for colour, seed in self._seeds.items()}
        if not is_chess:  # Its two bots draw from one stream.
            self._randoms = dict.fromkeys(chess.COLORS, Random(pairing.seed))
        self._engines: dict[chess.Color, EngineMover] = {}
        self.networks: dict[chess.Color, NetMover] = {}
        self._clock = GameClock({side: pairing.player(side).spec.clock for side in chess.COLORS})
        self._adjudicator = Adjudicator(rules)

    def seat(self, colour: chess.Color, engines: EnginePool) -> None:
        player, rules = self.pairing.player(colour), self.pairing.rules
        if player.spec.engine:
            # Players who differ only in strength or in search limits take turns on one process.
            seat = colour if rules.processes == "separate" else "both"
            use = player.fingerprint, frozenset(player.spec.options.items()), seat
            engine = engines.get(player.command, use, player.spec.timeout_s or 0)
            self._engines[colour] = EngineMover(player, engine, self._randoms[colour])
        elif player.spec.net:
            from tabiya.play.net_mover import NetMover  # Here, as it loads Numba.

            self.networks[colour] = NetMover(
                player, self.pairing.opening, rules, self._seeds[colour]
            )

    def choose(self) -> Choice | None:
        """Give the next move, or None if it is for a network to find."""
        game, turn = self.game, self.game.turn
        bot, random = self.pairing.player(turn).spec.bot, self._randoms[turn]
        share = self.pairing.random_moves.get(turn)
        if bot or (share and random.random() < share):
            return Choice(pick(game.choices(bot), random))
        if turn in self._engines and isinstance(game, Game):
            return self._engines[turn].choose(game, self._clock.shown_to(turn))
        return None

    def make(self, choice: Choice) -> None:
        game = self.game
        if isinstance(game, Game) and not self._clock.press(game.turn, choice.seconds):
            self.ending = game.flag_fall()
            return
        game.play(choice.move)
        self.ending = game.ending() or self._adjudicator.judge(choice.search, len(game.moves))


def play_out(tables: Sequence[Table]) -> None:
    """Play to the end. A network is asked about all its games at once, and they share the time."""
    while going := [table for table in tables if table.ending is None]:
        started = time.monotonic()
        waiting: dict[Hashable, list[Table]] = {}
        for table in going:
            if choice := table.choose():
                table.make(choice)
            else:
                mover = table.networks[table.game.turn]
                waiting.setdefault((mover.network, mover.method), []).append(table)
        for alike in waiting.values():
            movers = [table.networks[table.game.turn] for table in alike]
            choices = movers[0].choose_together(movers, [table.game for table in alike])
            for table, choice in zip(alike, choices, strict=True):
                table.make(choice)
        share = (time.monotonic() - started) / len(going)
        for table in going:
            table.seconds += share
