"""Open the `history` argument of a command, and say how many games it helps."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tabiya.forecast.model import ForecastModel
from tabiya.games.library.reader import Library, open_games
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import parameter
from tabiya.runtime.storage.files import PathName


def check_history(history: PathName | None, models: Iterable[ForecastModel]) -> None:
    """Refuse a history that no model would read."""
    if history is not None and not any(model.card.reads_pools for model in models):
        raise InputError(
            f"This model does not read a player's history. Leave out {parameter('history')}, or "
            "use the shipped model or one that `tabiya forecast train` writes now."
        )


@contextmanager
def open_history(
    history: PathName | None,
    opened: Iterable[tuple[PathName, Library]],
    workers: Workers | None,
    encoding: str | None,
    time_control: str | None,
    pool: str | None,
) -> Iterator[Library | None]:
    """Open the earlier games, unless they are among the paths that are `opened` already."""
    if history is None:
        yield None
        return
    for path, library in opened:
        if Path(path).resolve() == Path(history).resolve():
            yield library
            return
    with open_games(history, workers, encoding, time_control, pool) as library:
        yield library


def history_cautions(with_history: int, games: int) -> list[str]:
    if with_history == games:
        return []
    return [
        f"In {games - with_history:,} of {games:,} games, neither player has an earlier game in "
        f"{parameter('history')}. That takes a date, and the same name, venue and speed."
    ]
