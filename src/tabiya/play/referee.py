"""Play a game to its end: seat the players, run the clocks, and deal with engine faults."""

import atexit
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from random import Random

import chess

from tabiya.engines.limits import Clocks
from tabiya.engines.process import EngineError
from tabiya.play.adjudication import Adjudicator
from tabiya.play.connect_four import ConnectFour
from tabiya.play.engine_pool import EnginePool
from tabiya.play.game import Ending, Game, Result, loss_for
from tabiya.play.movers import EngineMover, Mover, RandomMover, SlippingMover
from tabiya.play.players import Player
from tabiya.play.settings import Rules, parse_clock
from tabiya.play.starts import Opening

ATTEMPTS = 3


@dataclass(frozen=True)
class Pairing:
    """One game to be played."""

    number: int
    opening: Opening
    white: Player
    black: Player
    rules: Rules
    seed: int
    random_moves: Mapping[chess.Color, float] = field(default_factory=dict)

    def player(self, colour: chess.Color) -> Player:
        return self.white if colour == chess.WHITE else self.black


@dataclass(frozen=True)
class FinishedGame:
    """Moves are separated by spaces, and include the forced ones."""

    moves: str
    san: str
    plies: int
    result: Result
    termination: str
    finished_at: str
    seconds: float


@dataclass(frozen=True)
class Fault:
    player: str
    plies: int
    kind: str
    message: str


@dataclass(frozen=True)
class Played:
    """What came of a pairing. `game` is None if every attempt ended in a fault."""

    number: int
    game: FinishedGame | None
    faults: tuple[Fault, ...]


_worker_engines = EnginePool()
atexit.register(_worker_engines.close)


def play_batch(pairings: Sequence[Pairing]) -> list[Played]:
    """Play games in a worker, whose engines stay running for its next batch."""
    return [play(pairing, _worker_engines) for pairing in pairings]


def play(pairing: Pairing, engines: EnginePool) -> Played:
    """Play one game. After a fault it starts again with a new engine, or is forfeited."""
    if pairing.rules.game == "connect4":
        return Played(pairing.number, _play_connect_four(pairing), ())
    faults: list[Fault] = []
    game = None
    while game is None and len(faults) < ATTEMPTS:
        game = _attempt(pairing, engines, faults)
    return Played(pairing.number, game, tuple(faults))


def _play_connect_four(pairing: Pairing) -> FinishedGame:
    game, started = ConnectFour(pairing.opening, pairing.rules), time.monotonic()
    bots = {colour: pairing.player(colour).spec.bot for colour in chess.COLORS}
    return _finished(game, game.play_out(bots, Random(pairing.seed)), started)


def _attempt(pairing: Pairing, engines: EnginePool, faults: list[Fault]) -> FinishedGame | None:
    game = Game(pairing.opening, pairing.rules)
    movers = {}
    for colour in chess.COLORS:
        try:
            movers[colour] = _seat(pairing, colour, engines)
        except EngineError as error:  # Never a forfeit: the game has not begun.
            faults.append(Fault(pairing.player(colour).name, 0, error.kind, str(error)))
            return None
    started = time.monotonic()
    try:
        ending = _play_out(game, movers, _GameClock(pairing), Adjudicator(pairing.rules))
    except EngineError as error:
        at_fault = game.board.turn
        faults.append(Fault(pairing.player(at_fault).name, len(game.moves), error.kind, str(error)))
        if pairing.rules.on_fault == "retry":
            return None
        ending = loss_for(at_fault, "forfeit")
    return _finished(game, ending, started)


def _finished(game: Game | ConnectFour, ending: Ending, started: float) -> FinishedGame:
    return FinishedGame(
        moves=" ".join(game.moves),
        san=" ".join(game.san),
        plies=len(game.moves),
        result=ending.result,
        termination=ending.termination,
        finished_at=datetime.now(UTC).isoformat(timespec="seconds"),
        seconds=time.monotonic() - started,
    )


def _seat(pairing: Pairing, colour: chess.Color, engines: EnginePool) -> Mover:
    player = pairing.player(colour)
    random = Random(2 * pairing.seed + colour)
    if player.spec.bot:
        return RandomMover(random)
    seat = colour if pairing.rules.processes == "separate" else "both"
    mover = EngineMover(player, engines.engine_for(player, seat), random)
    share = pairing.random_moves.get(colour)
    return SlippingMover(mover, share, random) if share else mover


class _GameClock:
    """The time left for each side that has a clock."""

    def __init__(self, pairing: Pairing) -> None:
        texts = {colour: pairing.player(colour).spec.clock for colour in chess.COLORS}
        controls = {colour: parse_clock(text) for colour, text in texts.items() if text}
        self._left_s = {colour: base for colour, (base, _) in controls.items()}
        self._increment_s = {colour: increment for colour, (_, increment) in controls.items()}

    def shown_to(self, mover: chess.Color) -> Clocks | None:
        if mover not in self._left_s:
            return None
        # UCI cannot say that the opponent has no clock, so it is then shown the mover's own.
        white, black = (side if side in self._left_s else mover for side in chess.COLORS)
        left, increment = self._left_s, self._increment_s
        return Clocks(left[white], left[black], increment[white], increment[black])

    def press(self, mover: chess.Color, seconds: float) -> bool:
        """Charge a move's time, and say whether it was made before the flag fell."""
        if mover not in self._left_s:
            return True
        in_time = seconds <= self._left_s[mover]
        self._left_s[mover] += self._increment_s[mover] - seconds
        return in_time


def _play_out(
    game: Game, movers: dict[chess.Color, Mover], clock: _GameClock, adjudicator: Adjudicator
) -> Ending:
    ending = game.ending()
    while ending is None:
        turn = game.board.turn
        choice = movers[turn].choose(game, clock.shown_to(turn))
        if not clock.press(turn, choice.seconds):
            return game.flag_fall()
        game.push(choice.move)
        ending = game.ending() or adjudicator.judge(choice.search, len(game.moves))
    return ending
