"""In a worker: play a batch of games, and deal with their players' faults."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

import chess

from tabiya.engines.process import ATTEMPTS, EngineError
from tabiya.engines.running import EnginePool, worker_engines
from tabiya.play.game import loss_for
from tabiya.play.searches import MoveSearch, packed
from tabiya.play.seated_game import Pairing, SeatedGame, play_out
from tabiya.rules.results import GameResult


@dataclass(frozen=True)
class FinishedGame:
    """A game as it is recorded. Its moves are separated by spaces, and include the forced ones."""

    moves: str
    san: str
    plies: int
    result: GameResult
    termination: str
    finished_at: str
    seconds: float
    searches: bytes | None
    overrun_s: float | None


class Fault(NamedTuple):
    """A player's crash, hang or illegal move, after so many `plies` of the game of this number.

    `fen` and `moves` lead to its position. A game that was played again may have gone another way.
    """

    game: int
    player: str
    plies: int
    kind: str
    message: str
    fen: str | None = None
    moves: str | None = None


@dataclass(frozen=True)
class PairingResult:
    """What came of a pairing. `game` is None if every attempt ended in a fault."""

    number: int
    game: FinishedGame | None
    faults: tuple[Fault, ...]
    uci_logs: tuple[tuple[str, str], ...] = ()  # A player's name, and the text for its log.


def can_share_batch(pairing: Pairing) -> bool:
    """Say whether a game gains from being played beside others, and can be.

    A network is faster on many positions at once. But an engine's process can play only one game
    at a time, and a game that may end in a fault must be played alone, so that it can be retried.
    """
    both = (pairing.white.spec, pairing.black.spec)
    return any(spec.net for spec in both) and all(spec.net or spec.bot for spec in both)


def play_batch(pairings: Sequence[Pairing]) -> list[PairingResult]:
    """Play games in a worker, whose engines stay running for its next batch."""
    if not all(map(can_share_batch, pairings)):
        return [play(pairing, worker_engines()) for pairing in pairings]
    games = list(map(SeatedGame, pairings))
    for seated in games:
        for colour in chess.COLORS:
            seated.seat(colour, worker_engines())
    play_out(games)
    return [PairingResult(seated.pairing.number, _finished(seated), ()) for seated in games]


def play(pairing: Pairing, engines: EnginePool) -> PairingResult:
    """Play one game. After a fault it starts again with a new engine, or is forfeited."""
    faults: list[Fault] = []
    game, logs = None, list[tuple[str, str]]()
    while game is None and len(faults) < ATTEMPTS:
        game = _attempt(seated := SeatedGame(pairing), engines, faults)
        for colour, lines in seated.uci_logs.items():
            heading = f"# game {pairing.number}, as {chess.COLOR_NAMES[colour].title()}"
            logs.append((pairing.player(colour).name, "\n".join([heading, *lines, ""])))
    return PairingResult(pairing.number, game, tuple(faults), tuple(logs))


def _attempt(seated: SeatedGame, engines: EnginePool, faults: list[Fault]) -> FinishedGame | None:
    pairing = seated.pairing

    def record(error: EngineError, at_fault: chess.Color, plies: int) -> None:
        name = pairing.player(at_fault).name
        position = pairing.opening.fen, " ".join(seated.game.moves[:plies])
        faults.append(Fault(pairing.number, name, plies, error.kind, str(error), *position))

    for colour in chess.COLORS:
        try:
            seated.seat(colour, engines)
        except EngineError as error:  # Never a forfeit: the game has not begun.
            record(error, colour, plies=0)
            return None
    try:
        play_out([seated])
    except EngineError as error:
        record(error, seated.game.turn, len(seated.game.moves))
        if pairing.rules.on_fault == "retry":
            return None
        seated.ending = loss_for(seated.game.turn, "forfeit")
    return _finished(seated)


def _finished(seated: SeatedGame) -> FinishedGame:
    assert seated.ending, "the game was played out"
    return FinishedGame(
        moves=" ".join(seated.game.moves),
        san=" ".join(seated.game.san),
        plies=len(seated.game.moves),
        result=seated.ending.result,
        termination=seated.ending.termination,
        finished_at=datetime.now(UTC).isoformat(timespec="seconds"),
        seconds=seated.seconds,
        searches=packed([MoveSearch.of(*each) for each in seated.searches]),
        overrun_s=seated.overrun_s,
    )
