"""Forecast games after every ply."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from tabiya.engines.analysis import MAX_DEPTH, Method, analyst
from tabiya.engines.limits import Limit
from tabiya.forecast import coverage
from tabiya.forecast.batches import PLIES_SCHEMA, Forecast, forecast_batch
from tabiya.forecast.evals import DEFAULT_DEPTH, with_evals
from tabiya.forecast.model import ForecastModel, load_model
from tabiya.forecast.prediction_page import GAMES_SHOWN, prediction_page
from tabiya.forecast.timelines import Timelines
from tabiya.games.library import HAS_BOT, SITE, Library, quoted
from tabiya.games.ratings import checked_rating
from tabiya.games.tags import time_control_of
from tabiya.games.typed import open_given
from tabiya.report.result import Report
from tabiya.runtime.errors import InputError, check_count
from tabiya.runtime.executor import open_pool, thread_pool
from tabiya.runtime.files import PathName, make_folder, replacing
from tabiya.runtime.progress import progress

GAMES_AT_ONCE, GAMES_PER_ENGINE = 400, 5
MOST_GAMES_KEPT = 10_000
LEAST_BASE_S = 15  # Less is surely meant as minutes.


class Forecasts(Report):
    """Its frame has a row for each ply. For very many games, it is read back from `out`."""

    def to_frame(self) -> pd.DataFrame:
        if self.path and "plies" not in self.tables:
            return pd.read_csv(self.path.parent / "tables" / "plies.csv")
        return self.tables["plies"].copy()


def forecast_games(
    games: PathName | None = None,
    out: PathName | None = None,
    *,
    moves: str | None = None,
    fen: str | None = None,
    white_elo: int | None = None,
    black_elo: int | None = None,
    time_control: str | None = None,
    use_evals: bool = True,
    engine: str | Sequence[str] | None = None,
    depth: int = DEFAULT_DEPTH,
    model: PathName | None = None,
    workers: int | None = None,
    cluster: str | None = None,
) -> Forecasts:
    """Give the chances of each result after every ply of `games`, or of typed `moves`.

    Ratings and a `time_control` such as "600+5" replace the games' own. Without `use_evals` the
    games' evals are ignored. An `engine` adds those that are missing.
    """
    check_count("workers", workers)
    check_count("depth", depth, MAX_DEPTH)
    if not engine and (cluster or depth != DEFAULT_DEPTH):
        raise InputError("--depth and --cluster are for the engine. Add --engine stockfish.")
    loaded, changes = load_model(model), _changes(white_elo, black_elo, time_control, use_evals)
    method = Method.prepare(engine, 1, Limit(depth=depth)) if engine else None
    with open_given(games, moves, fen, workers) as library:
        query, count, skipped, cautions = _selection(
            library, changes, loaded.needs_evals and not method
        )
        if not count:
            reason = (
                f" The first was skipped because {skipped['reason'][0]}." if len(skipped) else ""
            )
            raise InputError(f"{games or 'The moves'}: there is no game to forecast.{reason}")
        keeps_plies = not out or count <= MOST_GAMES_KEPT
        # The plies take their place last, as a report clears the tables of the one before it.
        with _plies_writer(out) as write:
            made = _forecasts(library, query, loaded, method, workers, cluster)
            parts = _gathered(made, count, write, keeps_plies)
            tables = {
                name: pd.concat([getattr(part, name) for part in parts], ignore_index=True)
                for name in ("games", "turning_points", "outside")
            } | {"skipped": skipped}
            cautions += coverage.cautions(tables.pop("outside"), loaded.card.coverage)
            asked = {"White": white_elo, "Black": black_elo}
            page = prediction_page(loaded, parts, tables, asked, cautions, is_drawn=bool(out))
            answer = Forecasts.write(page, tables, out, [*tables, *["plies"] * (not out)])
    if keeps_plies:
        answer.tables["plies"] = pa.concat_tables(part.plies for part in parts).to_pandas()
    return answer


def _gathered(
    forecasts: Iterator[Forecast], count: int, write: Callable[[pa.Table], None], keeps_plies: bool
) -> list[Forecast]:
    parts: list[Forecast] = []
    with progress("Forecasting", count, "games") as advance:
        for part in forecasts:
            write(part.plies)
            is_shown = sum(len(each.games) for each in parts[:GAMES_SHOWN]) < GAMES_SHOWN
            parts.append(part.slimmed(keeps_plies, keep_input=is_shown))
            advance(len(part.games))
    return parts


def _selection(
    library: Library, changes: str, needs_evals: bool
) -> tuple[str, int, pd.DataFrame, list[str]]:
    """Give a query for the games to forecast, their number, the others, and cautions on those."""
    about = f"{HAS_BOT} AS has_bot, {SITE} AS site"
    query = f"SELECT * REPLACE (NULL AS tags{changes}), {about} FROM games"
    query = f"SELECT * REPLACE ({library.numbering} AS game) FROM ({query})"
    is_fit = "coalesce(list_count(evals_cp) > 0, false)" if needs_evals else "true"
    unread = library.read("SELECT source, line, reason FROM set_aside").to_pandas()
    unfit = library.read(
        f"SELECT source, line, 'the model needs evals' AS reason FROM ({query}) WHERE NOT {is_fit}"
    ).to_pandas()
    cautions = library.omissions()
    if len(unfit):
        cautions.append(f"{len(unfit):,} skipped: this model needs evals. Add --engine stockfish.")
    skipped = pd.concat([unread, unfit], ignore_index=True)
    return f"{query} WHERE {is_fit}", len(library) - len(unfit), skipped, cautions


def _changes(
    white: int | None, black: int | None, time_control: str | None, use_evals: bool
) -> str:
    """Write in SQL what replaces the games' own columns."""
    changes: dict[str, object] = (
        {} if use_evals else dict.fromkeys(("evals_cp", "mates"), "NULL::INT[]")
    )
    for column, rating in (("white_elo", white), ("black_elo", black)):
        changes |= {column: rating} if checked_rating(column, rating) else {}
    if time_control is not None:
        match = re.fullmatch(r"\s*(\d{1,7})\s*(?:\+\s*(\d{1,5}))?\s*", time_control, re.ASCII)
        base, increment = (int(match[1]), int(match[2] or 0)) if match else (0, 0)
        if 0 < base < LEAST_BASE_S or not base + increment:
            raise InputError(
                f'"{time_control}" is not a time control in seconds. For 10 minutes with 5 seconds '
                "a move, write 600+5."
            )
        # Clocks from another control would read as time trouble.
        is_same = f"coalesce(base_s = {base} AND increment_s = {increment}, true)"
        changes |= {
            "base_s": base,
            "increment_s": increment,
            "speed": quoted(str(time_control_of(f"{base}+{increment}").speed)),
        }
        changes["clocks_s"] = f"CASE WHEN {is_same} THEN clocks_s END"
    return "".join(f", {value} AS {column}" for column, value in changes.items())


def _forecasts(
    library: Library,
    query: str,
    model: ForecastModel,
    method: Method | None,
    workers: int | None,
    cluster: str | None,
) -> Iterator[Forecast]:
    if method:
        with analyst(method, workers, cluster) as engine:
            for batch in library.batches(query, GAMES_PER_ENGINE * engine.workers):
                yield forecast_batch(model, batch, with_evals(Timelines.of(batch), batch, engine))
        return
    with open_pool(workers, local=thread_pool) as pool:
        batches = library.batches(query, GAMES_AT_ONCE)
        yield from pool.in_order(partial(forecast_batch, model), batches)


@contextmanager
def _plies_writer(out: PathName | None) -> Iterator[Callable[[pa.Table], None]]:
    if not out:
        yield lambda plies: None
        return
    with (
        replacing(make_folder(Path(out) / "tables") / "plies.csv") as path,
        path.open("wb") as file,
    ):
        file.write(",".join(PLIES_SCHEMA.names).encode() + b"\n")
        options = pyarrow.csv.WriteOptions(include_header=False)
        yield lambda plies: pyarrow.csv.write_csv(plies, file, options)
