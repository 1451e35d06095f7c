"""Play batches of games, and deal with engine faults."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import chess

from tabiya.engines.process import EngineError
from tabiya.engines.running import EnginePool, worker_engines
from tabiya.play.game import Result, loss_for
from tabiya.play.table import Pairing, Table, play_out

ATTEMPTS = 3
# A network nears its full speed with 8 positions. A kill loses the batch, so it is no larger.
LEAST_TOGETHER, MOST_TOGETHER, NODES_A_BATCH = 8, 64, 1024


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


def in_batches(pairings: Iterable[Pairing], most: int = MOST_TOGETHER) -> Iterator[list[Pairing]]:
    """Gather networks' games. Any other goes alone, so that it is kept as soon as it ends."""
    gathered: list[Pairing] = []
    for pairing in pairings:
        if not _can_share(pairing):
            yield [pairing]
            continue
        gathered.append(pairing)
        nodes = max(pairing.white.spec.nodes or 1, pairing.black.spec.nodes or 1)
        if len(gathered) >= min(most, MOST_TOGETHER, max(LEAST_TOGETHER, NODES_A_BATCH // nodes)):
            yield gathered
            gathered = []
    if gathered:
        yield gathered


def _can_share(pairing: Pairing) -> bool:
    # An engine's process remembers its game, and so can play only one at a time.
    white, black = pairing.white.spec, pairing.black.spec
    return bool(white.net or black.net) and not (white.engine or black.engine)


def play_batch(pairings: Sequence[Pairing]) -> list[Played]:
    """Play games in a worker, whose engines stay running for its next batch."""
    if not all(map(_can_share, pairings)):
        return [play(pairing, worker_engines()) for pairing in pairings]
    tables = list(map(Table, pairings))
    for table in tables:
        for colour in chess.COLORS:
            table.seat(colour, worker_engines())
    play_out(tables)
    return [Played(table.pairing.number, _finished(table), ()) for table in tables]


def play(pairing: Pairing, engines: EnginePool) -> Played:
    """Play one game. After a fault it starts again with a new engine, or is forfeited."""
    faults: list[Fault] = []
    game = None
    while game is None and len(faults) < ATTEMPTS:
        game = _attempt(pairing, engines, faults)
    return Played(pairing.number, game, tuple(faults))


def _attempt(pairing: Pairing, engines: EnginePool, faults: list[Fault]) -> FinishedGame | None:
    table = Table(pairing)
    for colour in chess.COLORS:
        try:
            table.seat(colour, engines)
        except EngineError as error:  # Never a forfeit: the game has not begun.
            faults.append(Fault(pairing.player(colour).name, 0, error.kind, str(error)))
            return None
    try:
        play_out([table])
    except EngineError as error:
        at_fault, plies = table.game.turn, len(table.game.moves)
        faults.append(Fault(pairing.player(at_fault).name, plies, error.kind, str(error)))
        if pairing.rules.on_fault == "retry":
            return None
        table.ending = loss_for(at_fault, "forfeit")
    return _finished(table)


def _finished(table: Table) -> FinishedGame:
    assert table.ending, "the game was played out"
    return FinishedGame(
        moves=" ".join(table.game.moves),
        san=" ".join(table.game.san),
        plies=len(table.game.moves),
        result=table.ending.result,
        termination=table.ending.termination,
        finished_at=datetime.now(UTC).isoformat(timespec="seconds"),
        seconds=table.seconds,
    )
