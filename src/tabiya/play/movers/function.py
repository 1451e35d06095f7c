"""The moves that a user's Python function makes in a game."""

import pickle
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random

from tabiya.engines.limits import Clocks
from tabiya.engines.process import EngineError
from tabiya.play.function_snapshot import FunctionSnapshot
from tabiya.play.game import Game
from tabiya.play.movers.choice import Choice, legal_uci


class FunctionMover:
    """A function that plays one side of one game. It is a fresh copy, so games are independent."""

    def __init__(self, snapshot: FunctionSnapshot, random: Random, sees_history: bool) -> None:
        with _exceptions_as_faults("while it was being loaded in a worker"):
            self._function = pickle.loads(snapshot.pickled)
        self._keywords = {"random": random} if snapshot.takes_random else {}
        self._sees_history = sees_history

    def choose(self, game: Game, clocks: Clocks | None) -> Choice:
        position = game.board.fen()
        with _exceptions_as_faults(f"in {position}"):
            returned = self._function(game.board.copy(stack=self._sees_history), **self._keywords)
        if move := legal_uci(str(returned), game.board):
            return Choice(move)
        cause = f"returned {returned!r:.60}, which is not a legal move in {position}"
        raise EngineError("illegal move", cause)


@contextmanager
def _exceptions_as_faults(when: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"line {frame.lineno} ({frame.name})"
        raise EngineError("crash", f"raised {error!r:.300} at {place}, {when}") from None
