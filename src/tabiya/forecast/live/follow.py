"""Follow a growing PGN file or a broadcast, and forecast its games at each change."""

import time
from collections.abc import Generator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from tabiya.engines.analysis import AnalysisSettings, open_analyst
from tabiya.engines.limits import Limit
from tabiya.forecast.live.boards import Board, BoardReader
from tabiya.forecast.live.memory import BoardMemory
from tabiya.forecast.live.mending import mend
from tabiya.forecast.live.sources import LiveSource, open_source
from tabiya.forecast.live.state import LiveForecast
from tabiya.forecast.model import ForecastModel, load_forecast_model
from tabiya.games.library.reader import open_games
from tabiya.games.pools import given_pool
from tabiya.games.time_controls import given_time_control
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError, TabiyaError
from tabiya.runtime.monitor import Monitor
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import parameter, takes_numpy_numbers
from tabiya.runtime.progress import monitored_by, stop_if_cancelled
from tabiya.runtime.storage.encodings import check_encoding
from tabiya.runtime.storage.files import PathName
from tabiya.runtime.storage.scratch import scratch_folder
from tabiya.runtime.words import counted

NAP_S = 0.1  # A pause is taken in such pieces, so that it can be cancelled.
MOST_FAULTS_NAMED = 3


@takes_numpy_numbers
def follow_games(
    source: PathName,
    *,
    engine: str | Sequence[str] | None = None,
    model: PathName | ForecastModel | None = None,
    time_control: str | None = None,
    pool: str | None = None,
    encoding: str | None = None,
    server: str | None = None,
    workers: int | Workers | None = None,
    seed: int = 0,
) -> Generator[LiveForecast]:
    """Forecast live games at once, and again at each change, until you stop asking.

    While the source cannot be read, each board keeps its last good copy, and is marked as stale.

    Args:
        source: A PGN file that another program keeps writing, the address of a Lichess broadcast's
            round or tournament, or any address that serves PGN.
        engine: The name, path or command of a UCI engine, to add the evals that are missing.
        model: A folder that `train_forecast` wrote, or an open model. By default, the shipped one.
        time_control: One to use in place of the games' own, such as "600+5" or "90min+30s".
        pool: Whose ratings these are, such as "fide" or "chess.com". By default, the tags say.
        encoding: Of the PGN, such as "cp1251". By default UTF-8, or else Windows-1252.
        server: The address of a mirror, to use in place of Lichess's.
        workers: How many processes run the engine, or a `Workers`. By default, one for each core.
        seed: The simulated standings come from it.

    Returns:
        A generator of `LiveForecast`, which waits for each change.

    Example:
        >>> import tabiya
        >>> for state in tabiya.follow_games("round-3.pgn"):  # doctest: +SKIP
        ...     print(state.to_frame()[["white", "black", "p_white"]])
    """
    # A wrong option must not pass for a source that cannot be read just now.
    check_encoding(encoding)
    given_time_control(time_control)
    given_pool(pool)
    model = load_forecast_model(model)
    if model.needs_evals and not engine:
        raise InputError(f"This model needs evals. Add {parameter('engine')} stockfish.")
    limit = Limit(depth=defaults.FORECAST_DEPTH)
    analysis = AnalysisSettings.prepare(engine, 1, limit) if engine else None
    with (
        open_source(source, server) as opened,
        open_analyst(analysis, Workers.of(workers)) if analysis else nullcontext() as analyst,
        scratch_folder() as scratch,
    ):
        options = {"time_control": time_control, "pool": pool}
        reader = BoardReader(model, analyst)
        follower = _Follower(opened, reader, scratch / "live.pgn", options, encoding)
        while True:
            if follower.look():
                yield follower.state(seed)
            _pause(opened.pause_s)


@dataclass
class _Follower:
    source: LiveSource
    reader: BoardReader
    copy: Path  # Where the mended text is put, to be imported.
    options: dict[str, str | None]
    encoding: str | None = None
    memory: BoardMemory = field(default_factory=BoardMemory)
    text: bytes | None = None
    outage: str | None = None  # Why the source could not be fetched.
    fault: str | None = None  # What is wrong with the text.
    cautions: list[str] = field(default_factory=list)

    def look(self) -> bool:
        """Fetch the source, and tell whether anything has changed."""
        before = self.text, self.outage
        try:
            text, self.outage = self.source.read(), None
        except TabiyaError as error:
            if isinstance(error, InputError) and self.text is None:
                raise
            self.outage = str(error)
            return self.outage != before[1]
        if text != self.text:
            self._read(text)
        return self.memory.forget_removed(time.monotonic()) or before != (self.text, self.outage)

    def state(self, seed: int) -> LiveForecast:
        faulty = [each for each in self.memory.boards.values() if each.fault and not each.is_void]
        problems = _faults([each for each in faulty if each.is_stuck], "is stuck")
        if missing := len(self.memory.missing_since):
            problems.append(f"The source lacks {counted(missing, 'game')} just now.")
        problem = self.outage or self.fault or " ".join(problems) or None
        finished = _faults([each for each in faulty if each.is_over], "counts, but its moves stop")
        return LiveForecast.of(
            self.memory, problem, self.cautions + finished, bool(self.outage), seed
        )

    def _read(self, text: bytes) -> None:
        self.text = text
        try:
            mended = mend(text, self.encoding)
            self.copy.write_bytes(mended.pgn)
            # An import's notes would come again at each move.
            with (
                monitored_by(Monitor()),
                open_games(self.copy, Workers(1), **self.options) as games,
            ):
                reading = self.reader.read(games, self.memory.boards)
        except InputError as error:
            cause = str(error).replace(str(self.copy), "The source")
            self.fault = cause if text.strip() else "The source is empty just now."
            self.memory.update({}, is_whole=False, now=time.monotonic())
            return
        self.memory.update(reading.boards, mended.is_whole, time.monotonic())
        self.cautions, self.fault = reading.cautions, None


def _faults(boards: list[Board], consequence: str) -> list[str]:
    """Name the games that cannot be read in full, in a sentence each."""
    sentences = [
        f"{each.row['white'] or '?'} – {each.row['black'] or '?'} {consequence}: {each.fault}."
        for each in boards[:MOST_FAULTS_NAMED]
    ]
    if others := len(boards) - len(sentences):
        sentences.append(f"The same holds for {counted(others, 'other game')}.")
    return sentences


def _pause(seconds: float) -> None:
    for _ in range(round(seconds / NAP_S)):
        stop_if_cancelled()
        time.sleep(NAP_S)
